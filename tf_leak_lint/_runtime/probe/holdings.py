"""How much each of the user's variables has held over time. Its size is bounded."""

from typing import Any, Dict, List, Tuple

from .census import Census, Path, Weight

# Time, KiB, length, and a number that changes when items are replaced.
Point = Tuple[float, int, int, int]

_MOST_PATHS = 200
_MOST_POINTS = 64
_MOST_NAMES = 32
_WORTH_REPORTING_KIB = 1024
_ROOT_PARTS = 3


class Series:
    def __init__(self, absent_at: float) -> None:
        self.absent_at = absent_at  # when it was last looked for in vain
        self.points: List[Point] = []
        self.facts: Dict[str, Any] = {}
        self.peak = 0

    def add(self, point: Point) -> None:
        points = self.points
        if len(points) > 1 and points[-2][1:] == points[-1][1:] == point[1:]:
            points.pop()
        points.append(point)
        self.peak = max(self.peak, point[1])
        if len(points) > _MOST_POINTS:
            top = max(range(len(points)), key=lambda n: points[n][1])
            inner = (n for n in range(1, len(points) - 1) if n != top)
            del points[min(inner, key=lambda n: points[n + 1][0] - points[n - 1][0])]


class Holdings:
    def __init__(self) -> None:
        self._series: Dict[Path, Series] = {}
        self.looked_at = 0.0
        self.total_kib = 0.0

    def add(self, time: float, census: Census) -> None:
        for path, weight in census.weights.items():
            if weight.bytes or weight.holds_more:
                self._add_weight(time, path, weight, census)
        for path, series in list(self._series.items()):
            if path not in census.weights:
                series.add((time, 0, 0, 0))
        if len(self._series) > _MOST_PATHS:
            heaviest = sorted(self._series.items(), key=lambda pair: -pair[1].peak)
            self._series = dict(heaviest[:_MOST_PATHS])
        tops = (weight for path, weight in census.weights.items() if len(path) == _ROOT_PARTS + 1)
        self.total_kib = sum(weight.bytes for weight in tops) / 1024
        self.looked_at = time

    def _add_weight(self, time: float, path: Path, weight: Weight, census: Census) -> None:
        series = self._series.setdefault(path, Series(self.looked_at))
        series.add((time, round(weight.bytes / 1024), round(weight.length), weight.fingerprint))
        owner = census.weights.get(path[:-1])
        aliases = [*series.facts.get("aliases", []), *census.aliases.get(path, [])]
        integers: Dict[str, int] = {}
        if weight.is_collection:
            for space in (path[:-1], ("global", path[1], "")):
                integers.update(list(census.integers.get(space, {}).items())[:_MOST_NAMES])
        series.facts = {
            "type": weight.type,
            "is_collection": weight.is_collection,
            "capacity": weight.capacity or series.facts.get("capacity"),  # a full list has none
            "holds_more": weight.holds_more,
            "classes": owner.classes if owner else [],
            "aliases": list(dict.fromkeys(aliases))[:_MOST_NAMES],
            "integers": integers,
        }

    def snapshot(self) -> List[Dict[str, Any]]:
        return [
            dict(series.facts, path=path, absent_at=series.absent_at, points=list(series.points))
            for path, series in list(self._series.items())
            if series.facts and (series.peak >= _WORTH_REPORTING_KIB or series.facts["holds_more"])
        ]
