"""Decide which of the user's variables grew, from their weight over time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

LEAST_KIB = 4 * 1024
ROOT_PARTS = 3  # of a path: the scope, the file, and the function or class
_MANY_LENGTHS = 8
_MANY_FILLS = 4
_ONE_JUMP = 0.75  # of the whole rise
_MANY_ITEMS = 16


class Point(NamedTuple):
    time: float
    kib: float
    length: int
    fingerprint: int


class Rise(NamedTuple):
    points: list[Point]  # from the lowest to the peak
    later: list[Point]
    fills: int  # how often it came near that peak

    @property
    def kib(self) -> float:
        return self.points[-1].kib - self.points[0].kib

    @property
    def items(self) -> int:
        return self.points[-1].length - self.points[0].length

    @property
    def start(self) -> float:
        return self.points[0].time

    @property
    def end(self) -> float:
        return self.points[-1].time

    @property
    def turns_over(self) -> bool:
        """Once full, it keeps its length while its items are replaced."""
        full = self.points[-1].length
        level = [point for point in self.later if abs(point.length - full) <= full / 10]
        return len({point.fingerprint for point in level}) > 2 and len(level) > len(self.later) / 2

    @property
    def seen(self) -> Rise:
        """From the first reading that found something. Before it, other things may have grown."""
        filled = [point for point in self.points if point.kib > 0]
        return self._replace(points=filled) if len(filled) > 1 else self

    def curve(self, kib: float) -> list[tuple[float, float]]:
        """The rise over time, scaled to end at `kib`."""
        field = "kib" if self.kib >= LEAST_KIB else "length"
        levels = list(accumulate((getattr(point, field) for point in self.points), max))
        scale = kib / max(levels[-1] - levels[0], 1e-9)
        pairs = zip(self.points, levels, strict=True)
        return [(point.time, (level - levels[0]) * scale) for point, level in pairs]


@dataclass
class Holder:
    path: tuple[str, ...]
    rise: Rise
    facts: dict[str, Any]

    @property
    def is_weighed(self) -> bool:
        return self.rise.kib >= LEAST_KIB


def growing_holders(holdings: list[dict[str, Any]], began: float) -> list[Holder]:
    """The heaviest first. Of a holder and its parts, the one that gains the items."""
    by_path = {tuple(each["path"]): each for each in holdings}
    tops = [path for path in by_path if path[:-1] not in by_path or len(path) == ROOT_PARTS + 1]
    found = [holder for path in tops for holder in _within(path, by_path, began)]
    return sorted(found, key=lambda holder: -holder.rise.kib)


def _within(
    path: tuple[str, ...], by_path: dict[tuple[str, ...], dict[str, Any]], began: float
) -> Iterator[Holder]:
    facts = by_path[path]
    rise = rise_of(facts, began)
    if rise is None or not _gains_items(rise.points):
        parts = [
            holder
            for inner in by_path
            if inner[:-1] == path
            for holder in _within(inner, by_path, began)
        ]
        yield from parts
        if rise is None or sum(part.rise.kib for part in parts) >= rise.kib / 2:
            return
    if rise.kib >= LEAST_KIB or (facts["holds_more"] and rise.items >= _MANY_ITEMS):
        yield Holder(path, rise, facts)


def _gains_items(points: list[Point]) -> bool:
    """A dict of lists gains its keys early, and its weight later."""
    first = next(point for point in points if point.length or point is points[-1])
    lengths = list(accumulate((point.length for point in points), max))
    gains = [after > before for before, after in pairwise(lengths)]
    rises = [max(after.kib - before.kib, 0) for before, after in pairwise(points)]
    with_items = sum(rise for rise, gain in zip(rises, gains, strict=True) if gain)
    return points[-1].length > first.length and with_items >= sum(rises) / 2


def rise_of(series: dict[str, Any], began: float) -> Rise | None:
    """None unless it rose gradually: one jump is a thing being made, not one that grows."""
    points = _smoothed(_without_gaps([Point(*point) for point in series["points"]]))
    if not points:
        return None
    field = "kib" if max(point.kib for point in points) >= LEAST_KIB else "length"
    levels = [getattr(point, field) for point in points]
    last = levels.index(max(levels))
    first = max((n for n in range(last + 1) if levels[n] == min(levels[: last + 1])), default=0)
    fills = _fills(levels)
    if fills > 1:
        first = max((n for n in range(1, last) if levels[n] < levels[n - 1] / 2), default=first)
    rising = points[first : last + 1]
    if not _is_gradual(levels[first : last + 1]) and not _has_lengthened(rising):
        return None
    if first == 0 and series["absent_at"] > began:
        rising = [_before_it_was_seen(rising, began), *rising]
    return Rise(rising, points[last + 1 :], fills)


def _is_gradual(levels: list[float]) -> bool:
    jumps = [after - before for before, after in pairwise(accumulate(levels, max))]
    return sum(jumps) > 0 and max(jumps) <= _ONE_JUMP * sum(jumps)


def _has_lengthened(points: list[Point]) -> bool:
    """Two readings of a collection will do, when it fills faster than it can be read."""
    lengths = [point.length for point in points if point.length]
    gained = lengths[-1] - lengths[0] if lengths else 0
    return gained >= _MANY_ITEMS and gained >= lengths[0] / 4


def _before_it_was_seen(points: list[Point], began: float) -> Point:
    """It is taken to have grown at the same rate, from nothing at the earliest."""
    first, last = points[0], points[-1]
    rate = (last.kib - first.kib) / max(last.time - first.time, 1e-3)
    seconds = first.kib / rate if rate > 0 else 0
    if seconds > min(first.time - began, 2 * (last.time - first.time)):
        return first  # it had its bulk from the start
    return Point(first.time - seconds, 0, 0 if seconds else first.length, 0)


def _without_gaps(points: list[Point]) -> list[Point]:
    """One reading can miss a holder that another thread is changing."""
    gaps = {
        point
        for before, point, after in zip(points, points[1:], points[2:], strict=False)
        if not point.kib and 0 < before.kib <= after.kib
    }
    return [point for point in points if point not in gaps]


def _smoothed(points: list[Point]) -> list[Point]:
    """A few items weigh a long collection roughly. Together, the readings do better."""
    lengths = {point.length for point in points}
    long = [point for point in points if point.length > max(lengths, default=0) / 2]
    if len(lengths) < _MANY_LENGTHS:
        return points
    # What it held from the start may weigh otherwise than what it gains.
    had_bulk = max(lengths) / 4 <= points[0].length == min(lengths) <= max(lengths) / 2
    start = points[0] if had_bulk else Point(0, 0, 0, 0)
    gained = sum(point.length - start.length for point in long)
    item_kib = sum(point.kib - start.kib for point in long) / gained
    return [p._replace(kib=start.kib + (p.length - start.length) * item_kib) for p in points]


def _fills(levels: list[float]) -> int:
    """How often it was emptied and filled again. Once, if it reached ever higher."""
    peaks, is_high = [0.0], False
    for level in levels:
        if is_high and level < peaks[-1] / 2:
            peaks, is_high = [*peaks, level], False
        elif level > peaks[-1]:
            peaks[-1], is_high = level, True
    peaks = peaks if is_high else peaks[:-1]
    if len(peaks) >= _MANY_FILLS and peaks[:-1] == sorted(set(peaks[:-1])):
        return 1 if peaks[-2] >= 2 * peaks[0] else len(peaks)
    return sum(peak >= max(levels) / 2 for peak in peaks)
