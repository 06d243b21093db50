"""Estimates how many distinct Python values, or shapes, an argument takes over some loops."""

from __future__ import annotations

import math

from tf_leak_lint._analysis.domain.aliases import Alias, Loaded, LoopItem, Picked, aliases
from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.collections import MAX_NESTING, Collection, Series
from tf_leak_lint._analysis.domain.conditions import Assumption, Predicate
from tf_leak_lint._analysis.domain.heap import Change, Write
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Loop, conditions_on, loops_around
from tf_leak_lint._analysis.domain.values import Boolean, Data, Number, String, Union, Value
from tf_leak_lint._queries import variance
from tf_leak_lint._queries.repetition import repetition
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._source import ir

_PYTHON = (Number, String)
_MAX_MEMBERS = 32
_COUNTLESS = 1e9


class Distinct:
    """1 stands for "one, or not established". The loops come innermost first."""

    def __init__(self, timeline: Timeline, loops: tuple[Loop, ...]) -> None:
        self._timeline = timeline
        self._loops = loops
        self._values: dict[Value, float] = {}
        self._shapes: dict[Value, float] = {}

    def python_values(self, value: Value, depth: int = MAX_NESTING) -> float:
        """Of the Python numbers and strings in the argument, each of which is a trace's key."""
        owner = class_of(value)
        if owner is not None and "typing.NamedTuple" in owner.library_bases and depth:
            fields = filter(None, [self._timeline.heap.value(value.base, f) for f in owner.fields])
            return max((self.python_values(field, depth - 1) for field in fields), default=1)
        if isinstance(value.base, Collection) and depth:
            members = self._members(value.base)
            count = max((self.python_values(member, depth - 1) for member in members), default=1)
            if members and all(
                isinstance(member.base, _PYTHON) and member.base.constant is None
                for member in members
            ):  # `for words in sentences`
                items = [alias for alias in aliases(value) if isinstance(alias, LoopItem)]
                count = max([count, *[i.loop.passes for i in items if i.loop in self._loops]])
            return count
        if not isinstance(value.base, _PYTHON):
            return 1
        return min(self._count(value), self._passes_that_change(value))

    def _members(self, collection: Collection) -> list[Value]:
        return self._timeline.heap.contents(collection).members()[:_MAX_MEMBERS]

    def _passes_that_change(self, value: Value) -> float:
        changing = [loop for loop in self._loops if variance.varies(self._timeline, value, loop)]
        return math.prod(loop.passes for loop in changing)

    def _count(self, value: Value) -> float:
        if value not in self._values:
            self._values[value] = 1  # a cycle adds nothing
            self._values[value] = min(self._count_anew(value), _COUNTLESS)
        return self._values[value]

    def _count_anew(self, value: Value) -> float:
        is_old = not self._loops[-1].holds(value.born)
        if is_old or isinstance(value.base, Boolean) or variance.is_fixed(value):
            return 1
        if value.operator == "len":
            return self.lengths(value.sources[0])
        if not isinstance(value.base, _PYTHON) or value.fresh:
            count = self._passes_that_change(value)
        else:
            count = math.prod([self._count(source) for source in value.sources])
            if isinstance(value, LoopItem) and value.loop in self._loops:
                count *= value.loop.passes
            if isinstance(value, Loaded):
                count = max([count, *self._carried_values(value)])
        if value.operator == "FloorDivide":
            count /= value.sources[-1].estimate or math.inf
        limit = value.distinct if isinstance(value, Number) else None
        limit = value.among if isinstance(value, Picked) else limit
        return max(count if limit is None else min(count, limit), 1)

    def _carried_values(self, load: Loaded) -> list[float]:
        outermost = self._loops[-1]
        writes = variance.rebindings(self._timeline, load, outermost)
        if any(not isinstance(write.value.base, _PYTHON) for write in writes):
            return []
        return [
            self._running_values(write, load)
            if variance.accumulates(self._timeline, write, outermost)
            else self._count(write.value)
            for write in writes
        ]

    def _running_values(self, write: Write, started: Value) -> float:
        limit = write.value.distinct if isinstance(write.value, Number) else None
        return self._updates(write, started) if limit is None else limit or 1

    def _updates(self, write: Write, started: Value) -> float:
        """How often a running value is updated before it is started afresh.

        One that is built up in a loop of its own, and only then used, always ends the same.
        """
        running = [loop for loop in self._loops if not loop.holds(started.base.born)]

        def counts(loop: Loop) -> bool:
            return bool(running) and running[-1].holds(loop.start)

        return repetition(self._timeline, write.path, counts, for_time=True).passes

    def shapes(self, value: Value) -> float:
        if value not in self._shapes:
            self._shapes[value] = 1
            self._shapes[value] = self._shapes_anew(value)
        return self._shapes[value]

    def _shapes_anew(self, value: Value) -> float:
        if isinstance(value.base, _PYTHON):
            return 1
        if isinstance(value, Alias):
            return self._shapes_of_alias(value)
        if value.layout.ragged and isinstance(value, Data) and value.types:
            return self._passes_that_change(value)
        if isinstance(value, Union):
            return max(map(self.shapes, value.sources))
        counts = [
            self.python_values(part) if isinstance(part.base, Number) else self.shapes(part)
            for part in value.layout.extent
        ]
        if isinstance(value, Collection):
            counts += [self.lengths(value), *map(self.shapes, self._members(value))]
        return max(counts, default=1)

    def _shapes_of_alias(self, value: Alias) -> float:
        if not isinstance(value, Loaded):
            return self.shapes(value.sources[0])
        rebound = variance.rebindings(self._timeline, value, self._loops[-1])
        writes = [write for write in rebound if write.value.base is not value.base]
        growing = [write for write in writes if self._grows(write, value)]
        if not writes:
            return self.shapes(value.sources[0])
        if len(growing) < len(writes) or any(map(self._may_be_skipped, growing)):
            return 1  # it is trimmed or replaced, or may be extended only once
        return max(self._updates(write, value) for write in growing)

    def _may_be_skipped(self, write: Write) -> bool:
        """Whether a switch that is not known decides if it runs, as in a cache out of sight."""
        conditions = conditions_on(write.path, self._loops[-1].start)
        return any(
            isinstance(one, Assumption) and one.predicate is Predicate.TRUTH and one.holds
            for one in conditions
        )

    def _grows(self, write: Write, load: Loaded) -> bool:
        """Whether the new value is the old one with more joined on."""
        pending, seen = [(write.value, False)], set()
        while pending:
            part, joined = pending.pop()
            if isinstance(part, Loaded) and part.cell is load.cell and joined:
                return True
            if (part, joined) not in seen and self._loops[-1].holds(part.born):
                seen.add((part, joined))
                parts = part.sources[:1] if isinstance(part, Alias) else part.layout.extent
                pending += [(inner, joined or part.layout.joined) for inner in parts]
        return False

    def lengths(self, value: Value) -> float:
        """Of a list that the loops fill."""
        series, changes = value.base, self._timeline.changes(value)
        if not isinstance(series, Series) or series.is_bounded:
            return 1
        if any(write.change is Change.REMOVE for write in changes):
            return 1
        counts = [1.0]
        for write in [write for write in changes if write.change is Change.INSERT]:
            filling = [loop for loop in loops_around(write.path) if not loop.holds(series.born)]
            if any(loop in self._loops for loop in filling):
                counts.append(self._updates(write, series))
            elif any(map(_ends_by_chance, filling)):  # an episode's worth
                counts.append(math.prod(x.passes for x in self._loops if x.holds(series.born)))
        return max(counts)


def _ends_by_chance(loop: Loop) -> bool:
    test = loop.site.node.subject if isinstance(loop.site.node, ir.Loop) else None
    is_while = loop.over is LoopKind.CONDITION
    return is_while and isinstance(test, ir.Test) and test.operator == "Not"
