"""The programs of `tests/samples/runs/slow`, each in a forked worker.

`# cause: KIND, WORDS` marks the line that takes most of the time, and words of the advice for it.
"""

import re
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.tensorflow

SLOW = Path(__file__).parents[2] / "samples" / "runs" / "slow"
PROGRAMS = sorted(path.name for path in SLOW.glob("*.py"))


@pytest.fixture(scope="module")
def outcome(new_workspace, runtime):
    if runtime.tensorflow.startswith("1."):
        pytest.skip("needs TensorFlow 2")
    workspace = new_workspace()
    shutil.copytree(SLOW, workspace.folder, dirs_exist_ok=True)
    process, report = workspace.run_each(PROGRAMS, "tensorflow", "--python", runtime.executable)
    assert (process.returncode, report["notes"]) == (0, []), process.stderr
    return process.stderr, report


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_costliest_line_its_kind_and_its_remedy(outcome, name):
    lines = enumerate((SLOW / name).read_text().splitlines(), 1)
    ((line, mark),) = [
        (n, at) for n, text in lines if (at := re.search(r"cause: (\w+), (.*)", text))
    ]
    own = [entry for entry in outcome[1]["time"] if entry["path"] == name]
    assert (own[0]["line"], own[0]["kind"]) == (line, mark[1]), own
    assert mark[2] in own[0]["help"]


def test_the_shares_add_up_and_the_verdict_comes_first(outcome):
    text, report = outcome
    assert sum(each["share"] for each in report["time_by_kind"]) == pytest.approx(1, abs=0.01)
    seconds = [entry["seconds"] for entry in report["time"]]
    assert seconds == sorted(seconds, reverse=True)
    assert text.index(report["summary"]["text"]) < text.index("\nTime: ")
    assert report["input_wait"]["is_producer"]
