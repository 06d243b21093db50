"""Compare what the models of two runs answer, and what the programs print."""

from __future__ import annotations

import bisect
import itertools
import math
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tf_leak_lint._runtime.trial.distances import (
    LOOKAHEAD,
    NOISE_MARGIN,
    amount,
    distance,
    share,
    size,
)
from tf_leak_lint._runtime.trial.recording import Moment, Output, Recording, Shape

_FLOOR = 1e-4  # of the size of such outputs
_MOST_NOISE = 0.1
_NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")
_ADDRESS = re.compile(r"0x[0-9a-f]+|\bid=\d+")
_OF_TIME = re.compile(r"time|sec|elaps|took|durat|speed|\beta\b|fps|/s\b|\d ?m?s\b|\d:\d\d", re.I)
_PRINTED_FLOOR = 2e-3


class OutputGap(NamedTuple):
    output: Output
    text: str
    relative: float


class OutputComparison(NamedTuple):
    first_gap: OutputGap | None
    unsteady: Moment | None  # from where the original's own outputs are too noisy to judge by
    matched: int
    largest: float
    unmatched: list[Output]  # with nothing like them in the other run, nor a step to hide in
    is_doubtful: bool  # a function's result has the shape of a model's, and other values


class _Matcher:
    """A compiled function hides the model calls in it, so one run may have more outputs."""

    def __init__(self, old: Recording, nudged: Sequence[Recording]) -> None:
        self._sizes: dict[tuple[tuple[Shape, ...], int], float] = defaultdict(float)
        for output in old.outputs:
            for index, value in enumerate(output.values):
                key = output.shapes, index
                self._sizes[key] = max(self._sizes[key], size(value))
        self._moments = [output.moment for output in old.outputs]
        noise = [
            self._noise_of(index, old.outputs[index], nudged) for index in range(len(old.outputs))
        ]
        self._noise = [NOISE_MARGIN * each for each in itertools.accumulate(noise, max)]
        noisy = zip(self._moments, self._noise, strict=True)
        self.unsteady = next((at for at, each in noisy if each > _MOST_NOISE), None)
        self.matched, self.largest = 0, 0.0

    def _noise_of(self, index: int, output: Output, nudged: Sequence[Recording]) -> float:
        twins = [run.outputs[index] for run in nudged if index < len(run.outputs)]
        return max((self._gap(output, twin) for twin in twins), default=0)

    def _gap(self, one: Output, other: Output) -> float:
        if one.shapes != other.shapes:
            return math.inf
        pairs = enumerate(zip(one.values, other.values, strict=True))
        return max(share(distance(*pair), self._sizes[one.shapes, index]) for index, pair in pairs)

    def _tolerance(self, output: Output) -> float:
        updates, calls = output.moment
        later = Moment(updates + LOOKAHEAD, 0) if updates else Moment(0, calls + LOOKAHEAD)
        return _FLOOR + self._noise[max(bisect.bisect(self._moments, later) - 1, 0)]

    def match(
        self, fewer: list[Output], more: list[Output]
    ) -> tuple[OutputGap | None, list[Output], list[Output]]:
        """Finds each of `fewer` in `more`, in order. Gives a contradiction, and what is left."""
        rest, left, passed = list(more), [], []
        for output in fewer:
            gaps = (self._gap(output, other) for other in rest)
            within = self._tolerance(output)
            found = next(((at, gap) for at, gap in enumerate(gaps) if gap <= within), None)
            like = [other for other in rest if _is_like(output, other)][:1]
            if like and (
                found is None or (len(fewer) == len(more) and rest[found[0]] is not like[0])
            ):
                gap = self._gap(output, like[0])
                return OutputGap(output, amount(gap), gap), [], []
            if found is None:
                left.append(output)
                continue
            passed += rest[: found[0]]
            del rest[: found[0] + 1]
            self.matched += 1
            if self.unsteady is None or output.moment < self.unsteady:
                self.largest = max(self.largest, found[1])
        return None, left, passed + rest


def _is_like(one: Output, other: Output) -> bool:
    return one.kind == other.kind and (
        one.kind not in ("function", "step") or one.name == other.name
    )


