"""The verdict that a report opens with: the largest thing, and the next step."""

from __future__ import annotations

import shlex
from collections.abc import Collection

from tf_leak_lint._runtime.probe.activities import COMPILED, KERAS
from tf_leak_lint._runtime.profiling import wording
from tf_leak_lint._runtime.profiling.report import GrowthEntry, Report, Summary, TimeEntry, where

_WORTH_A_CHANGE = 0.2  # of the time
_NAMES = {**wording.KINDS, KERAS: "Keras's own work"}
_MUCH_MIB = 64
_SOON_SECONDS = 6 * 3600


def summarize(report: Report, fixable: Collection[int], rerun: list[str] | None) -> Summary:
    """`fixable` has the findings with a fix, and `rerun` the arguments for `trial`, if any."""
    growing = next((entry for entry in report.entries if entry.fails), None)
    growing = growing or next((at for at in report.entries if at.kind == "fragmentation"), None)
    slow, share = _largest_avoidable(report.time)
    whole = "a step" if report.seconds_per_step else "the run"
    if growing and (not slow or _is_pressing(growing, report) or slow.help == growing.help):
        text = f"{where(growing.path, growing.cell, growing.line)}: {growing.message}."
        return Summary("memory", text, _next_step(growing, report, fixable, rerun))
    if slow:
        text = _of_time(slow, share, whole, report)
        return Summary("time", text, _next_step(slow, report, fixable, rerun))
    if not report.time:
        return Summary("memory", wording.conclusion(report), None)
    largest = report.time_by_kind[0]
    what = next((at.message for at in report.time if at.kind == COMPILED == largest.kind), None)
    text = f"{largest.share:.0%} of {whole} is {what or _NAMES[largest.kind]}. "
    text += "No other line takes much." if what else "No line stands out."
    return Summary("time", f"{text} {wording.conclusion(report)}", None)


def _of_time(first: TimeEntry, share: float, whole: str, report: Report) -> str:
    if first.finding is not None:
        finding = report.findings[first.finding].finding
        place = where(finding.path, finding.cell, finding.line)
        return f"{place}: {finding.message}. That is {share:.0%} of {whole}."
    place = where(first.path, first.cell, first.line)
    others = f", and {share:.0%} with others like it" if share - first.share >= 0.1 else ""
    return f"{place}: {first.share:.0%} of {whole} goes to {first.message}{others}."


def _next_step(
    cause: GrowthEntry | TimeEntry,
    report: Report,
    fixable: Collection[int],
    rerun: list[str] | None,
) -> str:
    step = cause.help[:1].upper() + cause.help[1:].rstrip(".") + "."
    if not rerun or not report.steps or cause.kind == "fragmentation":
        return step
    if cause.finding in fixable:
        return f"{step} `tf-leak-lint trial {shlex.join(rerun)}` tries that for you."
    return f"{step} Then test the edit: `tf-leak-lint trial --against HEAD {shlex.join(rerun)}`."


def _largest_avoidable(time: list[TimeEntry]) -> tuple[TimeEntry | None, float]:
    """Lines with one remedy count together, as the parts of an eager step do."""
    groups: dict[str, list[TimeEntry]] = {}
    for entry in time:
        if entry.kind != COMPILED:
            groups.setdefault(entry.help, []).append(entry)
    shares = [(alike[0], min(sum(each.share for each in alike), 1)) for alike in groups.values()]
    # Some of Keras's work is in every `fit`.
    worth = [
        (at, share) for at, share in shares if share >= _WORTH_A_CHANGE * (1 + (at.kind == KERAS))
    ]
    return max(worth, key=lambda pair: pair[1], default=(None, 0))


def _is_pressing(entry: GrowthEntry, report: Report) -> bool:
    left = report.memory.seconds_left if report.memory else None
    is_much = entry.is_bounded or (entry.mib or 0) >= _MUCH_MIB
    return is_much or (left is not None and left < _SOON_SECONDS)
