"""The clock, the current path and mode, and all that has happened so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter, itemgetter
from typing import TypeVar

from tf_leak_lint._analysis.domain.aliases import places_of
from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.conditions import Assumption, Predicate
from tf_leak_lint._analysis.domain.events import Context, Event, Mode
from tf_leak_lint._analysis.domain.heap import ERA, NEVER, Cell, Change, Heap, Read, Write
from tf_leak_lint._analysis.domain.journal import Journal, Mark
from tf_leak_lint._analysis.domain.objects import Frame
from tf_leak_lint._analysis.domain.paths import CallStep, Entry, Guard, Loop, Site, Step
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

E = TypeVar("E", bound=Event)
T = TypeVar("T")


class Record:
    def __init__(self, unit: Unit, era: int, heap: Heap) -> None:
        self.unit = unit
        self.heap = heap
        # The first half of the era is for what turns out, later, to have run before all else.
        self._prologue = era * ERA + 1
        self.start = self.now = era * ERA + ERA // 2
        self._still_open = (era + 1) * ERA - 1

        self.frame = Frame(unit, None, self._prologue)
        self.statement = ir.Statement(0, 0)
        self.path: Step | None = None
        self.loop: Loop | None = None  # the innermost, which may be the entry
        self.context = Context()
        self._assumed: dict[Value, list[Assumption]] = defaultdict(list)
        self._tested_through: dict[Value, set[Cell]] = defaultdict(set)

        self.events: dict[type[Event], list[Event]] = defaultdict(list)
        self.loops: list[Loop] = []
        self.guards: list[Guard] = []  # those with conditions
        self.writes: list[Write] = []
        self.reads: list[Read] = []  # only in code that `is_repeated`
        self.calls: list[CallStep] = []
        self.results: list[tuple[int, ir.Node, Value]] = []  # of each expression, with its time

    @property
    def in_prologue(self) -> bool:
        return self.now < self.start

    @property
    def is_repeated(self) -> bool:
        """Whether the code is in a loop or a trace."""
        loop = self.loop
        if loop is not None and (type(loop) is not Entry or loop.passes > 1):
            return True
        return self.context.mode is Mode.TRACED

    def release(self) -> None:
        """Break the cycles among all that it holds, which only the slow collector could free."""
        self.heap.release()
        for item in chain(self.loops, self.calls, *self.events.values()):
            vars(item).clear()
        vars(self).clear()

    def site(self, node: ir.Node) -> Site:
        return Site(self.frame.unit, self.statement, node)

    def record(
        self,
        kind: type[E],
        node: ir.Node,
        subject: Value,
        arguments: Arguments = NO_ARGUMENTS,
        name: str = "",
    ) -> E:
        self.now += 1
        event = kind(self.site(node), self.path, self.now, self.context, subject, arguments, name)
        self.events[kind].append(event)
        return event

    def write(self, cell: Cell, value: Value) -> None:
        self.heap.set(cell, value)
        cell.assigned_at = self.now
        self.log_change(cell, value, Change.BIND)

    def mark(self) -> Mark:
        """The current state of the heap, for `Journal.values_at`."""
        self.now += 1
        return Mark(len(self.heap.journal), self.now)

    def forget(self, mark: Mark) -> None:
        """Undo what has run since the mark, and drop it from the logs. A prologue stays."""
        for cell, values in self.heap.journal.values_at([mark], and_now=False).items():
            self.heap.set(cell, values[0])

        def drop(log: list[T], time_of: Callable[[T], int]) -> list[T]:
            kept: list[T] = []
            dropped: list[T] = []
            while log and not earliest <= time_of(log[-1]) < mark.time:
                is_dropped = mark.time <= time_of(log[-1]) <= self.now
                (dropped if is_dropped else kept).append(log.pop())
            log += reversed(kept)
            return dropped

        earliest = NEVER if self.in_prologue else self.start
        for kind, events in self.events.items():
            if not kind.outlasts_import:
                drop(events, attrgetter("time"))
        for write in drop(self.writes, attrgetter("time")):
            write.cell.writes.remove(write)
        drop(self.reads, attrgetter("time"))
        drop(self.results, itemgetter(0))
        drop(self.frame.yielded, attrgetter("time"))
        drop(self.loops, attrgetter("start"))
        drop(self.guards, attrgetter("start"))
        drop(self.calls, attrgetter("start"))

    def log_change(
        self, cell: Cell, value: Value, change: Change, key: Value | None = None
    ) -> None:
        unit = self.frame.unit
        write = Write(
            self.now, cell, value, change, key, self.path, self.context, unit, self.statement
        )
        cell.writes.append(write)
        self.writes.append(write)

    def log_read(self, cell: Cell, value: Value, node: ir.Node, key: Value | None = None) -> None:
        unit = self.frame.unit
        self.reads.append(
            Read(self.now, cell, value, key, self.path, self.context, unit, self.statement, node)
        )

    def enter(self, step: Step) -> None:
        self.now += 1
        step.parent, step.start, step.end = self.path, self.now, self._still_open
        self.path = step
        if isinstance(step, Guard):
            if step.conditions:
                self.guards.append(step)
            for condition in step.conditions:
                if isinstance(condition, Assumption):
                    self._assumed[condition.subject].append(condition)
        elif isinstance(step, Loop):
            step.outer_passes = self.loop.total_passes if self.loop else 1.0
            self.loop = step
            self.loops.append(step)
        elif isinstance(step, CallStep):
            self.calls.append(step)

    def leave_to(self, path: Step | None, loop: Loop | None) -> None:
        """Close every step that was entered since the path and loop were these."""
        step = self.path
        while step is not path and step is not None:
            if isinstance(step, Guard):
                for condition in step.conditions:
                    if isinstance(condition, Assumption):
                        self._assumed[condition.subject].pop()
            step.end, step = self.now, step.parent
        self.now += 1
        self.path, self.loop = path, loop

    @contextmanager
    def within(self, step: Step | None, context: Context | None = None) -> Iterator[None]:
        path, loop, outer = self.path, self.loop, self.context
        if step is not None:
            self.enter(step)
        self.context = context or outer
        yield
        self.context = outer
        self.leave_to(path, loop)

    @contextmanager
    def in_frame(self, frame: Frame, statement: ir.Statement | None = None) -> Iterator[None]:
        outer = self.frame, self.statement
        self.frame, self.statement = frame, statement or self.statement
        yield
        self.frame, self.statement = outer

    @contextmanager
    def prologue(self) -> Iterator[None]:
        """Run code now that really ran before all else. What it sets is never rolled back."""
        now, outer = self.now, (self.path, self.loop, self.context, self._assumed)
        is_nested = self.in_prologue
        checkpoint = self.heap.checkpoint(None)
        journal, self.heap.journal = self.heap.journal, Journal()
        self.now = now if is_nested else self._prologue
        self.path, self.loop, self.context = None, None, Context(Mode.OPAQUE)
        self._assumed = defaultdict(list)
        yield
        if not is_nested:
            self._prologue, self.now = self.now + 1, now
        self.path, self.loop, self.context, self._assumed = outer
        self.heap.roll_back(checkpoint)
        self.heap.journal = journal

    def open_scope(self, event: Event) -> None:
        """Add a scope to the context, until the `with` statement or `within` around this ends."""
        self.context = self.context._replace(scopes=(*self.context.scopes, event))

    def note_tested(self, subject: Value, seen: Value) -> None:
        """An assumption about the subject holds of `seen` only while its places are not rebound."""
        self._tested_through[subject].update(places_of(seen))

    def decide(self, assumption: Assumption) -> bool | None:
        """Whether the tests on the current path prove or refute it; None if they do neither."""
        for known in self._assumed.get(assumption.subject, ()):
            is_denied = known.contradicts(assumption)
            if is_denied or known.contradicts(assumption.negated()):
                for cell in self._tested_through.get(assumption.subject, ()):
                    cell.relied_on_at = self.now
                return not is_denied
        return None

    def excludes(self, union: Value, option: Value) -> bool:
        """Whether a test on the current path has ruled out this alternative."""
        if not self._assumed.get(union):
            return False
        return (
            self.decide(Assumption(union, Predicate.OPTION, frozenset([option.base]), True))
            is False
        )
