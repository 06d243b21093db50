"""How much of a process's memory is in the buffers of `cache()` and `shuffle()`."""

from __future__ import annotations

from itertools import accumulate
from typing import Any, NamedTuple

from tf_leak_lint._evidence.figures import size
from tf_leak_lint._runtime.profiling import advice
from tf_leak_lint._runtime.profiling.entries import new_entry
from tf_leak_lint._runtime.profiling.memory_trend import (
    Periods,
    Sample,
    between,
    rise_kib,
    settled_pairs,
    steady_growth,
)
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.report import GrowthEntry
from tf_leak_lint._runtime.profiling.sites import places

_ENDLESS = -1
_LEAST_KIB = 16 * 1024
# A shuffle buffer fills during the first step, whose graphs take about this much.
_FIRST_STEP_KIB = 64 * 1024
_SLACK = 1.1
_STOPPED = 0.02  # of its rise, in the last fifth of its time


class Filled(NamedTuple):
    entry: GrowthEntry
    curve: list[tuple[float, float]]  # the KiB that it explains, over time


def final_kib(buffer: dict[str, Any]) -> float | None:
    """None if the size of an element, or their number, is not known in advance."""
    parts = [part for part in buffer["parts"] if part["first_pass"] is not None]
    sizes = [(part["element_bytes"], part["elements"]) for part in parts or buffer["parts"][-1:]]
    if any(None in pair or pair[1] == _ENDLESS for pair in sizes):
        return None
    return float(sum(size * count for size, count in sizes) / 1024)


def filled(
    buffer: dict[str, Any], samples: list[Sample], warm_up: Periods, outline: Outline
) -> Filled | None:
    """`samples` are without all that has been explained so far."""
    parts, final = buffer["parts"], final_kib(buffer)
    starts = [part["first_pass"] for part in parts if part["first_pass"] is not None]
    ends = [part["second_pass"] or samples[-1].time for part in parts]
    window = between(samples, min(starts, default=buffer["made"]), max(ends))
    if buffer["kind"] == "shuffle":
        window = _first_steps(window) if starts else []
        levels = [(sample.time, _level(sample) - _level(window[0])) for sample in window]
    elif starts or steady_growth(window, warm_up):
        pairs = settled_pairs(window, warm_up)
        rises = accumulate(_level(after) - _level(before) for before, after in pairs)
        levels = [(pair[1].time, rise) for pair, rise in zip(pairs, rises, strict=True)]
    else:
        return None
    settled, whole = max((level for _, level in levels), default=0), rise_kib(window)
    if final is not None:
        kib = min(final, whole)
    elif buffer["kind"] == "cache" and settled >= _LEAST_KIB:
        kib = max(settled, whole - _FIRST_STEP_KIB)
    else:
        kib = whole - _FIRST_STEP_KIB
    if kib < _LEAST_KIB:
        return None
    highs = accumulate((level for _, level in levels), max, initial=0.0)
    times = [window[0].time, *(time for time, _ in levels)]
    curve = [(time, min(high, kib * _SLACK)) for time, high in zip(times, highs, strict=True)]
    if final is None and (buffer["kind"] == "shuffle" or _has_stopped(curve, parts)):
        final = kib
    entry = _entry(buffer, kib, final, outline)
    entry.kib_by_time = [(time, round(min(level, kib))) for time, level in curve]
    return Filled(entry, curve)


def _first_steps(samples: list[Sample]) -> list[Sample]:
    later = (n for n, sample in enumerate(samples) if sample.activity > samples[0].activity + 2)
    return samples[: next(later, len(samples)) + 1]


def _has_stopped(curve: list[tuple[float, float]], parts: list[dict[str, Any]]) -> bool:
    if any(part["elements"] == _ENDLESS for part in parts):
        return False
    late = curve[len(curve) * 4 // 5][1]
    is_level = curve[-1][1] - late <= _STOPPED * curve[-1][1]
    return is_level or all(part["second_pass"] for part in parts)


def _level(sample: Sample) -> float:
    return (sample.resident if sample.heap is None else sample.heap) or 0


def _entry(
    buffer: dict[str, Any], kib: float, final: float | None, outline: Outline
) -> GrowthEntry:
    kind, count = buffer["kind"], buffer["parts"][-1]["elements"]
    if final is not None:
        outlook = f"will reach {size(final)}" if final > kib * _SLACK else "is full"
    elif count == _ENDLESS:
        outlook = "has no bound, because its input repeats for ever"
    else:
        outlook = "was still filling; its final size cannot be told in advance"
    message = f"the buffer of `{kind}()` holds {size(kib)}, and {outlook}"
    entry = new_entry(outline, places(buffer["stack"]), kind, message)
    entry.holder, entry.help = f"{kind}()", advice.FOR_BOUNDED[kind]
    entry.mib = round(kib / 1024, 1)
    entry.final_mib = None if final is None else round(final / 1024, 1)
    entry.items = count if count != _ENDLESS else None
    return entry
