"""Which thing a report opens with, and its next step."""

import pytest

from tf_leak_lint._runtime.profiling.report import GrowthEntry, Report, TimeEntry, TimeShare
from tf_leak_lint._runtime.profiling.summary import summarize


def report_of(mib, callback_share):
    entries = [GrowthEntry("a.py", 1, "", "container", "it grew", mib=mib, help="keep less")]
    report = Report([], None, "2.21.0", "", 9, entries if mib else [], None, [], [], steps=99)
    shares = {"callbacks": callback_share, "compiled": 1 - callback_share}
    for kind in sorted(shares, key=shares.get, reverse=True):
        report.time.append(TimeEntry("a.py", None, 2, "", kind, kind, "call less", 1, shares[kind]))
        report.time_by_kind.append(TimeShare(kind, 1, shares[kind]))
    report.seconds_per_step = 0.1
    return report


@pytest.mark.parametrize(
    ("mib", "share", "opening", "step"),
    [
        (500, 0.8, "a.py:1: it grew.", "Keep less."),
        (5, 0.8, "a.py:2: 80% of a step goes to callbacks.", "Call less."),
        (5, 0.1, "a.py:1: it grew.", "Keep less."),
        (0, 0.3, "a.py:2: 30% of a step goes to callbacks.", "Call less."),
        (0, 0.1, "90% of a step is compiled. No other line", None),
    ],
)
def test_the_largest_thing_comes_first(mib, share, opening, step):
    summary = summarize(report_of(mib, share), [], None)
    assert summary.text.startswith(opening) and summary.next_step == step


def test_the_next_step_is_a_command_that_can_be_pasted():
    step = summarize(report_of(0, 0.8), [], ["--python", "/my env/python", "a.py"]).next_step
    assert "`tf-leak-lint trial --against HEAD --python '/my env/python' a.py`" in step
