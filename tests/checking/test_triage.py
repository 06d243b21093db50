"""What confidence, selection and other files' reports leave of a file's diagnoses."""

import pytest

from tests.built_reports import UNSHOWN, commented, diagnosis, engine_reports
from tests.scratch import AGENT, TRAIN
from tf_leak_lint import check_paths
from tf_leak_lint._hosts.plugin_session import PluginSession

SURE, UNSURE = ("a.py", 1, "TFL203"), ("a.py", 2, "TFL203")


@pytest.fixture
def one_of_each_confidence(project, monkeypatch):
    engine_reports(monkeypatch, diagnosis("a.py:1"), diagnosis("a.py:2", missing_link=UNSHOWN))


@pytest.mark.parametrize(
    ("table", "flags", "shown"),
    [
        ("", [], [SURE]),
        ("", ["--confidence", "low"], [SURE, UNSURE]),
        ('confidence = "low"', [], [SURE, UNSURE]),
        ('confidence = "low"', ["--confidence", "high"], [SURE]),
    ],
)
def test_low_confidence_is_shown_on_request(project, one_of_each_confidence, table, flags, shown):
    project.configure(table)
    assert project.sites(*flags) == shown


@pytest.mark.parametrize(("table", "lines"), [("", [1]), ('confidence = "low"', [1, 2])])
def test_the_setting_holds_in_the_api_and_plugins(project, one_of_each_confidence, table, lines):
    project.configure(table)
    assert [finding.line for finding in check_paths(".")] == lines
    in_plugin = PluginSession().check("a.py", (project.root / "a.py").read_text())
    assert [finding.span.line for finding, _ in in_plugin] == lines


def test_a_low_finding_names_its_missing_link(project, one_of_each_confidence):
    sure, unsure = project.run("--confidence=low", "--format=concise").out.splitlines()
    assert sure.endswith("costly")
    assert unsure.endswith("costly (low confidence: the source does not show that it repeats)")
    doubts = [found["doubt"] for found in project.findings("--confidence=low")]
    assert doubts == [None, {"link": "hot-loop", "claim": "it repeats"}]


def test_the_summary_counts_only_what_the_flag_would_add(project, monkeypatch):
    project.write("a.py", commented(1, "# noqa: TFL203"))
    engine_reports(
        monkeypatch,
        diagnosis("a.py:1", missing_link=UNSHOWN),
        diagnosis("a.py:2", missing_link=UNSHOWN),
        diagnosis("a.py:3", missing_link=UNSHOWN, code="TFL204"),
    )
    summary = "No findings in 1 file. --confidence low shows 1 more.\n"
    assert project.run("--ignore=TFL204", "--extend-select=TFL002") == (0, b"", summary)
    project.run("--confidence=low", "--write-baseline=known.json")
    assert project.run("--baseline=known.json") == (0, b"", "No new findings in 1 file.\n")


@pytest.mark.parametrize(
    ("table", "flags", "code"),
    [
        ("", [], "TFL101"),
        ("", ["--select", "TFL103"], "TFL103"),
        ('per-file-ignores = {"a.py" = ["TFL101"]}', [], "TFL103"),
    ],
)
def test_only_a_selected_rule_displaces_another(project, monkeypatch, table, flags, code):
    project.configure(table)
    general = diagnosis("a.py:1", code="TFL103", displaced_by=("TFL101",))
    engine_reports(monkeypatch, diagnosis("a.py:1", code="TFL101"), general)
    assert project.sites(*flags) == [("a.py", 1, code)]


@pytest.mark.parametrize(
    ("excluded", "is_shown"), [("[]", False), ('["lib"]', False), ('["lib", "b.py"]', True)]
)
def test_an_importer_reports_what_only_excluded_files_do(project, monkeypatch, excluded, is_shown):
    project.configure(f"exclude = {excluded}")
    others = (project.root / "b.py", project.root / "lib" / "c.py")
    engine_reports(monkeypatch, diagnosis("a.py:1", "b.py:2", "lib/c.py:3", reported_in=others))
    assert project.sites("a.py") == [("a.py", 1, "TFL203")] * is_shown


@pytest.mark.parametrize(("ignored", "is_shown"), [("b.py", True), ("lab", False)])
def test_a_file_that_git_ignores_hides_nothing_from_one_that_it_does_not(
    project, monkeypatch, ignored, is_shown
):
    project.write(".gitignore", ignored)
    found = diagnosis("lab/a.py:1", "lab/b.py:2", reported_in=(project.root / "lab" / "b.py",))
    engine_reports(monkeypatch, found)
    assert project.sites("lab") == [("lab/a.py", 1, "TFL203")] * is_shown


def test_a_cause_is_reported_once_and_until_every_path_is_silenced(project, monkeypatch):
    engine_reports(
        monkeypatch,
        diagnosis("a.py:1", "b.py:5", missing_link=UNSHOWN),
        diagnosis("a.py:2", "b.py:5"),
        diagnosis("a.py:3", "b.py:5"),
    )
    assert project.sites("--no-cache", "--confidence=low") == [("a.py", 2, "TFL203")]
    project.write("a.py", commented(2, "# noqa: TFL203"))
    assert project.sites("--no-cache") == [("a.py", 3, "TFL203")]


def test_a_far_cause_is_named_from_the_same_folder_as_the_path(project, monkeypatch):
    project.write("lab/train.py", TRAIN)
    project.write("lab/agent.py", AGENT)
    assert project.findings()[0]["message"].endswith(" (in lab/agent.py:9)")
    monkeypatch.chdir("lab")
    (found,) = project.findings()
    assert found["message"].endswith(" (in agent.py:9)")
    assert found["message"].count("agent.py") == 1


def test_with_importers_counts_any_named_file_on_the_path(project, monkeypatch):
    project.write("train.py", "import agent, bystander\n")
    project.write("agent.py", "import net\n")
    project.write("bystander.py", "import net\n")
    engine_reports(monkeypatch, diagnosis("train.py:1", "agent.py:1", "net.py:3"))
    for name, count in [("agent.py", 1), ("net.py", 1), ("bystander.py", 0)]:
        assert len(project.sites("--no-cache", "--with-importers", name)) == count
