"""The way to a statement: the calls, loops and guards around it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.cardinality import ENDLESS, UNKNOWN_PASSES, Cardinality, LoopKind
from tf_leak_lint._analysis.domain.conditions import Assumption, Condition
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit


class Site(NamedTuple):
    unit: Unit
    statement: ir.Statement
    node: ir.Node

    @property
    def text(self) -> str:
        return self.unit.text(self.node)


class Step:
    """Everything that happened within the step has a time from `start` to `end`."""

    parent: Step | None = None
    start = 0
    end = 0

    def holds(self, time: int) -> bool:
        return self.start <= time <= self.end


class CallStep(Step):
    """One run of a function of the project."""

    result: Value | None = None

    def __init__(
        self, site: Site, function: ir.Function, unit: Unit, receiver: Value | None
    ) -> None:
        self.site = site
        self.function = function
        self.unit = unit  # that defines the function
        self.receiver = receiver
        self.parameters: dict[str, Value] = {}


class Loop(Step):
    """Its body is evaluated once, and stands for all its passes."""

    iterable: Value | None = None
    outer_passes = 1.0  # of all the loops around it together
    limit = math.inf  # the most passes that its body, or its generator's consumer, lets it make

    def __init__(self, site: Site, cardinality: Cardinality, reason: str = "") -> None:
        self.site = site
        self.reason = reason  # why it repeats, when the code shows no loop
        self.count(cardinality)

    def count(self, cardinality: Cardinality) -> None:
        """Set the number of passes. It is set again if the body shows more than the header did."""
        self.cardinality = cardinality
        size, self.over, _ = cardinality
        if self.over in (LoopKind.STRUCTURE, LoopKind.ENTRY):
            size = 1  # each pass is about another part of one object
        self.known = size is not None
        guess = ENDLESS if self.over is LoopKind.ENDLESS else UNKNOWN_PASSES
        self.passes = guess if size is None else size

    @property
    def total_passes(self) -> float:
        return self.outer_passes * self.passes

    def cut_short(self, limit: float) -> None:
        self.limit = min(self.limit, limit)
        if limit < self.passes:
            self.count(self.cardinality._replace(size=limit))


class Entry(Loop):
    """Where evaluation starts: the top level, or a function with no caller in sight."""

    def __init__(self, site: Site, function: ir.Function | None = None) -> None:
        super().__init__(site, Cardinality(over=LoopKind.ENTRY))
        self.function = function


class Guard(Step):
    """A branch. One whose test was decided is taken whenever it is reached."""

    follows_exit = False  # it is the rest of a block, after `if test: break` or `return`

    def __init__(self, conditions: tuple[Condition, ...], decided: bool = False) -> None:
        self.conditions = conditions
        self.decided = decided


def outward(path: Step | None) -> Iterator[Step]:
    while path is not None:
        yield path
        path = path.parent


def loops_around(path: Step | None) -> list[Loop]:
    """The loops that repeat, innermost first."""
    return [step for step in outward(path) if isinstance(step, Loop) and step.passes > 1]


def calls_around(path: Step | None) -> list[CallStep]:
    return [step for step in outward(path) if isinstance(step, CallStep)]


def calls_since(path: Step | None, time: int) -> list[CallStep]:
    return [call for call in calls_around(path) if call.start >= time]


def branches_around(path: Step | None) -> list[Guard]:
    """Those whose test is not decided, innermost first."""
    return [step for step in outward(path) if isinstance(step, Guard) and not step.decided]


def conditions_on(path: Step | None, since: int | None = None) -> list[Condition]:
    """Of the guards on the path, or of those that were entered after `since`."""
    found: list[Condition] = []
    for step in outward(path):
        if since is not None and step.start <= since:
            break
        if isinstance(step, Guard):
            found += step.conditions
    return found


def can_both_run(first: Step | None, second: Step | None) -> bool:
    """Whether the two paths are free of assumptions that contradict each other."""
    assumed = [one for one in conditions_on(first) if isinstance(one, Assumption)]
    return not assumed or not any(
        isinstance(other, Assumption) and any(map(other.contradicts, assumed))
        for other in conditions_on(second)
    )


def repeats_since(path: Step | None, time: int) -> Cardinality:
    """How often the end of the path runs for each run of the code at `time`."""
    loops: list[Loop] = []
    for step in outward(path):
        if step.holds(time):
            break
        if isinstance(step, Loop) and step.over is not LoopKind.ENTRY:
            loops.append(step)
    size: float | None = 1
    for loop in loops:
        count = loop.cardinality.size
        size = None if size is None or count is None else size * count
    is_structure = bool(loops) and all(loop.over is LoopKind.STRUCTURE for loop in loops)
    return Cardinality(size, LoopKind.STRUCTURE if is_structure else LoopKind.UNKNOWN, tuple(loops))
