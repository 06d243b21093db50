"""Estimates how often a statement runs, from the loops and guards on its path."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tf_leak_lint._analysis.domain.aliases import loads
from tf_leak_lint._analysis.domain.cardinality import UNKNOWN_PASSES, LoopKind
from tf_leak_lint._analysis.domain.conditions import (
    Exceeds,
    Exits,
    Fills,
    FirstPasses,
    Fixed,
    Periodic,
    Unset,
)
from tf_leak_lint._analysis.domain.heap import Change, Write
from tf_leak_lint._analysis.domain.paths import Guard, Loop, Step, outward
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._queries.variance import varies
from tf_leak_lint._source import ir

_RARE = 10  # a branch that is taken less often than this is a small share of the time...
_RARE_TRAINING = 100  # ...unless it is the one that trains
_SELDOM = 0.0  # a period that is not known


class Repetition(NamedTuple):
    passes: float
    counts: dict[Loop, float]  # of the loops that repeat it, innermost first
    missing_link: Link | None = None  # the first that the source does not show

    @property
    def is_established(self) -> bool:
        return self.missing_link is None

    @property
    def loops(self) -> tuple[Loop, ...]:
        return tuple(self.counts)

    @property
    def known(self) -> bool:
        return all(loop.known for loop in self.counts)

    @property
    def unit(self) -> str:
        """What it happens once in."""
        return "call" if self.counts and self.loops[-1].over is LoopKind.ENTRY else "pass"

    @property
    def is_certain(self) -> bool:
        """Whether the code shows it repeat. With no loop in sight it is only made to."""
        return self.is_established and self.unit != "call"

    def doubted(self, link: Link, is_missing: bool = True) -> Repetition:
        """The same with low confidence, if the source does not show this link of the claim."""
        return self._replace(missing_link=link) if is_missing and self.is_established else self


ONCE = Repetition(1, {})


def repetition(
    timeline: Timeline,
    path: Step | None,
    counts: Callable[[Loop], bool],
    *,
    for_time: bool,
    per_call: bool = False,
) -> Repetition:
    """A leak matters at any rate that goes on. With `for_time`, a rare branch excuses it.

    With `per_call`, a function that has no caller in sight counts as a loop.
    """
    passes, period = 1.0, 1.0
    counted: dict[Loop, float] = {}
    guards: list[Guard] = []
    for step in outward(path):
        if isinstance(step, Guard) and step.conditions:
            guards.append(step)
        elif isinstance(step, Loop) and (
            step.passes > 1 or (per_call and step.over is LoopKind.ENTRY)
        ):
            count = _passes_under(timeline, step, guards, for_time)
            periodic = [guard for guard in guards if _period(guard) != 1]
            if for_time and any(_is_rare(timeline, guard) for guard in periodic):
                break
            guards = [guard for guard in guards if guard not in periodic]
            if count > 1 and counts(step):
                counted[step] = count
                passes *= count
                for guard in periodic:
                    period *= _period(guard) or _RARE
    is_known = all(loop.known for loop in counted)
    return Repetition(passes / period if for_time or is_known else passes, counted)


def _passes_under(timeline: Timeline, loop: Loop, guards: list[Guard], for_time: bool) -> float:
    passes = UNKNOWN_PASSES if loop.over is LoopKind.ENTRY else loop.passes
    for guard in guards:
        if guard in timeline.set_up_of(loop) and not (
            for_time and _fills_up(timeline, guard, loop)
        ):
            return 1
        for condition in guard.conditions:
            if isinstance(condition, Exits) and loop in condition.loops:
                return 1
            is_first = isinstance(condition, FirstPasses) and _period(guard) == 1
            if is_first and isinstance(condition, FirstPasses):  # noqa: SIM102
                if varies(timeline, condition.counter, loop):
                    passes = min(passes, condition.limit)
    return passes


def _fills_up(timeline: Timeline, guard: Guard, loop: Loop) -> bool:
    """A table of results, as in a tree search, misses for as long as new keys come."""
    return any(
        isinstance(one, Unset) and one.key is not None and varies(timeline, one.key, loop)
        for one in guard.conditions
    )


def _period(guard: Guard) -> float:
    """The branch is taken on one pass in so many."""
    for condition in guard.conditions:
        if isinstance(condition, Periodic):
            return condition.period or _SELDOM
        if isinstance(condition, FirstPasses) and condition.limit == 1:
            writes = [write for load in loads(condition.counter) for write in load.cell.writes]
            if any(guard.holds(write.time) for write in writes):
                return condition.equals or _SELDOM  # `if count == 64: count = 0`
        if isinstance(condition, Fills):
            writes = [write for cell in condition.cells for write in cell.writes]
            if any(guard.holds(write.time) and _empties(write) for write in writes):
                return condition.size or _SELDOM
        if isinstance(condition, Exceeds):
            writes = [write for cell in condition.cells for write in cell.writes]
            for raised in [write.value.base for write in writes if guard.holds(write.time)]:
                step = raised.sources[1].estimate if raised.operator == "Add" else None
                return _SELDOM if step is None else max(step, 1)  # `next_report += 1000`
    is_failure = Fixed.ON_ERROR in guard.conditions
    return _SELDOM if is_failure else 1


def _empties(write: Write) -> bool:
    """`batch.clear()` or `batch = []`, unlike the `pop` or the slice of a sliding window."""
    return any(
        (isinstance(node, ir.Attribute) and node.name == "clear")
        or (isinstance(node, ir.Display) and not node.items and write.change is Change.BIND)
        for node in syntax.walk(write.statement)
    )


def _is_rare(timeline: Timeline, guard: Guard) -> bool:
    period = _period(guard)
    if timeline.within(guard, Trains):
        return period >= _RARE_TRAINING
    return period == _SELDOM or period >= _RARE
