import codecs
import json
from pathlib import Path

import pytest

from tests.scratch import notebook
from tf_leak_lint._fixes.applying.splicing import apply_edits
from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span


def edit(line, column, end_line, end_column, text, cell=None):
    return Edit(Span(Path(), cell, line, column, end_line, end_column), text)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_only_the_edited_bytes_change(end, encoding):
    def saved(text):
        coding = "# coding: cp1252\n" if encoding == "cp1252" else "#\n"
        return (coding + text).replace("\n", end).encode(encoding)

    edits = [edit(3, 1, 3, 1, "g = 1\n"), edit(3, 5, 3, 6, "g")]
    after = apply_edits(Path("a.py"), saved("\f\né = f(x) \t# €"), edits)
    assert after == saved("\f\ng = 1\né = g(x) \t# €")


def test_insertions_at_one_point_keep_their_order():
    edits = [edit(1, 1, 1, 1, "a"), edit(1, 1, 1, 1, "b"), edit(1, 1, 2, 1, "c")]
    assert apply_edits(Path("a.py"), codecs.BOM_UTF8 + b"x", edits) == codecs.BOM_UTF8 + b"abc"


def test_text_that_the_encoding_lacks_is_refused():
    with pytest.raises(Unreadable, match="latin-1"):
        apply_edits(Path("a.py"), b"# coding: latin-1\n", [edit(2, 1, 2, 1, "模")])


@pytest.mark.parametrize(
    "layout",
    [{}, {"indent": "\t", "ensure_ascii": False}, {"indent": None, "separators": (",", ":")}],
)
@pytest.mark.parametrize("as_list", [True, False])
@pytest.mark.parametrize("source", ["é = f(x)", "é = f(x)\n# 😀\n"])
def test_a_notebook_keeps_its_layout_outputs_and_metadata(layout, as_list, source):
    def saved(code):
        outputs = [{"source": ["é = f(x)"], "size": 1.0}]
        lines = code.splitlines(True) if as_list else code
        cell = {"outputs": outputs, "cell_type": "code", "source": lines}
        text = notebook("é = f(x)", cell, metadata={"z": 1, "a": 2}, **layout)
        return codecs.BOM_UTF8 + text.replace("1.0", "1.00").replace("\n", "\r\n").encode()

    edits = [edit(1, 1, 1, 1, "g = 1\n", cell=2), edit(1, 5, 1, 6, "g", cell=2)]
    after = apply_edits(Path("a.ipynb"), saved(source), edits)
    assert after == saved("g = 1\n" + source.replace("f(", "g("))


def test_untouched_lines_of_a_cell_keep_their_escapes():
    before = notebook("a < b\nc\n").replace("<", "\\u003c").encode()
    after = apply_edits(Path("a.ipynb"), before, [edit(2, 1, 3, 1, "", cell=1)])
    assert b"\\u003c" in after
    assert json.loads(after)["cells"][0]["source"] == ["a < b\n"]
