import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scratch import HEADER, LEAK, notebook
from tf_leak_lint._source.document import MAX_BYTES, Unreadable, read_document
from tf_leak_lint._source.notebook_layout import NotebookLayout

LOOP = LEAK.removeprefix(HEADER)
MARKDOWN = {"cell_type": "markdown", "source": "# Training"}


def cells_of(text):
    return [(cell.number, cell.text) for cell in read_document(Path("a.ipynb"), text).cells]


def places(project):
    return [(f["code"], f["cell"], f["line"], f["column"]) for f in project.findings()]


def test_cells_are_one_program_and_all_cells_are_counted(project):
    setup = "!pip install -q tensorflow\n%load_ext tensorboard\n" + HEADER
    project.write("a.ipynb", notebook(MARKDOWN, setup, "await ready()", "%%time\n" + LOOP))
    assert places(project) == [("TFL203", 4, 4, 14)]


def test_a_cell_that_does_not_parse_hides_no_other(project):
    project.write("a.ipynb", notebook(HEADER, "x = 1\ndef (:", LOOP))
    assert [place[:3] for place in places(project)] == [("TFL001", 2, 2), ("TFL203", 3, 3)]


@pytest.mark.parametrize(
    ("loop", "line", "column"),
    [
        ("while True:\n    %time model.predict(observe())", 2, 11),
        ("  while True:\n      values = model.predict(observe())", 2, 16),
        (LOOP.replace("\n", "\r\n"), 3, 14),
    ],
)
def test_columns_are_those_of_the_cell_as_written(project, loop, line, column):
    project.write("a.ipynb", notebook(HEADER, loop))
    assert places(project) == [("TFL203", 2, line, column)]


def test_source_may_be_a_string_or_a_list():
    as_string = {"cell_type": "code", "source": "a\nb"}
    assert cells_of(notebook(as_string, "a\nb")) == [(1, "a\nb"), (2, "a\nb")]


def test_format_3_is_read():
    old = {"worksheets": [{"cells": [MARKDOWN, {"cell_type": "code", "input": ["a\n", "b"]}]}]}
    assert cells_of(json.dumps(old)) == [(2, "a\nb")]
    assert NotebookLayout(json.dumps(old)).source(2) == "a\nb"


@pytest.mark.parametrize(
    "metadata",
    [
        {"kernelspec": {"language": "R", "name": "ir"}},
        {"language_info": {"name": "julia"}},
        {"kernelspec": {"name": "swift"}},
    ],
)
def test_other_languages_are_skipped(metadata):
    assert cells_of(notebook("model <- keras_model()", metadata=metadata)) == []


def test_the_size_limit_counts_code_and_not_outputs(project):
    large = {"cell_type": "code", "source": LEAK, "outputs": [{"text": "x" * (MAX_BYTES + 1)}]}
    project.write("a.ipynb", notebook(large))
    assert places(project) == [("TFL203", 1, 6, 14)]
    with pytest.raises(Unreadable, match="5 MB"):
        cells_of(notebook("#" * (MAX_BYTES + 1)))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (notebook("a")[:-20], "not valid JSON"),
        ('{\n<<<<<<< HEAD\n"cells": []\n', "merge conflict"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("", "empty file"),
        ("[1]", "no list of cells"),
        ('{"cells": [3]}', "cell 1"),
        ('{"cells": [{"cell_type": "code", "source": 3}]}', "source of cell 1"),
        pytest.param("[" * 200_000, "nests too deeply", id="deep"),
    ],
)
def test_a_broken_notebook_gets_a_finding_that_names_the_cause(project, text, reason):
    project.write("a.ipynb", text)
    (found,) = project.findings()
    assert found["code"] == "TFL001"
    assert reason in found["message"]


FRAGMENTS = st.sampled_from([*"%!?=\\'\"#()\n\r\t\f x", "%%time", "%time ", '"""', "\ud800", "é"])
SOURCE = st.lists(FRAGMENTS, max_size=25).map("".join)
KEYS = st.sampled_from(["cells", "worksheets", "cell_type", "source", "metadata", "kernelspec"])
JSON = st.recursive(
    st.none() | st.integers() | st.just("code") | SOURCE,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(JSON | st.lists(SOURCE, max_size=3).map(lambda cells: json.loads(notebook(*cells))))
def test_any_json_is_refused_or_read_with_its_lines_kept(value):
    text = json.dumps(value)
    try:
        cells = read_document(Path("a.ipynb"), text.encode()).cells
    except Unreadable as error:
        assert error.reason
        return
    for cell in cells:
        assert cell.code.count("\n") == cell.text.count("\n")
        assert NotebookLayout(text).file_line(cell.number, 1) == 1


@pytest.mark.parametrize("magic", ["%%wandb", "%%pyspark", "%python", "%%of_an_extension -v"])
def test_a_magic_that_runs_python_is_checked(project, magic):
    project.write("a.ipynb", notebook(HEADER, f"{magic}\n{LOOP}"))
    assert places(project) == [("TFL203", 2, 4, 14)]


def test_cells_in_other_languages_are_passed_over(project):
    others = ["%md\n# It's a title\nSome text.", "%md ## Title\nSome text", "%sh ls\ncd a b"]
    others += ["%sql\nSELECT a FROM b", "%sql SELECT a\nFROM b c", "%%unknown\nfrom a select b"]
    others += ["%%writefile other.py\n" + LOOP, "%scala\nval a = 1"]
    project.write("a.ipynb", notebook(HEADER, *others, "%sql sqlite://\n" + LOOP))
    assert places(project) == [("TFL203", 10, 4, 14)]


@pytest.mark.parametrize(
    ("metadata", "first_line"),
    [
        ({"kernelspec": {"name": "pysparkkernel"}, "language_info": {"name": "pyspark"}}, ""),
        ({"kernelspec": {"language": "scala"}}, "%%pyspark"),
        ({"application/vnd.databricks.v1+notebook": {"language": "sql"}}, "%python"),
    ],
)
def test_python_on_spark_is_checked(project, metadata, first_line):
    other = ["val a: Int = b c"] if first_line else []
    project.write("a.ipynb", notebook(f"{first_line}\n{LEAK}", *other, metadata=metadata))
    assert places(project) == [("TFL203", 1, 7, 14)]
