"""The programs of `tests/samples/runs`, each in a forked worker, so that one import serves all.

`# cause: KIND MIB` marks a line that grows, and `# bounded: KIND MIB` one that stops at that size.
"""

import re
import shutil
from pathlib import Path

import pytest

RUNS = Path(__file__).parents[2] / "samples" / "runs"
MARK = re.compile(r"# (cause|bounded): (\w+)(?: (\d+))?")


def programs(folder):
    return sorted(path.name for path in (RUNS / folder).glob("*.py"))


def run_all(workspace, folder, preloaded, *flags):
    shutil.copytree(RUNS / folder, workspace.folder, dirs_exist_ok=True)
    process, report = workspace.run_each(programs(folder), preloaded, *flags)
    assert (process.returncode, report["notes"]) == (0, []), process.stderr
    return report


@pytest.fixture(scope="module")
def python_report(new_workspace):
    return run_all(new_workspace(), "python", "numpy")


@pytest.fixture(scope="module")
def tensorflow_report(new_workspace, runtime):
    if runtime.tensorflow.startswith("1."):
        pytest.skip("needs TensorFlow 2")
    return run_all(new_workspace(), "tensorflow", "tensorflow", "--python", runtime.executable)


def assert_as_marked(report, path):
    lines = enumerate(path.read_text().splitlines(), 1)
    marks = {number: mark for number, line in lines if (mark := MARK.search(line))}
    entries = {each["line"]: each for each in report["entries"] if each["path"] == path.name}
    messages = [each["message"] for each in entries.values()]
    kinds = {number: entry["kind"] for number, entry in entries.items()}
    assert kinds == {number: mark[2] for number, mark in marks.items()}, messages
    for number, mark in marks.items():
        entry, grows = entries[number], mark[1] == "cause"
        assert entry["fails"] == grows, messages
        if mark[3]:
            assert entry["mib" if grows else "final_mib"] == pytest.approx(int(mark[3]), rel=0.3)


@pytest.mark.parametrize("name", programs("python"))
def test_the_line_and_the_size(python_report, name):
    assert_as_marked(python_report, RUNS / "python" / name)


@pytest.mark.tensorflow
@pytest.mark.parametrize("name", programs("tensorflow"))
def test_the_line_and_the_size_under_tensorflow(tensorflow_report, name):
    assert_as_marked(tensorflow_report, RUNS / "tensorflow" / name)


def test_entries_are_ranked_by_their_memory(python_report):
    sizes = [entry["mib"] for entry in python_report["entries"]]
    assert len(sizes) > 10 and sizes == sorted(sizes, reverse=True)


@pytest.mark.tensorflow
def test_the_rate_is_given_for_each_step(tensorflow_report):
    (entry,) = [each for each in tensorflow_report["entries"] if each["holder"] == "self.kept"]
    assert entry["message"].endswith("appended at callback_keeps_predictions.py:13")
    assert entry["kib_per_step"] == pytest.approx(256, rel=0.2)


@pytest.mark.tensorflow
def test_events_are_counted_rightly_under_threads(tensorflow_report):
    (entry,) = [each for each in tensorflow_report["entries"] if each["kind"] == "pipelines"]
    assert entry["events"] == 32
