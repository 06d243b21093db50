"""Answers from the evaluator's clock: what happened within a loop, and what happened there once."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Protocol, TypeVar, cast

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Context, Event
from tf_leak_lint._analysis.domain.heap import CONTENTS, Cell, Change, Write
from tf_leak_lint._analysis.domain.paths import CallStep, Guard, Loop, Site, Step, loops_around
from tf_leak_lint._analysis.domain.record import Record
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._queries import caches
from tf_leak_lint._source import ir

E = TypeVar("E", bound=Event)
_TIME, _START = attrgetter("time"), attrgetter("start")


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Moment(Protocol):
    """An event, a read or a write."""

    @property
    def time(self) -> int: ...
    @property
    def site(self) -> Site: ...
    @property
    def path(self) -> Step | None: ...
    @property
    def context(self) -> Context: ...


M = TypeVar("M", bound=Moment)


def during(moments: Sequence[M], start: int, end: int) -> list[M]:
    """The moments must be in order of time."""
    first = bisect_left(moments, start, key=_TIME)
    return list(moments[first : bisect_right(moments, end, first, key=_TIME)])


class Timeline:
    """What ran in the prologue, only to set things up for an entry point, is left out."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.heap = record.heap
        self.writes = [write for write in record.writes if write.time >= record.start]
        self.reads = [read for read in record.reads if read.time >= record.start]
        # Taken now, since the record has other logs while a fix rehearses a layer.
        self._recorded_events, self._recorded_calls = record.events, record.calls
        self._events: dict[tuple[type[Event], ...], list[Event]] = {}
        self._by_node: dict[type[Event], dict[ir.Node, list[Event]]] = {}
        self._lazy = sorted(filter(caches.may_run_once, record.guards), key=_START)
        self._loops = sorted(record.loops, key=_START)
        self._once: dict[Loop, list[Guard]] = {}

    @cached_property
    def calls(self) -> list[CallStep]:
        """Of the project's functions, in order of time."""
        return sorted(self._recorded_calls, key=_START)

    def events(self, *kinds: type[E]) -> list[E]:
        if kinds not in self._events:
            found = [
                event
                for kind, events in self._recorded_events.items()
                if issubclass(kind, kinds)
                for event in events
                if event.time >= self.record.start
            ]
            self._events[kinds] = sorted(found, key=_TIME)
        return cast(list[E], self._events[kinds])

    def at_node(self, node: ir.Node, kind: type[E]) -> list[E]:
        """The events of one expression, on all the paths to it."""
        if kind not in self._by_node:
            by_node = self._by_node[kind] = {}
            for event in self.events(kind):
                by_node.setdefault(event.site.node, []).append(event)
        return cast(list[E], list(self._by_node[kind].get(node, ())))

    def between(self, start: int, end: int, *kinds: type[E]) -> list[E]:
        return during(self.events(*kinds), start, end)

    def within(self, stretch: Stretch, *kinds: type[E]) -> list[E]:
        return self.between(stretch.start, stretch.end, *kinds)

    def each_pass(self, loop: Loop, *kinds: type[E]) -> list[E]:
        """The events in the loop, without those of its one-time set-up."""
        return [event for event in self.within(loop, *kinds) if self.recurs(event.time, loop)]

    def recurs(self, time: int, loop: Loop) -> bool:
        """Whether what happened at `time` happens again in later passes of the loop."""
        if not loop.start <= time <= loop.end:
            return False
        return not any(guard.start <= time <= guard.end for guard in self.set_up_of(loop))

    def set_up_of(self, loop: Loop) -> list[Guard]:
        """The branches that are taken on one pass only."""
        if loop not in self._once:
            found = self._once[loop] = []  # a cache may itself be made by an earlier one
            first = bisect_left(self._lazy, loop.start, key=_START)
            for guard in self._lazy[first : bisect_right(self._lazy, loop.end, key=_START)]:
                if any(caches.settles(c, guard, loop, self.recurs) for c in guard.conditions):
                    found.append(guard)
        return self._once[loop]

    def loops_between(self, start: int, end: int) -> list[Loop]:
        first = bisect_left(self._loops, start, key=_START)
        return self._loops[first : bisect_right(self._loops, end, key=_START)]

    def loops_at(self, time: int) -> list[Loop]:
        """Those that repeat, innermost first."""
        index = bisect_right(self._loops, time, key=_START)
        around = loops_around(self._loops[index - 1]) if index else []
        return [loop for loop in around if loop.holds(time)]

    def rewrites(self, cell: Cell, loop: Loop) -> list[Write]:
        return [write for write in cell.writes if self.recurs(write.time, loop)]

    def changes(self, container: Value) -> list[Write]:
        cell = self.heap.find(container.base, CONTENTS)
        return [] if cell is None else cell.writes

    def insertions(self, container: Value) -> list[Write]:
        adding = (Change.INSERT, Change.REPLACE)
        return [write for write in self.changes(container) if write.change in adding]

    def ancestry(self, values: Iterable[Value], enters: Callable[[Value], bool]) -> Iterator[Value]:
        """Each value, and what those that `enters` accepts were made from or filled with."""
        pending = list(values)
        seen = set(pending)
        while pending:
            value = pending.pop()
            yield value
            if not enters(value):
                continue
            inserted = [w.value for w in self.insertions(value)] if value.base is value else ()
            typical = value.initial.typical if isinstance(value, Collection) else None
            for part in (*value.sources, *inserted, *([typical] if typical else ())):
                if part not in seen:
                    seen.add(part)
                    pending.append(part)
