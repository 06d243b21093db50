"""Calls a model through a `tf.function` that is made once, where the model lives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.aliases import loads
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Write
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._analysis.domain.values import Boolean, NoneValue, Number, String, Value
from tf_leak_lint._evidence.figures import listed
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.inputs import Input, is_hashable
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.operands import is_tensors
from tf_leak_lint._fixes.conditions.runs import Obstacle, Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.conditions.verdict import Verdict
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls, homes
from tf_leak_lint._fixes.repairs.model_bindings import ModelBindings
from tf_leak_lint._fixes.repairs.wording import (
    extent,
    in_the_way,
    line_of,
    shape_option,
)
from tf_leak_lint._libraries.keras.events import CallsModel
from tf_leak_lint._libraries.keras.layers import FORWARD
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import shorten
from tf_leak_lint._source import ir

_IMPORTS_TENSORFLOW = re.compile(r"(import|from)\s+(tensorflow|tf_keras)")


class _Home(NamedTuple):
    lifetimes: list[Lifetime]
    definitions: tuple[int, ...] = ()
    loop: int | None = None


def compile_model(program: Program, call: Event) -> Remedy:
    tracer, node = program.ask(Tracer), call.site.node
    assert isinstance(node, ir.Call)
    if is_for_any_backend(tracer):
        text = shorten(call.site.unit.text(node.function))
        if not isinstance(call.subject.base, Model) or call not in program.events(CallsModel):
            return Remedy("wrap the layers in a `keras.Model`, and call its `predict_on_batch`")
        return Remedy(f"call `{text}.predict_on_batch(...)`, which is compiled and gives arrays")
    same = calls.on_every_path(tracer, call)
    if call not in program.events(type(call)):  # a method that runs the model's layers
        same = [call] if len(tracer.results.of(node)) == 1 else []
    return Planner(tracer, call, node.function, same).remedy()


def is_for_any_backend(tracer: Tracer) -> bool:
    program = tracer.program
    uses_only_keras = program.runtime.keras_major != 2 and not tracer.mentions(_IMPORTS_TENSORFLOW)
    return program.may_leave_tensorflow or uses_only_keras


class Planner:
    def __init__(self, tracer: Tracer, call: Event, model: ir.Node, events: list[Event]) -> None:
        assert isinstance(call.site.node, ir.Call)
        self._tracer, self._program = tracer, tracer.program
        self._site, self._call, self._model = call.site, call.site.node, model
        self._runs = calls.runs_of(tracer, events)
        self._text = shorten(call.site.unit.text(model))

    def remedy(self) -> Remedy:
        blocked: list[Obstacle] = []
        where = "where the model is made"
        is_plain = all(isinstance(_model_of(event).base, Model) for event in self._runs)
        is_plain &= self._tracer.has_tf_function and not calls.is_spread(self._call)
        for home in self._homes() if self._runs and is_plain else ():
            if not all(lifetime.pays_off for lifetime in home.lifetimes):
                continue
            verdict = self._judge(home)
            if not verdict.obstacles:
                return self._planned(home, verdict)
            blocked, where = (blocked, where) if blocked else (verdict.obstacles, self._where(home))
        text = f"make `tf.function({self._text})` once, {where}, and call that"
        if blocked:
            text += f", but first see to what cannot be traced: {in_the_way(blocked, self._site)}"
        return Remedy(text)

    def _planned(self, home: _Home, verdict: Verdict) -> Remedy:
        option = shape_option(self._program) if verdict.relaxes_shapes else None
        change = plans.CompileModel(
            extent(self._call), extent(self._model), home.definitions, home.loop, option
        )
        made = f"`tf.function({self._text}{f', {option}=True' if option else ''})`"
        text = f"make {made} once, {self._where(home)}, and call that"
        if not home.definitions and home.loop is None:
            text = "get its `tf.function` from a function under `@functools.lru_cache`"
        return Remedy(
            text, plans.Plan(f"Compile `{self._text}` once", self._site.unit.path, change)
        )

    def _where(self, home: _Home) -> str:
        starts = home.definitions or ([] if home.loop is None else [home.loop])
        lines = listed([line_of(self._site.unit, start, self._site) for start in starts])
        if not starts:
            return "where the model is made"
        return f"after {lines}" if home.definitions else f"before the loop at {lines}"

    def _judge(self, home: _Home) -> Verdict:
        served = []
        for lifetime in home.lifetimes:
            inputs = {}
            for node in calls.arguments_of(self._call):
                given = [r.own_results[node].value for r in lifetime.runs if node in r.own_results]
                is_setting = all(isinstance(v.base, (Number, String, NoneValue)) for v in given)
                is_flag = all(isinstance(value.base, Boolean) for value in given)
                if not is_flag and (not is_setting or lifetime.varies(given)):
                    inputs[self._site.unit.text(node)] = Input([node])
            settings = [
                n for n in calls.arguments_of(self._call) if self._site.unit.text(n) not in inputs
            ]
            served.append((lifetime.without(settings), inputs))
        verdict = self._tracer.judge(served, is_traced=isinstance(self._call.function, ir.Call))
        for text in [text for text, conversion in verdict.conversions.items() if conversion]:
            site = self._site._replace(node=served[0][1].get(text, Input([self._call])).nodes[0])
            verdict.obstacles.append(Obstacle(site, "has to be made a tensor", site))
        results = [run.own_results[self._call].value for run in self._runs.values()]
        if self._may_build_later():
            reason = "may reach layers that are not built yet, when its settings change"
            verdict.obstacles.append(Obstacle(self._site, reason, self._site))
        if not all(is_tensors(self._program, value, or_none=True) for value in results):
            reason = "may give something other than tensors"
            verdict.obstacles.append(Obstacle(self._site, reason, self._site))
        return verdict

    def _may_build_later(self) -> bool:
        """Each setting has a trace of its own, and only the first trace may make variables."""
        models = {_model_of(event).base for event in self._runs}
        settings = [
            {key: value.constant for key, value in _settings(event)}
            for event in self._program.events(CallsModel)
            if event.subject.base in models and class_of(event.subject)
        ]
        return any(None in each.values() or each != settings[0] for each in settings)

    def _homes(self) -> Iterator[_Home]:
        model = self._model
        if (home := self._beside_definitions()) is not None:
            yield home
        runs = list(self._runs.values())
        loops = [
            loop.site.node
            for loop in reversed(loops_around(runs[0].path))
            if loop.site.unit is self._site.unit
            and loop.site.statement.scope == self._site.statement.scope
        ]
        near = [
            found
            for loop in loops
            if isinstance(loop, ir.Loop) and syntax.is_dotted(model)
            if (found := homes.before_loop(self._tracer, runs, loop))
            if all(self._has_one_model(lifetime) for lifetime in found.lifetimes)
        ]
        once = [found for found in near if not any(each.is_remade for each in found.lifetimes)]
        shared = Lifetime(self._program, runs, self._tracer.top_level.start + 1)
        yield from (_Home(found.lifetimes, loop=found.loop_start) for found in once)
        if self._can_share(shared):
            yield _Home([shared])
        remade = [found for found in near if found not in once]
        yield from (_Home(found.lifetimes, loop=found.loop_start) for found in remade)

    def _models(self, lifetime: Lifetime) -> list[Value]:
        return [_model_of(event) for event, run in self._runs.items() if run in lifetime.runs]

    def _has_one_model(self, lifetime: Lifetime) -> bool:
        """And it is in its place before the loop."""
        models = self._models(lifetime)
        is_set_late = any(lifetime.rewrites(load.cell) for model in models for load in loads(model))
        return lifetime.is_same(models) and models[0].base.born < lifetime.since and not is_set_late

    def _can_share(self, lifetime: Lifetime) -> bool:
        """A cache has a function for each model, so none may be made on the way."""
        models = self._models(lifetime)
        cells = {load.cell for model in models for load in loads(model) if load.key is None}
        models += [write.value for cell in cells for write in lifetime.rewrites(cell)]
        return (
            self._model is self._call.function
            and all(is_hashable(owner) for owner in filter(None, map(class_of, models)))
            and all(lifetime.is_old(model) for model in models)
        )

    def _beside_definitions(self) -> _Home | None:
        bindings = ModelBindings(self._tracer, self._site, self._model)
        groups: dict[Write, list[Run]] = {}
        statements: set[ir.Statement] = set()
        for event, run in self._runs.items():
            found = bindings.at(event, _model_of(event))
            earlier = [write for write in found.writes if write.time <= event.time] if found else []
            earlier = earlier[:1] + [w for w in earlier[1:] if self._is_frequent(w, event)]
            if not found or not earlier:
                return None
            statements |= found.statements
            groups.setdefault(earlier[-1], []).append(run)
        lifetimes = [Lifetime(self._program, runs, made.time + 1) for made, runs in groups.items()]
        return _Home(lifetimes, tuple(sorted(statement.start for statement in statements)))

    def _is_frequent(self, write: Write, call: Event) -> bool:
        """A model that is replaced now and then can be traced again each time."""
        passes = self._program.count(write, for_time=True).passes
        return passes * HOT > self._program.count(call, for_time=True).passes or passes >= HOT


def _model_of(event: Event) -> Value:
    return getattr(event.subject.base, "function", event.subject)


def _settings(event: Event) -> Iterator[tuple[str, Value]]:
    """The flags and words that it is given, other than `training`."""
    owner = class_of(event.subject)
    order = owner.order if owner else []
    methods = [each.methods[FORWARD] for each in order if FORWARD in each.methods]
    names = [each.name for method in methods[:1] for each in method.positional[1:]]
    given = dict(zip(names, event.arguments.positional, strict=False), **event.arguments.keywords)
    for name, value in given.items():
        if "train" not in name and isinstance(value.base, (Boolean, String)):
            yield name, value