def compare_outputs(
    old: Recording, new: Recording, nudged: Sequence[Recording]
) -> OutputComparison:
    matcher = _Matcher(old, nudged)
    stretches: dict[int, dict[object, tuple[list[Output], list[Output]]]] = defaultdict(dict)
    last_update = min(old.end.updates, new.end.updates)
    is_whole = old.is_finished and new.is_finished
    last_call = math.inf if is_whole or last_update else min(old.end.calls, new.end.calls)
    for side, run in enumerate((old, new)):
        for output in run.outputs:
            at = output.moment
            if (at.updates < last_update or is_whole or not at.updates) and at.calls < last_call:
                stretches[at.updates].setdefault(output.shapes, ([], []))[side].append(output)
    gaps: list[OutputGap] = []
    unmatched, is_doubtful = [], False
    for _, by_shapes in sorted(stretches.items()):
        left: tuple[list[Output], list[Output]] = [], []
        for sides in by_shapes.values():
            fewer = int(len(sides[1]) < len(sides[0]))
            gap, unfound, passed = matcher.match(sides[fewer], sides[1 - fewer])
            gaps += filter(None, [gap])
            is_doubtful |= any(each.kind != "step" for each in unfound) and any(
                each.kind != "step" for each in passed
            )
            left[fewer].extend(unfound)
            left[1 - fewer].extend(passed)
        ours, theirs = ([each for each in side if each.kind == "model"] for side in left)
        if ours and len(ours) == len(theirs):
            shapes = " instead of ".join(
                " and ".join(map(str, each[0].shapes)) for each in (theirs, ours)
            )
            gaps.append(OutputGap(ours[0], f"has the shape {shapes}", math.inf))
        if gaps:
            break
        unmatched += left[0] + left[1]
    if any(_has_compiled_step(run) for run in (old, new)):
        unmatched = []
    first = min(gaps, key=lambda gap: gap.output.moment, default=None)
    return OutputComparison(
        first, matcher.unsteady, matcher.matched, matcher.largest, unmatched, is_doubtful
    )


def _has_compiled_step(run: Recording) -> bool:
    return bool(run.end.updates and run.traces)


def described(output: Output) -> str:
    file, line = output.frame
    noun = {"model": "the model's output", "gradient": "the gradient"}.get(output.kind)
    return f"{noun or f'the result of `{output.name}`'} at {os.path.basename(file)}:{line}"


def printed_difference(
    old: Recording, new: Recording, nudged: Sequence[Recording], last_step: float
) -> str | None:
    """Lines that the original does not repeat, and those that tell the time, are passed over."""
    for index, (ours, theirs) in enumerate(itertools.zip_longest(old.printed, new.printed)):
        steps = [run.step_at(line[0]) for run, line in ((old, ours), (new, theirs)) if line]
        if min(steps) >= last_step - LOOKAHEAD:
            return None
        if ours is None or theirs is None:
            return f"prints {theirs[1]!r} too" if theirs else f"no longer prints {ours[1]!r}"
        twins = [run.printed[index][1] if index < len(run.printed) else "" for run in nudged]
        if not _agree(ours[1], theirs[1], twins):
            return f"prints {theirs[1][:80]!r} instead of {ours[1][:80]!r}"
    return None


def _agree(old: str, new: str, twins: list[str]) -> bool:
    lines = [_ADDRESS.sub("", line) for line in (old, new, *twins)]
    words = ["".join(_NUMBER.sub("", line).split()) for line in lines]
    if any(each != words[0] for each in words[2:]):
        return True
    if words[0] != words[1] or _OF_TIME.search(old):
        return words[0] == words[1]
    for ours, theirs, *others in zip(*map(_NUMBER.findall, lines), strict=False):
        value, last_digit = float(ours), int(Decimal(ours).as_tuple().exponent)
        noise = max((abs(value - float(other)) for other in others), default=0)
        rounding = 1.01 * 10.0**last_digit if last_digit < 0 else 0
        if (
            abs(value - float(theirs))
            > _PRINTED_FLOOR * abs(value) + rounding + NOISE_MARGIN * noise
        ):
            return False
    return True
