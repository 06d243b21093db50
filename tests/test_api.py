import dataclasses
import json
import os

import pytest

import tf_leak_lint
from tests.scratch import AGENT, LEAK, TRAIN, notebook
from tf_leak_lint import Finding, check_paths, check_source


def test_four_names_are_public():
    assert tf_leak_lint.__all__ == ["Finding", "check_paths", "check_source", "watch"]
    assert not hasattr(tf_leak_lint, "Linter")


def test_check_paths_gives_the_commands_findings_and_writes_nothing(project):
    project.configure('severity = {TFL203 = "info"}')
    project.write("train.py", TRAIN)
    project.write("agent.py", AGENT)
    before = os.listdir()
    (finding,) = check_paths(["."])
    assert os.listdir() == before
    assert isinstance(finding, Finding)
    assert check_paths(project.root / "train.py") == check_paths("train.py") == [finding]
    (printed,) = project.findings()
    del printed["fix"]
    assert json.loads(json.dumps(dataclasses.asdict(finding))) == printed


def test_check_source_takes_its_imports_and_its_kind_from_the_path(project):
    project.write("lab/agent.py", AGENT)
    assert [finding.line for finding in check_source(LEAK)] == [6]
    assert check_source(TRAIN) == []
    assert check_source(TRAIN.encode(), "lab/new.py")[0].cause.path == "lab/agent.py"
    assert check_source(notebook("", LEAK), "a.ipynb")[0].cell == 2


def test_a_missing_path_raises(project):
    with pytest.raises(ValueError, match="nowhere"):
        check_paths(["nowhere"])
