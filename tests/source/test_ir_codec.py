from pathlib import Path

import pytest

from tests.scratch import notebook
from tests.source.syntax import EVERY_KIND, dump
from tf_leak_lint._source import ir_codec
from tf_leak_lint._source.document import read_document
from tf_leak_lint._source.unit import Unit


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", EVERY_KIND),
        ("a.py", ""),
        ("a.py", "print 'old'\n"),
        ("a.py", "größe = '''\u2028\n😀''', 1e999, 1.0, 1, True, None\n"),
        ("a.ipynb", notebook("def f():\n    return 1", "%time f()")),
    ],
    ids=["every kind", "empty", "python 2", "constants", "notebook"],
)
def test_a_tree_comes_back_whole(name, text):
    document = read_document(Path(name), text)
    parsed = Unit(document)
    before = dump(parsed.module)
    lines = "\n".join(ir_codec.encode(parsed.module)).split("\n")
    assert dump(Unit(document, encoded=lines).module) == before == dump(parsed.module)
    assert not parsed.errors
