"""The real probe and judge, on programs whose costs are known because they need no TensorFlow."""

import sys

import pytest

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime.probe.memory import heap_kib
from tf_leak_lint._runtime.verification.fixtures import read_fixtures
from tf_leak_lint._runtime.verification.installation import Installation
from tf_leak_lint._runtime.verification.runner import verify
from tf_leak_lint._runtime.verification.sandbox import Limits

RUNTIME = Installation(sys.executable, "2.12.0", None, "3", True)
HARMLESS = "block = b'x' * 100_000"
LEAKY = "kept.append(b'x' * (100_000 + step))"
LEAKS = 'leaks = ["2"]'


def program(body, output="1.0", passes=60):
    return (
        "import time\nkept = []\ndef work(): pass\n"
        f"for step in range({passes}):\n    {body}\nprint({output})\n"
    )


def add_pair(workspace, bad, fixed, claims, case="case"):
    workspace.write(f"{case}_bad.py", bad)
    workspace.write(f"{case}_fixed.py", fixed)
    with (workspace.folder / "claims.toml").open("a") as stream:
        stream.write(f'[{case}]\ntitle = "A case"\n{claims}\n')


def judged(workspace, bad, fixed, claims):
    add_pair(workspace, bad, fixed, claims)
    return verify(RUNTIME, read_fixtures(workspace.folder))[0]


def test_a_leak_is_verified_with_its_size(workspace):
    verdict = judged(workspace, program(LEAKY), program(HARMLESS), LEAKS)
    assert (verdict.status, verdict.effects) == ("verified", ["leaks"])
    assert verdict.bad.growth_kib == pytest.approx(100_000 / 1024, rel=0.05)


@pytest.mark.skipif(heap_kib() is None, reason="the C library does not tell the heap")
def test_the_probe_adds_nothing_to_the_heap(workspace):
    verdict = judged(workspace, program("pass"), program("pass"), "")
    assert (verdict.status, verdict.bad.trend) == ("unclaimed", "flat")
    assert max(verdict.bad.kib_by_pass) <= 2


def test_garbage_that_waits_for_the_collector_is_no_leak(workspace):
    cycle = "cycle = [b'x' * (500_000 + step)]; cycle.append(cycle)"
    verdict = judged(workspace, program(cycle), program(HARMLESS), "")
    assert verdict.effects == []
    assert verdict.bad.garbage_kib > 400 > 10 > verdict.fixed.garbage_kib


def test_full_collections_are_counted(workspace):
    claims = 'slower = ["2"]\ncount = "collections"'
    verdict = judged(workspace, program("__import__('gc').collect()"), program("pass"), claims)
    assert (verdict.status, verdict.bad.collections) == ("verified", 1)


def test_a_swapped_pair_fails_on_both_sides(workspace):
    verdict = judged(workspace, program(HARMLESS), program(LEAKY), LEAKS)
    assert verdict.status == "failed"
    assert verdict.reasons == ["no sign that the bad program leaks", "the fixed program leaks"]


@pytest.mark.parametrize(
    ("body", "trend"),
    [
        (HARMLESS, "flat"),
        (f"step < 14 and {LEAKY}", "warm-up"),
        (f"step < 30 and {LEAKY}", "plateau"),
    ],
)
def test_a_harmless_program_that_claims_to_leak_fails(workspace, body, trend):
    verdict = judged(workspace, program(body), program(HARMLESS), LEAKS)
    assert (verdict.status, verdict.bad.trend) == ("failed", trend)


@pytest.mark.parametrize("output", ["2.0", "'nothing'", "1.0, 1.0", "float('nan')"])
def test_a_twin_that_does_other_work_fails(workspace, output):
    verdict = judged(workspace, program(LEAKY), program(HARMLESS, output), LEAKS)
    assert verdict.status == "failed"
    assert "different work" in verdict.reasons[0]


@pytest.mark.parametrize(
    ("bad", "fixed", "status"),
    [("0.5", "1.0", "verified"), ("1.0", "0.5", "failed"), ("0.5", "0.7", "failed")],
)
def test_a_wrong_result_is_judged_against_the_answer(workspace, bad, fixed, status):
    claims = 'wrong = ["2"]\nanswer = [1.0]'
    assert judged(workspace, program("pass", bad), program("pass", fixed), claims).status == status


@pytest.mark.parametrize(
    ("body", "status"),
    [("for _ in range(50): work()", "verified"), ("time.sleep(0.005)", "failed")],
)
def test_slowness_is_judged_by_a_count_and_never_by_the_clock(workspace, body, status):
    assert judged(workspace, program(body), program("work()"), 'slower = ["2"]').status == status


@pytest.mark.parametrize(
    ("body", "status"),
    [("raise KeyError('gone')", "verified"), ("typo", "failed"), ("pass", "failed")],
)
def test_a_crash_must_be_the_one_that_is_claimed(workspace, body, status):
    claims = 'crashes = ["2"]\nerror = "KeyError"'
    assert judged(workspace, program(body), program("pass"), claims).status == status


def test_a_missing_signal_is_unavailable_and_not_zero(workspace):
    workspace.write("tensorflow.py", "")  # one that has none of the internals
    source = "import tensorflow\n" + program("pass")
    verdict = judged(workspace, source, source, 'retraces = ["2"]')
    assert (verdict.bad.traces, verdict.bad.nodes) == (None, None)
    assert "the signal is unavailable" in verdict.reasons[0]


def test_a_fixture_for_another_runtime_is_skipped_with_the_reason(workspace):
    verdict = judged(workspace, "", "", 'runs_on = ["2.1"]\nneeds = "an old Keras"')
    assert (verdict.status, verdict.reasons) == ("skipped", ["needs an old Keras"])


@pytest.mark.parametrize(
    ("body", "limits", "reason"),
    [
        ("1 / 0", Limits(), "exited with status 1"),
        ("import os; os.abort()", Limits(), "was killed by SIGABRT"),
        ("time.sleep(600)", Limits(seconds=4), "was stopped after 4 s"),
        ("kept = b'x' * 2**28; time.sleep(600)", Limits(memory_mib=128), "was stopped at 128 MiB"),
    ],
)
def test_a_broken_fixture_fails_with_its_output_and_the_rest_run(workspace, body, limits, reason):
    broken = program(f"print('last words', flush=True); {body}")
    add_pair(workspace, broken, program("pass"), LEAKS, "broken")
    add_pair(workspace, program(LEAKY), program("pass"), LEAKS, "sound")
    first, second = verify(RUNTIME, read_fixtures(workspace.folder), limits=limits)
    assert (first.status, first.reasons) == ("failed", [f"the bad program {reason}"])
    assert "last words" in first.last_output
    assert second.status == "verified"


@pytest.mark.parametrize(
    ("source", "cause"),
    [(program("pass", passes=5), "the loop made 5 passes"), ("print(1)", "no top-level `for`")],
)
def test_a_program_that_cannot_be_measured_says_why(workspace, source, cause):
    assert cause in judged(workspace, source, program("pass"), LEAKS).last_output


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ('leeks = ["2"]', "leeks"),
        ('leaks = "2"', "must be a list"),
        ('leaks = ["pytorch"]', "must be a list of runtimes"),
        ('wrong = ["2"]', "needs the right `answer`"),
        ('count = "time"', "`count` must be"),
        ("leaks = [", "claims.toml"),
    ],
)
def test_wrong_claims_name_the_file_and_the_cause(workspace, claims, cause):
    add_pair(workspace, "", "", claims)
    with pytest.raises(UsageError, match=r"claims\.toml") as raised:
        read_fixtures(workspace.folder)
    assert cause in str(raised.value)
