"""What a function, or any other stretch of a run, reads, writes and calls."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.collections import Collection, Stream
from tf_leak_lint._analysis.domain.conditions import Differs, FirstPasses, Fixed, StillSet, Unset
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Cell, Change, Read, Write
from tf_leak_lint._analysis.domain.objects import Frame
from tf_leak_lint._analysis.domain.paths import CallStep, conditions_on
from tf_leak_lint._analysis.domain.values import Number
from tf_leak_lint._queries import variance
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment, Stretch, Timeline, during
from tf_leak_lint._source import ir

_START = attrgetter("start")


class Summary(NamedTuple):
    """Reads and writes are those of places that were there when the stretch began."""

    reads: list[Read]  # only in code that a loop or a tracer runs
    writes: list[Write]
    calls: list[CallStep]  # of the project's functions
    events: list[Event]  # of libraries


def summary(program: Timeline, stretch: Stretch) -> Summary:
    start, end = stretch.start, stretch.end
    calls = program.calls

    def is_older(cell: Cell) -> bool:
        return cell.born < start or (cell.born == start and isinstance(cell.holder, Frame))

    return Summary(
        [read for read in during(program.reads, start, end) if is_older(read.cell)],
        [write for write in during(program.writes, start, end) if is_older(write.cell)],
        calls[bisect_right(calls, start, key=_START) : bisect_right(calls, end, key=_START)],
        program.within(stretch, Event),
    )


def is_lazy_set_up(moment: Moment, since: int) -> bool:
    """Whether a test that was made after `since` lets it run only the first time."""
    lazy = (Unset, StillSet, Differs, FirstPasses)
    conditions = conditions_on(moment.path, since)
    return any(isinstance(one, lazy) or one is Fixed.ONCE for one in conditions)


def piles_up(program: Program, write: Write) -> bool:
    """Whether running it twice differs from running it once: a count, an append, a `next`."""
    holder = write.cell.holder
    if write.change in (Change.BIND, Change.REPLACE):
        sources = write.value.base.sources
        if isinstance(write.statement, ir.Update):  # `total += loss`, from a Python number
            return bool(sources) and isinstance(sources[0].base, Number)
        return isinstance(write.value.base, Number) and variance.accumulates(program, write)
    if write.change is Change.ADVANCE:
        return isinstance(holder, Stream)
    if write.change is not Change.INSERT or not isinstance(holder, Collection):
        return False
    return holder.initial.cardinality.over is not LoopKind.STRUCTURE  # a new list on each read


def traced_writes(program: Program) -> Iterator[Write]:
    """Changes that traced code makes to Python state which outlives the trace."""
    for write in program.writes:
        trace = write.context.trace
        if trace is not None and write.cell.born < trace.start and program.is_traced(write):
            yield write
