"""Runs, on the side, the project's code that Keras calls when a layer, loss or optimizer is used.

The evaluator follows little of it, since that is seldom needed to find a fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.events import Context, Event, Mode
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    Object,
    class_of,
    definition_of,
)
from tf_leak_lint._analysis.domain.paths import Entry, Site
from tf_leak_lint._analysis.domain.values import Boolean, Data, Value
from tf_leak_lint._analysis.interpreter import attributes, budget, callbacks
from tf_leak_lint._fixes.conditions import models
from tf_leak_lint._fixes.conditions.captures import Capture, captures
from tf_leak_lint._fixes.conditions.dtypes import Dtypes
from tf_leak_lint._fixes.conditions.evaluated import Results
from tf_leak_lint._fixes.conditions.graph_code import GraphCode
from tf_leak_lint._fixes.conditions.mutations import SET_UP
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, unknown
from tf_leak_lint._fixes.conditions.operands import is_tensors, leaves
from tf_leak_lint._fixes.conditions.runs import Log, Run
from tf_leak_lint._fixes.conditions.side_effects import side_effects
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._libraries.keras import in_graphs, parts
from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.keras.layers import FORWARD
from tf_leak_lint._libraries.keras.values import Layer, Optimizer
from tf_leak_lint._libraries.tensorflow import in_graphs as tf_in_graphs
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, MakesVariable
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.syntax import Place
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._source import ir

_CALLED_BY_KERAS = (FORWARD, "update_state", "result", "update_step")
_NO_TENSORS = unknown("may give something other than tensors")
_LOGS = ("loops", "guards", "writes", "reads", "calls", "results")


class Findings(NamedTuple):
    obstacles: list[Obstacle]
    shape_reads: list[Obstacle]
    captures: list[Capture]

    def add(self, other: Findings) -> None:
        """The known obstacles come first, since a few stand for all."""
        self.obstacles.extend(sorted(other.obstacles, key=lambda o: not o.reason.is_known)[:3])
        self.shape_reads.extend(other.shape_reads[:1])
        once = {each.what: each for each in reversed(other.captures)}
        self.captures.extend(reversed(once.values()))

    @property
    def is_ruled_out(self) -> bool:
        return any(each.reason.is_known for each in self.obstacles)


class Rehearsals:
    def __init__(self, program: Program, keras_float: str | None) -> None:
        self._program, self._m, self._keras_float = program, program.evaluation, keras_float
        self._known: dict[Value, Findings] = {}
        self._in_floatx: set[Value] = set()  # layers with a `call` that gives Keras's own float
        self._casting: set[Value] = set()
        self._squashing: set[Value] = set()  # and those whose `call` ends in a softmax or the like

    def behind(self, run: Run, *, is_in_layer: bool = False) -> Findings:
        found = Findings([], [], [])
        for event in run.events:
            used = event.subject.base
            if isinstance(used, KERAS_OBJECTS) and not (is_in_layer and found.is_ruled_out):
                found.add(self._of(used, event))
        return found

    def gives_floatx(self, layer: Layer) -> bool:
        """Of the project's own code, that is known only once it has been rehearsed."""
        if layer.of_class is not None:
            return layer in self._in_floatx
        layers = parts.layers_of(self._m.heap, layer)
        functions = [v.base for part in layers for v in part.settings.values() if definition_of(v)]
        is_cast = not self._casting.isdisjoint(functions)
        return not is_cast and self._in_floatx.issuperset(p for p in layers if p.of_class)

    def ends_in_op(self, layer: Layer) -> bool:
        return layer in self._squashing

    def _of(self, used: Value, at: Event, *, is_part: bool = False) -> Findings:
        if used not in self._known:
            found = self._known[used] = Findings([], [], [])
            given = at.arguments if isinstance(at, RunsForward) and not is_part else None
            for method in (methods := self._methods(used, at.site.node)):
                found.add(self._rehearse(method, used, given, at.site))
            is_whole = isinstance(used, Layer) and not is_part and not methods
            if is_whole and not models.is_seen_whole(self._program, used):
                found.obstacles.append(Obstacle(at.site, models.NOT_SEEN))
            if isinstance(used, Layer) and in_graphs.needs_static_length(used):
                found.shape_reads.append(Obstacle(at.site, unknown("needs a length that may vary")))
            for part in [*self._attached[used], *([] if methods else self._parts(used))]:
                if not found.is_ruled_out:
                    found.add(self._of(part, at, is_part=True))
        return self._known[used]

    @cached_property
    def _attached(self) -> dict[Value, list[Value]]:
        """The project's code that was hung on Keras's objects after they were made."""
        program = self._program
        found: dict[Value, list[Value]] = defaultdict(list)
        for write in program.writes:
            holder = write.cell.holder
            if isinstance(holder, Value) and write.cell.name[0] != "<" and not class_of(holder):
                *_, owner = viewed_by(holder)
                found[owner] += (
                    self._own_code([write.value]) if isinstance(owner, KERAS_OBJECTS) else []
                )
        on_variables = self._on_variables(program.events(MakesVariable))
        for update in program.events(AppliesGradients):
            found[update.subject.base] += on_variables
        return found

    def _on_variables(self, made: Sequence[Event]) -> list[Value]:
        return self._own_code(
            [e.arguments.get(None, k) for e in made for k in ("constraint", "regularizer")]
        )

    def _own_code(self, values: Sequence[Value | None]) -> list[Value]:
        bases = [value.base for value in callbacks.flattened(self._m, values)]
        return [base for base in bases if class_of(base) or definition_of(base)]

    def _methods(self, used: Value, node: ir.Node) -> list[Value]:
        owner = class_of(used)
        if owner is None:
            return [used] if definition_of(used) else []
        names: tuple[str, ...] = (
            _CALLED_BY_KERAS if isinstance(used, KERAS_OBJECTS) else ("__call__",)
        )
        if isinstance(used, Optimizer):  # each version of Keras calls other methods of it
            own = {name for each in owner.order for name in each.methods}
            names = tuple(sorted(own - {*SET_UP, "get_config", "from_config"}))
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
            dtypes = Dtypes(log.results, self._keras_float, self.gives_floatx)
            code = GraphCode(run, {}, dtypes)
            found = Findings([*side_effects(run), *code.obstacles], code.shape_reads, [])
            if isinstance(used, Layer) and not is_tensors(log.timeline, result, or_none=True):
                found.obstacles.append(Obstacle(at, _NO_TENSORS))
            if not found.is_ruled_out:
                found.captures.extend(captures(run))
                found.add(self.behind(run, is_in_layer=True))
            for part in self._on_variables(log.timeline.events(MakesVariable)):
                found.add(self._of(part, log.timeline.events(MakesVariable)[0], is_part=True))
            if log.results.calls(tf_in_graphs.casts):
                self._casting.add(used)
            outputs = leaves(log.timeline, result)
            if all(dtypes.of(output) == self._keras_float for output in outputs):
                self._in_floatx.add(used)
            made = filter(None, map(log.results.origin, outputs))
            if any(in_graphs.squashes(log.results.library_name(each) or "") for each in made):
                self._squashing.add(used)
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
        try:
            with (
                m.from_entry(Entry(site), budget.FOR_A_FUNCTION),
                m.within(None, Context(Mode.TRACED)),
            ):
                yield
        finally:
            m.heap.roll_back(outer)
            for write in reversed(m.writes):
                write.cell.writes.pop()
            for name, log in logs.items():
                setattr(m, name, log)
            m.events = events
