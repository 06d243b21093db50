"""The calls and the time of each static finding, the time of a step, and the wait for input."""

from __future__ import annotations

import ast
import os
from collections import Counter

from tf_leak_lint._checking.finding import Finding
from tf_leak_lint._runtime.profiling.entries import cause_of
from tf_leak_lint._runtime.profiling.memory_trend import settled_pairs
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import CheckedFinding, InputWait, Place

_LEAST_STEPS = 5
_UPDATES = ("gradient", "apply_gradients", "apply", "minimize")
_LEAST_WAIT_SECONDS = 0.5
_WAITING_SHARE = 0.25
# A producer that is busy for this much of the time is what the steps wait for.
_FEEDING_SHARE = 0.8


def watched_lines(findings: list[Finding], outline: Outline) -> list[Place]:
    """Each finding's own line and its cause's, for the probe to count."""
    own = [outline.place(finding.path, finding.cell, finding.line) for finding in findings]
    return list(dict.fromkeys([*own, *(cause_of(finding, outline) for finding in findings)]))


def checked_finding(
    finding: Finding, watched: list[Place], recordings: list[Recording], outline: Outline
) -> CheckedFinding:
    own, cause = outline.place(finding.path, finding.cell, finding.line), cause_of(finding, outline)
    lines = _lines_of(cause, outline)
    seconds = whole = 0.0
    for recording in recordings:
        here = sum(
            time
            for stack, time in recording.seconds_by_stack
            if any(at.path == cause.path and at.line in lines for at in stack)
        )
        seconds += here
        whole += recording.ended - recording.snapshot["attached"] if here else 0
    times, is_traced = _times(cause, watched, recordings)
    if own != cause and _times(own, watched, recordings) == (0, False):
        # A cause in another file may have been reached by some other path.
        return CheckedFinding(finding, "not-reached", 0, 0.0, 0.0)
    if times or is_traced or seconds:
        share = round(min(seconds / whole, 1), 3) if whole > 0 else 0.0
        in_trace = is_traced and not times
        return CheckedFinding(finding, "reached", times or None, round(seconds, 2), share, in_trace)
    return CheckedFinding(finding, "not-seen" if times is None else "not-reached", times, 0.0, 0.0)


def _times(
    place: Place, watched: list[Place], recordings: list[Recording]
) -> tuple[int | None, bool]:
    """None if its file ran without counters, as a test module does. And whether it was traced."""
    if place not in watched:
        return None, False
    index = watched.index(place)
    times = sum(each.snapshot["reached"][index] for each in recordings)
    ran_uncounted = any(
        place.path in each.files and index not in each.snapshot["counted"] for each in recordings
    )
    is_traced = any(index in each.snapshot["traced"] for each in recordings)
    return None if ran_uncounted and not times else times, is_traced


def _lines_of(cause: Place, outline: Outline) -> range:
    """Its statement. A training step goes on from its tape to its update."""
    around = outline.statements(cause)
    if not around:
        return range(cause.line, cause.line + 1)
    first = last = around[-1]
    if isinstance(first, ast.With):
        parent = around[-2] if len(around) > 1 else outline.tree(cause.path)
        for later in ast.iter_child_nodes(parent):
            if isinstance(later, ast.stmt) and later.lineno > first.lineno:
                names = {getattr(node, "attr", "") for node in ast.walk(later)}
                if "GradientTape" in names:
                    break
                last = later if names.intersection(_UPDATES) else last
    return range(first.lineno, (last.end_lineno or last.lineno) + 1)


def _stepping(recording: Recording) -> tuple[float, int]:
    """The seconds and the steps from the first step to the last, without warm-up."""
    moving = [
        (before, after)
        for before, after in settled_pairs(recording.samples, recording.warm_up)
        if 0 < before.steps < recording.steps
    ]
    seconds = sum(after.time - before.time for before, after in moving)
    return seconds, sum(after.steps - before.steps for before, after in moving)


def seconds_per_step(recordings: list[Recording]) -> float | None:
    measured = [_stepping(recording) for recording in recordings]
    steps = sum(steps for _, steps in measured)
    return sum(seconds for seconds, _ in measured) / steps if steps >= _LEAST_STEPS else None


def input_wait(recordings: list[Recording], outline: Outline) -> InputWait | None:
    for recording in sorted(recordings, key=lambda each: -each.steps)[:1]:
        active = [each.time for each in recording.samples if 0 < each.steps < recording.steps]
        if recording.steps < _LEAST_STEPS or len(active) < 2:
            return None
        for name, least in (("waiting", _WAITING_SHARE), ("feeding", _FEEDING_SHARE)):
            lines = Counter[Place]()
            for (path, line), seconds in recording.snapshot[name]:
                lines[Place(os.path.realpath(path), line)] += seconds
            seconds = sum(lines.values())
            share = min(seconds / max(active[-1] - active[0], 1e-3), 1)
            if seconds >= _LEAST_WAIT_SECONDS and share >= least:
                return InputWait(
                    **outline.shown(lines.most_common(1)[0][0]),
                    seconds=round(seconds, 2),
                    share=round(share, 3),
                    is_producer=name == "feeding",
                )
    return None
