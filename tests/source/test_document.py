import codecs
from pathlib import Path

import pytest

from tests.scratch import HEADER, LEAK
from tf_leak_lint._source.document import MAX_BYTES, Unreadable, read_document


def text_of(data):
    (cell,) = read_document(Path("train.py"), data).cells
    return cell.text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (codecs.BOM_UTF8 + b"a = 1\n", "a = 1\n"),
        ("\ufeffa = 1\n", "a = 1\n"),
        (b"a\r\nb\rc\n", "a\nb\nc\n"),
        (b"# coding: latin-1\n'\xe9'", "# coding: latin-1\n'é'"),
        (b"#!/bin/python\r# coding=cp1252\r'\x80'", "#!/bin/python\n# coding=cp1252\n'€'"),
        (b"# coding: utf-8-unix\n'\xc3\xa9'", "# coding: utf-8-unix\n'é'"),
        (b"a = 1\n# coding: latin-1\n'\xc3\xa9'", "a = 1\n# coding: latin-1\n'é'"),
        ("'\ud83d'", "'\ufffd'"),
    ],
)
def test_source_is_decoded_as_cpython_decodes_it(data, text):
    assert text_of(data) == text


@pytest.mark.parametrize(
    ("data", "line", "reason"),
    [
        ("a = 1".encode("utf-16"), 1, "is UTF-16"),
        ("a = 1".encode("utf-32"), 1, "is UTF-32"),
        ("a = 1".encode("utf-16-le"), 1, "UTF-16 or binary"),
        (b"a = 1\r\n\r\n# caf\xe9\r\n", 3, "0xe9 is not UTF-8 (Windows-1252"),
        (codecs.BOM_UTF8 + b"a\n\xe9", 2, "0xe9 is not UTF-8"),
        (b"# coding: ascii\n'\xe9'", 2, "not ascii"),
        (b"# coding: klingon\n", 1, "unknown text encoding, klingon"),
        (b"# coding: hex\n", 1, "unknown text encoding, hex"),
        pytest.param(b"#" * (MAX_BYTES + 1), 1, "5 MB", id="oversize"),
    ],
)
def test_a_refusal_names_the_cause_and_the_line(data, line, reason):
    with pytest.raises(Unreadable) as raised:
        text_of(data)
    assert reason in raised.value.reason
    assert raised.value.line == line


SAVED = {
    "bom": codecs.BOM_UTF8 + LEAK.encode(),
    "crlf": LEAK.replace("\n", "\r\n").encode(),
    "cr": LEAK.replace("\n", "\r").encode(),
    "no-final-newline": LEAK.rstrip().encode(),
    "form-feed": LEAK.replace("\n\n", "\n\f\n").encode(),
    "line-separator": LEAK.replace("\n\n", "\n# a\u2028b\x85c\n").encode(),
    "tabs": LEAK.replace("    ", "\t").replace("values", "my_values").encode(),
    "non-ascii-names": LEAK.replace("values", "значен").replace("state", "状态").encode(),
    "coding-line": ("# coding: cp1251\n" + LEAK.replace("\n\n", "\n"))
    .replace("values", "значен")
    .encode("cp1251"),
    "newer-syntax": LEAK.replace("\n\n", "\ntype Pair[T] = tuple[T, T]\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_finding(project, form):
    project.write("my 模型/tra in.py", SAVED[form])
    (found,) = project.findings()
    position = found["path"], found["code"], found["line"], found["column"]
    assert position == ("my 模型/tra in.py", "TFL203", 6, 14)


@pytest.mark.parametrize(
    "data",
    [
        (HEADER + "return 'a' 'b' c\n").encode(),
        (HEADER + "def (:\n").encode(),
        (HEADER + "# café\n").encode("latin-1"),
    ],
)
def test_a_bad_file_gets_one_finding_and_the_others_are_checked(project, data):
    project.write("bad.py", data)
    project.write("train.py", LEAK)
    assert project.sites() == [("bad.py", 4, "TFL001"), ("train.py", 6, "TFL203")]
