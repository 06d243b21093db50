"""Runs, on the side, the project's code that Keras calls when a layer, loss or optimizer is used.

The evaluator follows little of it, since that is seldom needed to find a fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.events import Context, Event, Mode
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    Class,
    Object,
    class_of,
    definition_of,
)
from tf_leak_lint._analysis.domain.paths import Entry, Site
from tf_leak_lint._analysis.domain.values import Boolean, Data, Value
from tf_leak_lint._analysis.interpreter import attributes, budget, callbacks
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._fixes.conditions.captures import Capture, captures
from tf_leak_lint._fixes.conditions.dtypes import Dtypes
from tf_leak_lint._fixes.conditions.graph_code import GraphCode
from tf_leak_lint._fixes.conditions.operands import is_tensors
from tf_leak_lint._fixes.conditions.results import Results
from tf_leak_lint._fixes.conditions.runs import Log, Obstacle, Run
from tf_leak_lint._fixes.conditions.side_effects import side_effects
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS
from tf_leak_lint._libraries.keras import parts
from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.keras.layers import FORWARD
from tf_leak_lint._libraries.keras.values import Layer, Optimizer
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.syntax import Place
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._source import ir

_CALLED_BY_KERAS = (FORWARD, "update_state", "result", "update_step")
_LOADED_LAYERS = "has layers of the project whose settings are not known"
_LOGS = ("loops", "guards", "writes", "reads", "calls", "results")


class Findings(NamedTuple):
    obstacles: list[Obstacle]
    shape_reads: list[Obstacle]
    captures: list[Capture]

    def add(self, other: Findings, own: Site) -> None:
        self.obstacles.extend(each._replace(own=own) for each in other.obstacles[:3])
        self.shape_reads.extend(each._replace(own=own) for each in other.shape_reads[:1])
        once = {each.what: each for each in reversed(other.captures)}
        self.captures.extend(each._replace(own=own) for each in reversed(once.values()))


class Rehearsals:
    def __init__(self, machine: Machine) -> None:
        self._m = machine
        self._known: dict[Value, Findings] = {}

    def behind(self, run: Run, *, is_in_layer: bool = False) -> Findings:
        """No part of a layer can be left out, so its first obstacle settles the matter."""
        found = Findings([], [], [])
        for event in run.events:
            if is_in_layer and found.obstacles:
                break
            if isinstance(event.subject.base, KERAS_OBJECTS):
                found.add(self._of(event.subject.base, event), run.own_site(event.time, event.site))
        return found

    def _of(self, used: Value, at: Event, *, is_part: bool = False) -> Findings:
        if used not in self._known:
            found = self._known[used] = Findings([], [], [])
            given = at.arguments if isinstance(at, RunsForward) and not is_part else None
            for method in (methods := self._methods(used, at.site.node)):
                found.add(self._rehearse(method, used, given, at.site), at.site)
            if self._is_loaded_with_own_layers(used):
                found.obstacles.append(Obstacle(at.site, _LOADED_LAYERS, at.site))
            for part in () if methods else self._parts(used):
                if not found.obstacles:
                    found.add(self._of(part, at, is_part=True), at.site)
        return self._known[used]

    def _is_loaded_with_own_layers(self, used: Value) -> bool:
        given = used.settings.values() if isinstance(used, Layer) else ()
        classes = [each.base for each in callbacks.flattened(self._m, given)]
        return any(isinstance(each, Class) and each.defines(FORWARD) for each in classes)

    def _methods(self, used: Value, node: ir.Node) -> list[Value]:
        owner = class_of(used)
        if owner is None:
            return [used] if definition_of(used) else []
        names = _CALLED_BY_KERAS if isinstance(used, KERAS_OBJECTS) else ("__call__",)
        with self._aside(Site(self._m.unit, self._m.statement, node)):
            found = [attributes.find_method(self._m, used, name, node) for name in names]
        return list(filter(None, found))

    def _parts(self, used: Value) -> list[Value]:
        """A model's layers, and the functions, schedules and constraints that it was given."""
        m = self._m
        given = list(used.sources) if isinstance(used, Optimizer) else []
        if isinstance(used, Layer):
            named = used.settings.keywords
            given = [*used.settings.positional, *[named[k] for k in named if "initial" not in k]]
            given += parts.layers_of(m.heap, used)
        bases = [value.base for value in callbacks.flattened(m, given)]
        return [base for base in bases if isinstance(base, Object) or definition_of(base)]

    def _rehearse(self, method: Value, used: Value, given: Arguments | None, at: Site) -> Findings:
        m, marker = self._m, ir.Node(at.node.start, at.node.end)
        site = at._replace(node=marker)
        with self._aside(site):
            if (build := attributes.find_method(m, used, "build", marker)) is not None:
                m.call(build, UNSEEN_ARGUMENTS, marker)
            arguments = self._arguments(method, given)
            m.now += 1
            first = len(m.results)
            m.results.append((m.now, marker, used))
            result = m.call(method, arguments, marker)
            m.results.append((m.now, marker, used))
            log = Log(Timeline(m), Results(m, m.results), {})
            run = Run(log, {marker: Place(site, None, False)}, range(first, len(m.results)), None)
            code = GraphCode(run, {}, Dtypes(log.results, None))
            found = Findings([*side_effects(run), *code.obstacles], code.shape_reads, [])
            if isinstance(used, Layer) and not is_tensors(log.timeline, result, or_none=True):
                found.obstacles.append(Obstacle(at, "may give something other than tensors", at))
            if not found.obstacles:
                found.captures.extend(captures(run))
                found.add(self.behind(run, is_in_layer=True), at)
        return found

    def _arguments(self, method: Value, given: Arguments | None) -> Arguments:
        m = self._m

        def traced(value: Value) -> Value:
            if isinstance(value.base, Boolean):
                return m.unknown()  # one rehearsal stands for training and inference
            return Tensor(m.now, ()) if isinstance(value.base, Data) and value.base.types else value

        if given is not None:
            first = [
                Tensor(m.now, ()) if isinstance(v.base, Data) else v for v in given.positional[:1]
            ]
            keywords = {name: traced(value) for name, value in given.keywords.items()}
            return Arguments([*first, *map(traced, given.positional[1:])], keywords, is_open=True)
        function = definition_of(method)
        wanted = function.definition.positional if function else []
        wanted = wanted[1:] if isinstance(method.base, BoundMethod) else wanted
        count = sum(each.default is None and each.name != "training" for each in wanted)
        return Arguments([Tensor(m.now, ()) for _ in range(count)], is_open=True)

    @contextmanager
    def _aside(self, site: Site) -> Iterator[None]:
        """Nothing that happens within is kept, in the heap or in the record."""
        m = self._m
        logs, events = {name: getattr(m, name) for name in _LOGS}, m.events
        for name in _LOGS:
            setattr(m, name, [])
        m.events = defaultdict(list)
        m.now += 1
        outer = m.heap.checkpoint(m.now)
        with m.from_entry(Entry(site), budget.FOR_A_FUNCTION), m.within(None, Context(Mode.TRACED)):
            yield
        m.heap.roll_back(outer)
        for write in reversed(m.writes):
            write.cell.writes.pop()
        for name, log in logs.items():
            setattr(m, name, log)
        m.events = events
