"""Reduce the probe's readings of one program to figures per pass."""

from __future__ import annotations

from statistics import median, quantiles
from typing import Any, NamedTuple

from tf_leak_lint._runtime.growth import halves, trend
from tf_leak_lint._runtime.verification.sandbox import Outcome

# Per pass. Programs that do not leak read up to 8 KiB of heap; the smallest leak reads over 20.
_HEAP_FLOOR_KIB = 12
_RESIDENT_FLOOR_KIB = 24
_COUNT_FLOOR = 0.5
_WARM_UP_FLOOR_KIB = 1024
_UNSETTLED_PASSES = 3


class Measurement(NamedTuple):
    """None stands for a signal that this runtime does not give."""

    output: str  # the last line printed
    memory_signal: str | None  # "heap", or the weaker "resident"
    trend: str  # "leak", "plateau", "warm-up" or "flat"
    growth_kib: float | None
    uncertainty_kib: float | None
    resident_growth_kib: float | None
    garbage_kib: float | None  # what a pass leaves for the garbage collector to free
    traces: float | None
    traces_kept: float | None
    nodes: float | None
    traced_nodes: int | None  # in the whole run
    calls: float  # of Python functions
    collections: float  # full ones, of garbage
    cache_flushes: float | None  # of the eager kernels, which must then be built again
    stages: float | None  # of the data sets on which iterators are opened
    ms: float  # of CPU time; the lower quartile, since a disturbance only ever adds to it
    ms_by_pass: list[float]  # from the first pass
    kib_by_pass: list[int]  # since the end of warm-up


def measure(outcome: Outcome) -> Measurement | None:
    if outcome.result is None:
        return None
    raw = outcome.result
    series = raw["series"]
    signal = next((name for name in ("heap", "resident") if series[f"{name}_kib"]), None)
    memory = series[f"{signal}_kib"] if signal else []
    growth = halves(memory)[1] if memory else None
    milliseconds = [float(f"{1000 * seconds:.3g}") for seconds in raw["seconds"]]
    settled = milliseconds[_UNSETTLED_PASSES:]  # none, of a program that is run whole
    return Measurement(
        output=outcome.stdout.rpartition("\n")[2],
        memory_signal=signal,
        trend=_overall_trend(raw, memory, signal),
        growth_kib=round(growth.value, 1) if growth else None,
        uncertainty_kib=round(growth.uncertainty, 1) if growth else None,
        resident_growth_kib=_late_rate(series["resident_kib"]),
        garbage_kib=round(median(series["garbage_kib"]), 1) if series["garbage_kib"] else None,
        traces=_late_rate(series["traces"]),
        traces_kept=_late_rate(series["traces_kept"]),
        nodes=_late_rate(series["nodes_kept"]),
        traced_nodes=raw["traced_nodes"],
        calls=raw["calls"],
        collections=raw["collections"],
        cache_flushes=raw["cache_flushes"],
        stages=raw["stages"],
        ms=quantiles(settled, method="inclusive")[0] if settled else milliseconds[0],
        ms_by_pass=milliseconds,
        kib_by_pass=[round(kib - memory[0]) for kib in memory],
    )


def _late_rate(readings: list[float] | None) -> float | None:
    return round(halves(readings)[1].value, 1) if readings else None


def _overall_trend(raw: dict[str, Any], memory: list[float], signal: str | None) -> str:
    signals = [
        (memory, _HEAP_FLOOR_KIB if signal == "heap" else _RESIDENT_FLOOR_KIB),
        (raw["series"]["traces_kept"], _COUNT_FLOOR),
        (raw["series"]["nodes_kept"], _COUNT_FLOOR),
    ]
    trends = {trend(readings, floor) for readings, floor in signals if readings}
    for worst in ("leak", "plateau"):
        if worst in trends:
            return worst
    return "warm-up" if (raw["warm_up_kib"] or 0) >= _WARM_UP_FLOOR_KIB else "flat"
