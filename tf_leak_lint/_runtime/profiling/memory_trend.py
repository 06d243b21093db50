"""Whether memory grows steadily once warm-up is left out."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.sites import places

# Resident memory also rises as the allocator holds on to freed blocks, so it must rise further.
_FLOOR_KIB = {"heap": 4 * 1024, "resident": 32 * 1024}
_FLOOR_KIB_PER_SECOND = 16
_SEGMENTS = 5  # the first is taken as warm-up
_FLAT = 0.02  # of a rise
_ENDS = 0.15  # of a period, where a sample may belong to its neighbour
_LEAST_STEPS = 3
_LEAST_SAMPLES = 2 * _SEGMENTS

Periods = list[tuple[float, float]]


class Sample(NamedTuple):
    time: float
    heap: float | None
    resident: float | None
    modules: int
    stack: list[list[Any]]
    mapped: float | None = None  # address space
    steps: int = 0
    activity: int = 0  # the steps of all lines together
    test: int = 0
    gaps: float | None = None  # freed blocks that the allocator keeps


class Growth(NamedTuple):
    signal: str
    kib_per_second: float
    kib: float
    stacks: list[list[Place]]  # where the program was meanwhile
    start: float
    end: float


def settled_pairs(samples: list[Sample], warm_up: Periods) -> list[tuple[Sample, Sample]]:
    """`warm_up` lists the times of first traces and the like. Imports count as warm-up too."""
    return [
        (before, after)
        for before, after in pairwise(samples)
        if before.modules == after.modules
        and not any(start <= after.time and end >= before.time for start, end in warm_up)
    ]


def steady_growth(samples: list[Sample], warm_up: Periods) -> Growth | None:
    pairs = settled_pairs(samples, warm_up)
    if len(pairs) < _LEAST_SAMPLES:
        return None
    growth = _growth(pairs, "heap") or _growth(pairs, "resident")
    if growth and growth.signal == "resident" and samples[0].mapped is not None:
        # The pages of an array that was made at its full size become resident as it fills.
        mapped = sum((after.mapped or 0) - (before.mapped or 0) for before, after in pairs)
        return growth if mapped >= growth.kib / 4 else None
    return growth


def growing_phase(samples: list[Sample], warm_up: Periods) -> Growth | None:
    """The largest rise, if it is steady and not one tooth of a saw."""
    for signal in ("heap", "resident"):
        pairs = settled_pairs(samples, warm_up)
        if not pairs or getattr(samples[0], signal) is None:
            continue
        changes = (getattr(after, signal) - getattr(before, signal) for before, after in pairs)
        levels = list(accumulate(changes, initial=0.0))
        first, last, rise = _largest_rise(levels)
        others = (_largest_rise(levels[: first + 1])[2], _largest_rise(levels[last + 1 :])[2])
        if first < last and max(others) < rise / 2:
            start, end = pairs[first][0].time, pairs[last - 1][1].time
            if growth := steady_growth(between(samples, start, end), warm_up):
                return growth
    return None


def _largest_rise(levels: list[float]) -> tuple[int, int, float]:
    """Its ends, without the flat stretches before and after, and its height."""
    rise, low, first, last = 0.0, 0, 0, 0
    for index, level in enumerate(levels):
        low = index if level <= levels[low] else low
        if level - levels[low] > rise:
            rise, first, last = level - levels[low], low, index
    if not rise:
        return 0, 0, 0
    bottom, margin = levels[first], rise * _FLAT
    last = next(n for n in range(first, last + 1) if levels[n] >= bottom + rise - margin)
    return max(n for n in range(first, last) if levels[n] <= bottom + margin), last, rise


def between(samples: list[Sample], start: float, end: float) -> list[Sample]:
    """With the nearest sample on each side."""
    first = bisect_right(samples, start, key=lambda sample: sample.time)
    last = bisect_left(samples, end, key=lambda sample: sample.time)
    return samples[max(first - 1, 0) : last + 1]


def rise_kib(samples: list[Sample]) -> float:
    """From the first sample to the highest, by the signal that rose more."""
    return max(
        (
            (getattr(sample, signal) or 0) - (getattr(samples[0], signal) or 0)
            for sample in samples
            for signal in ("heap", "resident")
        ),
        default=0,
    )


def without(samples: list[Sample], curve: list[tuple[float, float]]) -> list[Sample]:
    """The samples less the KiB that `curve` explains."""

    def reduced(sample: Sample) -> Sample:
        kib = interpolated(curve, sample.time)
        levels = {name: getattr(sample, name) for name in ("heap", "resident", "mapped")}
        return sample._replace(**{name: at - kib for name, at in levels.items() if at is not None})

    return [reduced(sample) for sample in samples]


def interpolated(curve: list[tuple[float, float]], time: float) -> float:
    index = bisect_right(curve, time, key=lambda point: point[0])
    if index in (0, len(curve)):
        return curve[-1][1] if index else 0
    (start, low), (end, high) = curve[index - 1 : index + 1]
    return low + (high - low) * (time - start) / (end - start)


def steps_between(samples: list[Sample], start: float, end: float, field: str = "steps") -> float:
    counts = [(sample.time, float(getattr(sample, field))) for sample in samples]
    return interpolated(counts, end) - interpolated(counts, start)


def is_fragmentation(growth: Growth, samples: list[Sample]) -> bool:
    """Resident memory grew, and so did the gaps in the heap. Else it lies outside the heap."""
    gaps = [sample.gaps or 0 for sample in between(samples, growth.start, growth.end)]
    ends = max(len(gaps) // _SEGMENTS, 1)
    widened = median(gaps[-ends:]) - median(gaps[:ends])
    return growth.signal == "resident" and widened >= growth.kib / 3


def is_loading(samples: list[Sample], start: float, end: float) -> bool:
    """No model ran while memory grew, and one ran afterwards."""
    margin = (end - start) * _ENDS
    during = steps_between(samples, start + margin, end - margin, "activity")
    after = steps_between(samples, end - margin, samples[-1].time, "activity")
    return during < _LEAST_STEPS and after > 0


def _growth(steps: list[tuple[Sample, Sample]], signal: str) -> Growth | None:
    if any(getattr(sample, signal) is None for step in steps for sample in step):
        return None
    seconds = kib = 0.0
    points = []
    for before, after in steps:
        seconds += after.time - before.time
        kib += getattr(after, signal) - getattr(before, signal)
        points.append((seconds, kib))
    bounds = [len(points) * part // _SEGMENTS for part in range(1, _SEGMENTS + 1)]
    segments = [points[start:end] for start, end in pairwise(bounds)]
    times = [median(time for time, _ in segment) for segment in segments]
    levels = [median(level for _, level in segment) for segment in segments]
    rises = [after - before for before, after in pairwise(levels)]
    rate = sum(rises) / max(times[-1] - times[0], 1e-3)
    if sum(rises) < _FLOOR_KIB[signal] or rate < _FLOOR_KIB_PER_SECOND:
        return None
    if min(rises) < fmean(rises) / 4:  # a step or a plateau
        return None
    stacks = [places(after.stack) for _, after in steps[bounds[0] :]]
    return Growth(signal, rate, rate * seconds, stacks, steps[0][0].time, steps[-1][1].time)
