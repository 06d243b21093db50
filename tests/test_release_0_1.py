"""What worked with release 0.1.0 still works. That release wrote the JSON files of the sample."""

import dataclasses
import json
import re
import shutil

import pytest

from tests.scratch import LEAK, ROOT
from tf_leak_lint import Finding, check_paths, check_source
from tf_leak_lint._hosts.cli import main
from tf_leak_lint._hosts.pylint_checker import message_id
from tf_leak_lint._rules.registry import all_rules

SAMPLE = ROOT / "tests" / "samples" / "release_0_1"
INTERFACE = json.loads((SAMPLE / "interface.json").read_text())
(FINDING,) = INTERFACE["report"]["findings"]


@pytest.fixture
def sample(project):
    shutil.copytree(SAMPLE / "project", project.root, dirs_exist_ok=True)
    return project


def shape(value, at=""):
    """The place and type of everything in a JSON document."""
    yield at, type(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from shape(item, f"{at}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from shape(item, f"{at}[]")


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_every_command_has_its_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", capsys.readouterr().out)
    assert set(INTERFACE["flags"][command]) <= set(offered)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--select TFL2 --extend-select predict-in-loop --ignore TFL201 --statistics", 1),
        ("--exclude train.py --force-exclude --with-importers train.py", 0),
        ("--stdin-filename train.py -", 0),
        ("--fail-on info -v -j 1 --cache-dir cache -o report.txt", 1),
        ("--exit-zero --verbose --jobs 1 --no-cache --output-file report.txt", 0),
        ("--diff --unsafe-fixes --select TFL101", 0),
        ("--fix --select TFL101", 0),
        *((f"--format {name}", 1) for name in ("full", "concise", "json")),
        *((f"--output-format {name}", 1) for name in ("sarif", "github", "gitlab")),
    ],
)
def test_the_flags_of_check_take_the_same_values(project, arguments, status):
    project.write("train.py", LEAK)
    assert project.run("check", *arguments.split()).status == status


def test_every_setting_is_taken(project):
    project.configure("""
        select = ["TFL2"]
        extend-select = ["unused-suppression"]
        ignore = ["TFL201"]
        per-file-ignores = {"lab/ignored.py" = ["ALL"]}
        severity = {predict-in-loop = "info"}
        fail-on = "info"
        exclude = ["excluded.py"]
        force-exclude = true
        src = ["lab"]
        tensorflow = "2.12.1"
        hot-functions = ["robot.Pilot.on_*"]
        model-types = ["zoo.Net"]
        function-wrappers = ["speed.compiled"]
    """)
    names = [str(project.write(f"lab/{name}.py", LEAK)) for name in ("a", "ignored", "excluded")]
    (found,) = project.findings(*names)
    assert (found["path"], found["severity"], project.run().status) == ("lab/a.py", "info", 1)


def test_every_rule_keeps_its_code_its_name_and_its_id_in_pylint():
    rules = {f"{rule.code} {rule.name} {message_id(rule.code)}" for rule in all_rules()}
    assert set(INTERFACE["rules"]) <= rules


def test_json_keeps_its_fields_their_types_and_the_findings_place(sample):
    report = json.loads(sample.run("--format", "json", "lab/train.py").out)
    assert set(shape(INTERFACE["report"])) <= set(shape(report))
    assert (report["version"], report["files_checked"]) == (1, 1)
    kept = FINDING.keys() - {"message", "help", "measured", "trace"}
    (found,) = report["findings"]
    assert {key: found[key] for key in kept} == {key: FINDING[key] for key in kept}


def test_the_api_keeps_its_arguments_and_fields(sample):
    (finding,) = check_paths(paths=["lab/train.py"])
    source = (sample.root / "lab" / "train.py").read_text()
    assert check_source(source=source, path="lab/train.py") == [finding]
    assert check_source(LEAK)[0].path == "source.py"
    assert set(shape(FINDING)) <= set(shape(json.loads(json.dumps(dataclasses.asdict(finding)))))
    assert Finding(*FINDING.values()) == Finding(**FINDING)


def test_every_entry_of_its_baseline_excuses_its_finding(sample):
    entries = json.loads((sample.root / "baseline.json").read_text())["findings"]
    outcome = sample.run("--baseline", "baseline.json")
    assert (outcome.status, outcome.out) == (0, "")
    assert f"({len(entries)} in the baseline)" in outcome.err


def test_ci_services_know_its_findings_again(sample):
    issues = json.loads(sample.run("--format", "gitlab").out)
    assert [issue["fingerprint"] for issue in issues] == INTERFACE["fingerprints"]
