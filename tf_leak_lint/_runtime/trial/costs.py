"""The time, traces and memory of a step, and whether a change gains any."""

from __future__ import annotations

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tf_leak_lint._runtime.trial.recording import Frame, Recording
from tf_leak_lint._source.span import Span

_LEAST_SPEEDUP = 1.25  # CPU time varies by less than this on a busy machine
_LEAST_SAVED_KIB = 8  # a step
_MOST_PEAK, _PEAK_SLACK_KIB = 1.3, 100 * 1024
_MOST_TRACING_STEPS = 2  # code that is first reached late is traced late
_LEAST_PASSES = 3


class Cost(NamedTuple):
    seconds: float  # of CPU time, for a step after warm-up
    traces: int
    tracing_steps: int  # of the second half, those that traced
    growth_kib: float | None  # for a step of the second half
    peak_kib: float | None


class Costs(NamedTuple):
    old: Cost
    new: Cost

    @property
    def peaks(self) -> str | None:
        old, new = ((each.peak_kib or 0) / 1024 for each in self)
        return f"its memory peaks at {new:,.0f} MiB instead of {old:,.0f}" if old and new else None

    @property
    def harm(self) -> str | None:
        old, new = self
        if new.tracing_steps > max(old.tracing_steps, _MOST_TRACING_STEPS):
            return f"it keeps tracing: {new.traces} traces instead of {old.traces}"
        if (
            old.peak_kib
            and new.peak_kib
            and new.peak_kib > _MOST_PEAK * old.peak_kib + _PEAK_SLACK_KIB
        ):
            return self.peaks
        if new.seconds > _LEAST_SPEEDUP * old.seconds > 0:
            return "it is slower"
        return None

    @property
    def gains_time(self) -> bool:
        return 0 < _LEAST_SPEEDUP * self.new.seconds < self.old.seconds

    @property
    def gains_memory(self) -> bool:
        old, new = self.old.growth_kib, self.new.growth_kib
        return (
            old is not None
            and new is not None
            and max(2 * new, new + _LEAST_SAVED_KIB, _LEAST_SAVED_KIB) < old
        )


def costs_of(
    old: Recording, new: Recording, lines: tuple[Sequence[Span], Sequence[Span]] | None = None
) -> Costs:
    """Over the steps that both made. The time is that of `lines` alone, if they are given."""
    steps = min(old.steps, new.steps)
    ours, theirs = lines or (None, None)
    return Costs(_cost(old, steps, ours), _cost(new, steps, theirs))


def step_seconds(run: Recording, lines: Sequence[Span]) -> float:
    return _seconds(run, run.steps, lines)


def _cost(run: Recording, steps: int, lines: Sequence[Span] | None) -> Cost:
    traced = [step for step in map(run.step_at, run.traces) if step < steps]
    tracing_steps = len({step for step in traced if step > steps / 2})
    return Cost(_seconds(run, steps, lines), len(traced), tracing_steps, _growth(run), run.peak_kib)


def _growth(run: Recording) -> float | None:
    """None if a late trace or two, which are made once, would pass for growth."""
    if len(run.heap_kib) < 2:
        return None
    (start, before), (end, after) = ((run.step_at(at), kib) for at, kib in run.heap_kib[:2])
    tracing_steps = {step for step in map(run.step_at, run.traces) if step >= start}
    if end <= start or 0 < len(tracing_steps) <= _MOST_TRACING_STEPS:
        return None
    return (after - before) / (end - start)


def _seconds(run: Recording, steps: int, lines: Sequence[Span] | None) -> float:
    """Each stretch of code counts with its median, so warm-up and a busy moment do not."""
    frames = {frame for span in lines or () for frame in _frames(span)}
    counts = [not frames.isdisjoint(stack) for stack in run.stacks]
    by_code: dict[tuple[int, int], list[float]] = defaultdict(list)
    for start, end, moment, seconds in run.segments:
        # Stacks are numbered as they are first met. The way back to the start of `lines` is the
        # rest of their loop.
        is_within = lines is None or (counts[start] and counts[end] and start < end)
        if is_within and run.step_at(moment) < steps:
            by_code[start, end].append(seconds)
    repeated = (each for each in by_code.values() if len(each) >= _LEAST_PASSES)
    return sum(len(each) * statistics.median(each[1:]) for each in repeated) / max(steps, 1)


def _frames(span: Span) -> list[Frame]:
    name = str(span.path) if span.cell is None else f"{span.path} cell {span.cell}"
    return [(name, line) for line in range(span.line, span.end_line + 1)]
