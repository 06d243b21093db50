"""A line chart over time, as inline SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from tf_leak_lint._runtime.profiling.memory_trend import interpolated

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 16, 22, 24


class Band(NamedTuple):
    """A part of the plotted quantity."""

    style: str
    points: list[tuple[float, float]]


def _ticks(low: float, high: float) -> list[float]:
    """Round values, about four, that cover the range."""
    rough = max(high - low, 1e-3) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def chart(
    points: Sequence[tuple[float, float]],
    unit: str,
    period: tuple[float, float],
    width: int,
    bands: Sequence[Band] = (),
) -> str:
    """Every chart of a report spans the same `period`, so that they can be read together."""
    height = 190
    levels = _ticks(0, max(value for _, value in points))
    start = min(period[0], points[0][0])
    end = max(period[1], points[-1][0], start + 1e-3)

    def x(time: float) -> float:
        return round(_LEFT + (time - start) / (end - start) * (width - _LEFT - _RIGHT), 1)

    def y(value: float) -> float:
        return round(height - _BOTTOM - value / levels[-1] * (height - _TOP - _BOTTOM), 1)

    parts = [f'<text x="{_LEFT}" y="12">{escape(unit)}</text>']
    for level in levels:
        parts.append(f'<path class="grid" d="M{_LEFT} {y(level)}H{width - _RIGHT}"/>')
        parts.append(
            f'<text x="{_LEFT - 6}" y="{y(level) + 4}" text-anchor="end">{level:,.7g}</text>'
        )
    parts += [
        f'<text x="{x(time)}" y="{height - 6}" text-anchor="middle">{time:,.7g} s</text>'
        for time in _ticks(start, end)
        if start <= time <= end
    ]
    # Stacked down from the line, so that what is left below is what no entry explains.
    upper = list(points)
    for band in bands:
        lower = [
            (time, max(level - part, 0))
            for (time, level), part in zip(upper, _held(band, points), strict=True)
        ]
        corners = " ".join(f"{x(time)},{y(level)}" for time, level in [*upper, *lower[::-1]])
        parts.append(f'<polygon class="{band.style}" points="{corners}"/>')
        upper = lower
    line = " ".join(f"{x(time)},{y(value)}" for time, value in points)
    parts.append(f'<polyline points="{line}"/>')
    label = f'role="img" aria-label="{escape(unit)} over time"'
    return f'<svg viewBox="0 0 {width} {height}" {label}>{"".join(parts)}</svg>'


def _held(band: Band, points: Sequence[tuple[float, float]]) -> list[float]:
    """Its part at each point. Once the whole falls back, the part has been freed."""
    if not band.points:
        return [0.0] * len(points)
    floor = interpolated(list(points), max(band.points[0][0], points[0][0]))
    return [min(interpolated(band.points, time), max(level - floor, 0)) for time, level in points]
