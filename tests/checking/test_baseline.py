import codecs
from pathlib import Path

import pytest

from tests.scratch import HEADER, LEAK, notebook
from tf_leak_lint import check_paths

SAMPLE = (Path(__file__).parent / "samples" / "baseline_v1.json").read_text()
KNOWN = ("--baseline", "known.json")


def record(project):
    assert project.run("--write-baseline", "known.json").status == 0


def test_what_is_written_is_the_stored_format(project):
    project.write("lab/train.py", LEAK)
    record(project)
    assert Path("known.json").read_text() == SAMPLE


@pytest.mark.parametrize(
    "data", [SAMPLE.encode(), codecs.BOM_UTF8 + SAMPLE.replace("\n", "\r\n").encode()]
)
def test_version_1_is_read_from_any_working_directory(project, monkeypatch, data):
    project.write("known.json", data)
    project.write("lab/train.py", LEAK)
    project.write("lab/other.py", LEAK)
    monkeypatch.chdir("lab")
    assert project.sites("--baseline", "../known.json") == [("other.py", 6, "TFL203")]


def test_entries_survive_moved_lines_and_a_real_formatter(project):
    statement = "q=model.predict( observe(u'it\\'s',.5,1.,1E3),verbose = 0 , )  # go"
    path = project.write("train.py", f"{HEADER}while True:\n\t{statement}\n")
    record(project)
    path.write_text("import os\n\n\n" + path.read_text())
    assert project.tool("ruff", "format", "--no-cache", "--line-length", "30").returncode == 0
    assert '"it\'s",' in path.read_text()
    assert len(project.sites()) == 1
    assert project.run(*KNOWN).status == 0


def test_entries_survive_moved_cells(project):
    project.write("a.ipynb", notebook(LEAK))
    record(project)
    project.write("a.ipynb", notebook("import os", LEAK))
    assert project.run(*KNOWN) == (0, b"", "No new findings in 1 file (1 in the baseline).\n")


def test_a_second_copy_of_a_known_problem_is_new(project):
    project.write("train.py", LEAK)
    record(project)
    project.write("train.py", LEAK + "    values = model.predict(state)\n")
    assert project.sites(*KNOWN) == [("train.py", 7, "TFL203")]


def test_a_different_statement_is_new(project):
    project.write("train.py", LEAK)
    record(project)
    project.write("train.py", LEAK.replace("values", "scores"))
    assert project.sites(*KNOWN) == [("train.py", 6, "TFL203")]


def test_the_setting_names_it_from_the_settings_folder_for_every_host(project, monkeypatch):
    project.configure('baseline = "known.json"')
    project.write("lab/train.py", LEAK)
    assert "make it with --write-baseline" in project.run().err
    for _ in range(2):  # the second must not lose what the first knew
        record(project)
    project.write("lab/new.py", LEAK)
    monkeypatch.chdir("lab")
    assert project.sites() == [("new.py", 6, "TFL203")]
    assert [finding.path for finding in check_paths(".")] == ["new.py"]
    assert project.run().err.startswith("1 new finding in 2 files (1 in the baseline).")
    assert len(project.sites("--no-baseline")) == 2


def test_the_flag_takes_the_place_of_the_setting(project):
    project.configure('baseline = "missing.json"')
    project.write("train.py", LEAK)
    record(project)
    assert project.sites(*KNOWN) == []


@pytest.mark.parametrize("checked", [".", "../link"])
@pytest.mark.parametrize("baseline", ["known.json", "../link/known.json"])
def test_a_linked_folder_changes_no_entry(project, checked, baseline):
    (project.root.parent / "link").symlink_to(project.root, target_is_directory=True)
    project.write("lab/train.py", LEAK)
    assert project.run(checked, "--write-baseline", baseline).status == 0
    assert Path("known.json").read_text() == SAMPLE
    assert project.sites(checked, "--baseline", baseline) == []


def test_an_empty_baseline_can_be_read_back(project):
    record(project)
    project.write("train.py", LEAK)
    assert len(project.sites(*KNOWN)) == 1


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (None, "no such file; make it with --write-baseline"),
        (SAMPLE[:-9], "not valid JSON"),
        (SAMPLE.replace("    {", "<<<<<<< HEAD\n    {"), "merge conflict"),
        (SAMPLE.replace(": 1,", ": 2,"), "`version` is 2"),
        (SAMPLE.replace('"scope"', '"scop"'), "entry 1 has no `scope`"),
        (SAMPLE.encode("utf-16"), "UTF-16"),
        ("[]", "no list of `findings`"),
    ],
)
def test_a_broken_baseline_is_named_with_its_cause(project, data, complaint):
    if data is not None:
        project.write("known.json", data)
    outcome = project.run(*KNOWN)
    assert outcome.status == 2
    assert outcome.err.startswith("tf-leak-lint: error: baseline known.json: ")
    assert complaint in outcome.err


@pytest.mark.parametrize("flag", ["--write-baseline", "--output-file"])
def test_a_forgotten_file_name_does_not_cost_a_source_file(project, flag):
    path = project.write("train.py", LEAK)
    assert project.run(flag, "train.py").status == 2
    assert path.read_text() == LEAK


def test_writing_a_baseline_says_how_to_make_it_count(project, monkeypatch):
    project.write("lab/train.py", LEAK)
    monkeypatch.chdir("lab")
    said = project.run("--write-baseline", "known.json").err
    project.write("pyproject.toml", said.partition("../pyproject.toml:")[2])
    assert project.run().status == 0
    assert (
        project.run("--write-baseline", "known.json").err == "Recorded 1 finding in known.json.\n"
    )
