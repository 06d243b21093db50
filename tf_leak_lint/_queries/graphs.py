"""Groups the nodes that loops add to a graph into causes."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.paths import CallStep, Loop, outward
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import events as tf
from tf_leak_lint._libraries.tensorflow.values import is_symbolic
from tf_leak_lint._queries.graph_loops import GraphLoops
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition


class Growth(NamedTuple):
    event: Event
    repeats: Repetition


def graph_growth(program: Program) -> list[list[Growth]]:
    """Each run of graph-building statements, in order."""
    if program.shows_eager and not program.events(tf.MakesGraph, tf.RunsSession):
        return []
    loops, runs = GraphLoops(program), _Runs(program)
    for event in program.events(tf.AddsNode):
        # A symbolic call builds a model, which has its own rule.
        builds_model = isinstance(event, RunsForward) and is_symbolic([event.result])
        # Under one name, `get_variable` finds the variable again or raises.
        is_lookup = event.name == "tf.get_variable"
        if event.context.mode is not Mode.TRACED and not builds_model and not is_lookup:  # noqa: SIM102
            if (repeats := loops.growing(event)) is not None:
                runs.add(Growth(event, repeats))
    return runs.found


def first_of(run: list[Growth], *kinds: type[Event]) -> Growth | None:
    """Of the first of these kinds that the run has."""
    return next((one for kind in kinds for one in run if isinstance(one.event, kind)), None)


class _Runs:
    """What is established is never folded into what is not."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.found: list[list[Growth]] = []
        self._by_place: dict[object, list[Growth]] = {}
        self._by_result: dict[Value, list[Growth]] = {}

    def add(self, growth: Growth) -> None:
        event, repeats = growth
        block, *around = [(p, repeats.is_established) for p in _places(event, repeats.loops[-1])]
        run = self._by_place.get(block) or self._fed_by(growth) or self._continued(event, around)
        if run is None:
            self.found.append(run := [])
        for place in (block, *[place for place in around if isinstance(place[0], CallStep)]):
            self._by_place.setdefault(place, run)
        self._by_result[event.result] = run
        run.append(growth)

    def _fed_by(self, growth: Growth) -> list[Growth] | None:
        """The run that made one of its inputs in this loop, as a pipeline does for its iterator."""
        event, loop = growth.event, growth.repeats.loops[-1]

        def enters(value: Value) -> bool:
            is_in_graph = not isinstance(value, Array)  # what a session returned is mere data
            return is_in_graph and loop.holds(value.born) and value not in self._by_result

        inputs = self._program.ancestry([event.subject, *event.arguments.values()], enters)
        runs = [self._by_result[v] for v in inputs if v in self._by_result and loop.holds(v.born)]
        is_established = growth.repeats.is_established
        return next((run for run in runs if run[0].repeats.is_established >= is_established), None)

    def _continued(self, event: Event, places: list[tuple[object, bool]]) -> list[Growth] | None:
        """A run around it that no session call has ended: its statements may call helpers."""
        for place in places:
            run = self._by_place.get(place)
            if run and not self._program.between(run[-1].event.time, event.time, tf.RunsGraph):
                return run
        return None


def _places(event: Event, loop: Loop) -> list[object]:
    """The block of the event, then the blocks and constructors around it within the loop."""
    places: list[object] = [(event.site.unit, event.site.statement.block)]
    for step in outward(event.path):
        if step is loop:
            break
        if isinstance(step, (CallStep, Loop)):
            places.append((step.site.unit, step.site.statement.block))
        if isinstance(step, CallStep) and step.function.name == "__init__":
            places.append(step)
    return places
