"""Each fix takes the place of the fixed twin, and must pass the same judgement."""

import dataclasses
import shutil

import pytest

from tf_leak_lint._runtime.verification.fixtures import all_fixtures
from tf_leak_lint._runtime.verification.runner import verify

FIXED_CASES = [
    ("python-arg-retrace", "loss_weight"),
    ("function-in-loop", "same_function"),
    ("predict-in-loop", "one_state"),
]


def with_fix_as_twin(workspace, rule, case):
    shipped = next(each for each in all_fixtures() if (each.rule, each.case) == (rule, case))
    fixture = dataclasses.replace(shipped, folder=workspace.folder, tolerance=1e-6)
    shutil.copy(shipped.bad, fixture.bad)
    shutil.copy(shipped.bad, fixture.fixed)
    workspace.call("check", "--no-cache", "--fix", "--unsafe-fixes", fixture.fixed)
    return fixture


@pytest.mark.parametrize(("rule", "case"), FIXED_CASES)
def test_the_fix_leaves_no_finding(workspace, rule, case):
    fixture = with_fix_as_twin(workspace, rule, case)
    assert fixture.fixed.read_bytes() != fixture.bad.read_bytes()
    assert workspace.call("check", "--no-cache", fixture.fixed).returncode == 0


@pytest.mark.tensorflow
@pytest.mark.parametrize(("rule", "case"), FIXED_CASES)
def test_the_fix_removes_the_cost_and_keeps_the_numbers(workspace, runtime, rule, case):
    (verdict,) = verify(runtime, [with_fix_as_twin(workspace, rule, case)])
    if verdict.status == "skipped":
        pytest.skip(verdict.reasons[0])
    assert (verdict.status, verdict.reasons) == ("verified", [])
