"""Whether a change gains, from recordings whose times are known."""

from pathlib import Path

import pytest

from tf_leak_lint._runtime.trial.costs import costs_of
from tf_leak_lint._runtime.trial.recording import Moment, Recording, Segment
from tf_leak_lint._source.span import Span

FILE = Path("train.py").absolute()
CALL = [Span(FILE, None, 5, 1, 5, 1)]


def recording(calls, rest=1.0, traces=(), growth_kib=0):
    """A loop with one watched call, on line 5, that takes these times."""
    run = Recording(stacks=[((str(FILE), 5),)] * 2, end=Moment(len(calls), 0), peak_kib=500_000)
    for step, seconds in enumerate(calls):
        run.segments += [
            Segment(1, 0, Moment(step, 0), rest),
            Segment(0, 1, Moment(step, 0), seconds),
        ]
    run.traces = [Moment(step, 0) for step in traces]
    run.heap_kib = [(Moment(step, 0), step * growth_kib) for step in (len(calls) // 2, len(calls))]
    return run


def test_warm_up_and_a_busy_moment_do_not_count():
    costs = costs_of(recording([4] * 20), recording([900, *[1] * 9, 50, 50, *[1] * 8]))
    assert (costs.old.seconds, costs.new.seconds, costs.gains_time, costs.harm) == (
        5,
        2,
        True,
        None,
    )


def test_a_fixs_own_lines_show_a_gain_that_the_rest_of_the_loop_hides():
    old, new = recording([4] * 20, rest=100), recording([1] * 20, rest=100)
    assert (costs_of(old, new).gains_time, costs_of(old, new, (CALL, CALL)).gains_time) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    ("new", "harm"),
    [
        (recording([9] * 20), "it is slower"),
        (recording([1] * 20, traces=range(0, 20, 3)), "it keeps tracing: 7 traces instead of 0"),
        (recording([1] * 20, traces=[0, 0, 15, 15, 15]), None),
    ],
)
def test_harm(new, harm):
    assert costs_of(recording([4] * 20), new).harm == harm


def test_memory_is_a_gain_but_one_late_trace_is_no_leak():
    steady = recording([4] * 20)
    assert costs_of(recording([4] * 20, growth_kib=100), steady).gains_memory
    assert not costs_of(recording([4] * 20, traces=[15], growth_kib=100), steady).gains_memory
