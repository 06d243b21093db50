"""One run of some statements, with all that it evaluated, read, wrote and called."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Read, Write
from tf_leak_lint._analysis.domain.paths import CallStep, Loop, Site, Step
from tf_leak_lint._fixes.conditions.evaluated import Result, Results
from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._queries import effects, syntax
from tf_leak_lint._queries.syntax import Place
from tf_leak_lint._queries.timeline import Moment, Timeline
from tf_leak_lint._source import ir

T = TypeVar("T")


class Log(NamedTuple):
    """A record of the evaluator, indexed."""

    timeline: Timeline
    results: Results
    places: dict[ir.Function, dict[ir.Node, Place]]  # of the functions that runs have called


class Run:
    """What layers do within is left out: that is judged for each layer, by a rehearsal."""

    def __init__(
        self,
        log: Log,
        own: dict[ir.Node, Place],
        positions: range,
        path: Step | None,
        left_out: Collection[ir.Node] = (),
    ) -> None:
        self.timeline, self.results, _ = self.log = log
        self.own = own
        self.path = path  # at its start
        self._positions = positions
        self._left_out = left_out
        self._smaller: dict[frozenset[ir.Node], Run] = {}
        self._answers: dict[object, object] = {}
        self.start = self.results.at(positions[0]).time
        last = min(positions[-1] + 1, len(self.results) - 1)
        self.end = max(self.results.at(position).time for position in (positions[-1], last))
        summary = effects.summary(self.timeline, self)
        self._outermost = _outermost(summary.calls)
        self._starts = [call.start for call in self._outermost]
        self._pass_starts: list[int] = []  # of the layers that it calls
        self._pass_ends: list[int] = []
        for event in summary.events:
            if isinstance(event, RunsForward) and not self._is_in_layer(event.time):
                self._pass_starts.append(event.time)
                self._pass_ends.append(event.end)
        self.calls = [call for call in summary.calls if self._holds(call.start, call.site)]
        self.events: list[Event] = [e for e in summary.events if self.holds(e)]
        self.reads: list[Read] = [read for read in summary.reads if self.holds(read)]
        self.writes: list[Write] = [write for write in summary.writes if self.holds(write)]

    def without(self, nodes: Iterable[ir.Node]) -> Run:
        """A planner tries the same statements in many ways, so each is worked out once."""
        key = frozenset(nodes)
        if key and key not in self._smaller:
            left_out = {*self._left_out, *(inner for node in key for inner in syntax.walk(node))}
            self._smaller[key] = Run(self.log, self.own, self._positions, self.path, left_out)
        return self._smaller[key] if key else self

    def ask(self, question: Callable[[Run], Iterable[T]]) -> list[T]:
        """The answer is kept, for the next attempt."""
        if question not in self._answers:
            self._answers[question] = list(question(self))
        return self._answers[question]  # type: ignore[return-value]

    def __len__(self) -> int:
        """A measure of the work that judging it takes."""
        return len(self._positions)

    def leaves_out(self, node: ir.Node) -> bool:
        return node in self._left_out

    @property
    def first_site(self) -> Site:
        return next(iter(self.own.values())).site

    def spans(self, moment: Moment) -> bool:
        """Like `holds`, but with what its layers do."""
        node = self.own_site(moment.time, moment.site).node
        is_own = node in self.own and node not in self._left_out
        return self.start <= moment.time <= self.end and is_own

    def holds(self, moment: Moment) -> bool:
        return self.start <= moment.time <= self.end and self._holds(moment.time, moment.site)

    def _holds(self, time: int, site: Site) -> bool:
        node = self.own_site(time, site).node
        return node in self.own and node not in self._left_out and not self._is_in_layer(time)

    def _is_in_layer(self, time: int) -> bool:
        index = bisect_left(self._pass_starts, time)
        return index > 0 and time < self._pass_ends[index - 1]

    def own_site(self, time: int, site: Site) -> Site:
        """The call that leads to the site, unless the site is in the run's own statements."""
        index = bisect_right(self._starts, time)
        is_within = index > 0 and self._outermost[index - 1].holds(time)
        return self._outermost[index - 1].site if is_within else site

    @cached_property
    def places(self) -> dict[ir.Node, Place]:
        """Of its own statements, and of the functions that they call."""
        found: dict[ir.Node, Place] = {}
        for function, unit in {call.function: call.unit for call in self.calls}.items():
            if function not in self.log.places:
                self.log.places[function] = syntax.places(unit, function.body)
            found |= self.log.places[function]
        return found | self.own

    @cached_property
    def evaluated(self) -> list[Result]:
        return [
            result
            for result in map(self.results.at, self._positions)
            if result.node in self.places
            and self.start <= result.time <= self.end
            and self._holds(result.time, self.places[result.node].site)
        ]

    @cached_property
    def own_results(self) -> dict[ir.Node, Result]:
        return {result.node: result for result in self.evaluated if result.node in self.own}

    def loops(self) -> Iterator[Loop]:
        for loop in self.timeline.loops_between(self.start + 1, self.end):
            if self._holds(loop.start, loop.site):
                yield loop

    def event_of(self, result: Result, *kinds: type[Event]) -> Event | None:
        """What the expression itself did."""
        events = self._events_by_node.get(result.node, ())
        return next(
            (e for e in reversed(events) if e.time <= result.time and isinstance(e, kinds)), None
        )

    @cached_property
    def _events_by_node(self) -> dict[ir.Node, list[Event]]:
        found: dict[ir.Node, list[Event]] = {}
        for event in self.events:
            found.setdefault(event.site.node, []).append(event)
        return found


def _outermost(calls: Sequence[CallStep]) -> list[CallStep]:
    found: list[CallStep] = []
    for call in calls:
        if not found or call.start > found[-1].end:
            found.append(call)
    return found


def positions_of(results: Results, own: Iterable[ir.Node], scopes: Sequence[Step]) -> list[range]:
    """For each of the scopes, the stretch of results that these nodes have within it."""
    evaluated = sorted(result for node in own for result in results.of(node))
    found = []
    for scope in scopes:
        within = [result.position for result in evaluated if scope.holds(result.time)]
        found.append(range(within[0], within[-1] + 1) if within else range(0))
    return found
