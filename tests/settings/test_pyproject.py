import codecs

import pytest

from tests.scratch import LEAK
from tf_leak_lint._settings.options import Options
from tf_leak_lint._settings.resolver import SettingsResolver

# TFL203 at line 6 and TFL201 at line 7.
TWO = LEAK + "    tf.keras.backend.clear_session()\n"


@pytest.mark.parametrize(
    ("table", "flags", "codes"),
    [
        ("", [], ["TFL203", "TFL201"]),
        ('select = ["predict-in-loop"]', [], ["TFL203"]),
        ('ignore = ["TFL2"]', [], []),
        ('select = ["TFL201"]\nignore = ["TFL2"]', [], ["TFL201"]),
        ('select = ["TFL201"]\nignore = ["TFL201"]', [], []),
        ('select = ["TFL201"]', ["--extend-select", "tfl203"], ["TFL203", "TFL201"]),
        ('ignore = ["TFL203"]', ["--select", "TFL203"], ["TFL203"]),
        ('ignore = ["TFL203"]', ["--ignore", "TFL201"], []),
        ("", ["--select", "TFL1,TFL201", "--select", "TFL203"], ["TFL203", "TFL201"]),
        ('per-file-ignores = {"lab/*" = ["TFL203"], "other.py" = ["ALL"]}', [], ["TFL201"]),
    ],
)
def test_selection_follows_ruff(project, table, flags, codes):
    project.configure(table)
    project.write("lab/train.py", TWO)
    assert [code for _, _, code in project.sites(*flags)] == codes


def test_an_unreadable_file_is_reported_unless_that_is_ignored(project):
    project.write("bad.py", LEAK + "def (:\n")
    assert [code for _, _, code in project.sites("--select", "TFL101")] == ["TFL001"]
    assert project.sites("--ignore", "unreadable-file") == []


def test_the_nearest_table_holds_and_is_not_merged(project):
    project.configure('ignore = ["TFL203"]')
    project.configure("", "own")
    project.write("inherits/pyproject.toml", "[project]\nname = {{ cookiecutter.name }}")
    for folder in (".", "own/deep", "inherits"):
        project.write(f"{folder}/train.py", LEAK)
    assert project.sites() == [("own/deep/train.py", 6, "TFL203")]


def test_patterns_are_relative_to_the_settings_not_the_working_directory(project, monkeypatch):
    project.configure('exclude = ["./lab/old"]')
    project.write("lab/old/train.py", LEAK)
    project.write("lab/new/train.py", LEAK)
    monkeypatch.chdir("lab")
    assert project.sites() == [("new/train.py", 6, "TFL203")]
    assert project.sites("--exclude", "new") == []


def test_a_named_file_is_excluded_only_by_force(project):
    project.configure('exclude = ["old"]')
    project.write("old/train.py", LEAK)
    assert len(project.sites("old/train.py")) == 1
    assert project.sites("--force-exclude", "old/train.py") == []
    project.configure('exclude = ["old"]\nforce-exclude = true')
    assert project.run("old/train.py").status == 0


@pytest.mark.parametrize(
    ("table", "flags", "severity", "status"),
    [
        ('severity = {TFL203 = "info"}', [], "info", 0),
        ('severity = {TFL203 = "info"}', ["--fail-on", "info"], "info", 1),
        ('severity = {TFL = "warning"}\nfail-on = "error"', [], "warning", 0),
        ('severity = {predict-in-loop = "error", TFL2 = "info"}', [], "error", 1),
        ('severity = {TFL203 = "error"}', ["--exit-zero"], "error", 0),
    ],
)
def test_severity_decides_the_exit_code(project, table, flags, severity, status):
    project.configure(table)
    project.write("train.py", LEAK)
    assert project.findings()[0]["severity"] == severity
    assert project.run(*flags).status == status


def test_the_analysis_is_given_its_settings(project):
    (project.root / "lib").mkdir()
    project.configure(
        'tensorflow = "2.10.1"\nhot-functions = ["app.on_*"]\nmodel-types = ["zoo.Net"]\n'
        'function-wrappers = ["speed.compiled"]\nsrc = ["lib"]'
    )
    assert SettingsResolver().for_path(project.root / "a.py").options == Options(
        "2.10",
        ("app.on_*",),
        ("zoo.Net",),
        ("speed.compiled",),
        (project.root / "lib",),
        shows_low=False,
    )


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("selct = []", "unknown setting `selct`; did you mean `select`?"),
        ("per_file_ignores = {}", "did you mean `per-file-ignores`?"),
        ('select = ["predict-in-lop"]', "did you mean `predict-in-loop`?"),
        ('select = "TFL203"', "in `select`: expected a list of strings"),
        ('severity = {TFL203 = "warn"}', "did you mean `warning`?"),
        ("severity = {TFL203 = []}", "unknown severity"),
        ('confidence = "lo"', "unknown confidence `lo`; did you mean `low`?"),
        ("baseline = true", "in `baseline`: expected a file's name"),
        ('backend = "pytorch"', "did you mean `torch`?"),
        ("keras = 3", 'in quotes, such as "3"'),
        ("tensorflow = 2.10", "in quotes"),
        ('hot-functions = ["a b"]', "`a b` is not a dotted name"),
        ('src = ["nowhere"]', "no folder `nowhere`"),
        ('exclude = ["!"]', "malformed pattern"),
        ("select = [", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_one_line_and_exit_2(project, table, complaint):
    project.configure(table)
    project.write("train.py", LEAK)
    outcome = project.run()
    (line,) = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (2, "")
    assert line.startswith("tf-leak-lint: error: pyproject.toml: ")
    assert complaint in line


@pytest.mark.parametrize("table", ["tool.tf_leak_lint", "tf-leak-lint"])
def test_a_misspelt_table_is_not_passed_over(project, table):
    project.write("pyproject.toml", f"[{table}]\n")
    project.write("train.py", LEAK)
    assert "did you mean `[tool.tf-leak-lint]`?" in project.run().err


def test_settings_as_windows_saves_them(project):
    text = '[tool.tf-leak-lint]\r\nignore = ["TFL203"]\r\n'
    project.write("train.py", LEAK)
    project.write("pyproject.toml", codecs.BOM_UTF8 + text.encode())
    assert project.sites() == []
    project.write("pyproject.toml", text.encode("utf-16"))
    assert "pyproject.toml:1: the file is UTF-16" in project.run().err
