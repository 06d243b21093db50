"""Calls a model through a `tf.function` that is made once."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.aliases import loads
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._analysis.domain.values import Boolean, NoneValue, Number, String, Value
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions import models
from tf_leak_lint._fixes.conditions.inputs import Input, is_hashable
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, by_hand, known, unknown
from tf_leak_lint._fixes.conditions.operands import is_tensors
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.conditions.verdict import Verdict
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls, homes
from tf_leak_lint._fixes.repairs.homes import Home
from tf_leak_lint._fixes.repairs.wording import extent, line_of, shape_option
from tf_leak_lint._libraries.keras.events import CallsModel
from tf_leak_lint._libraries.keras.layers import FORWARD
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem, shorten
from tf_leak_lint._source import ir

_ANY_BACKEND = by_hand("would then give an array, and not a tensor")
_NEW_MODEL = known("gets a new model while it is in use, and each would be traced and kept")


def compile_model(program: Program, call: Event, problem: Problem) -> Remedy:
    tracer, node = program.ask(Tracer), call.site.node
    assert isinstance(node, ir.Call)
    has_tensorflow = program.runtime.keras_major == 2 or tracer.process.imports(
        "tensorflow", "tf_keras"
    )
    if program.may_leave_tensorflow or not has_tensorflow:
        advice = f"call `{shorten(call.site.unit.text(node.function))}.predict_on_batch(...)`"
        if not isinstance(call.subject.base, Model) or not isinstance(call, CallsModel):
            advice = "wrap the layers in a `keras.Model`, and call its `predict_on_batch`"
        return Remedy(advice, None, [Obstacle(call.site, _ANY_BACKEND)])
    same, obstacles = calls.on_every_path(program, call)
    if call not in same:  # a method that runs the model's layers
        same, obstacles = [call], obstacles if len(tracer.results.of(node)) > 1 else []
    return Planner(tracer, call, node.function, same, obstacles).remedy()


class Planner:
    def __init__(
        self,
        tracer: Tracer,
        call: Event,
        model: ir.Node,
        events: list[Event],
        obstacles: list[Obstacle],
    ) -> None:
        assert isinstance(call.site.node, ir.Call)
        self._tracer, self._program, self._obstacles = tracer, tracer.program, obstacles
        self._site, self._call, self._model = call.site, call.site.node, model
        self._runs = calls.runs_of(tracer, events)
        self._text = shorten(call.site.unit.text(model))

    def remedy(self) -> Remedy:
        if self._tracer.process.is_for_version_1 or not self._runs or calls.is_spread(self._call):
            reason = homes.NO_TF_FUNCTION if self._runs else calls.TOO_MUCH
            if calls.is_spread(self._call):
                reason = by_hand("has arguments that are not seen one by one")
            advice = (
                f"make `tf.function({self._text})` once, where the model is made, and call that"
            )
            return Remedy(advice, None, [Obstacle(self._site, reason)])
        return homes.best(self._planned(home) for home in self._homes())

    def _planned(self, home: Home) -> Remedy:
        verdict = self._judge(home)
        option = shape_option(self._program) if verdict.relaxes_shapes else None
        change = plans.CompileModel(
            extent(self._call), extent(self._model), home.loop_start, option
        )
        made = f"`tf.function({self._text}{f', {option}=True' if option else ''})`"
        where = "for each model"
        if home.loop is not None:
            where = f"before the loop at {line_of(self._site.unit, home.loop.start, self._site)}"
        plan = plans.Plan(f"Compile `{self._text}` once", self._site.unit.path, change)
        obstacles = [*self._obstacles, *verdict.obstacles, *home.obstacles(self._site)]
        return Remedy(f"make {made} once, {where}, and call that", plan, obstacles)

    def _judge(self, home: Home) -> Verdict:
        served, site = [], self._site
        for lifetime in home.lifetimes:
            inputs, settings = {}, []
            for node in calls.arguments_of(self._call):
                given = [r.own_results[node].value for r in lifetime.runs if node in r.own_results]
                is_setting = all(isinstance(v.base, (Number, String, NoneValue)) for v in given)
                is_flag = all(isinstance(value.base, Boolean) for value in given)
                if is_flag or (is_setting and not lifetime.varies(given)):
                    settings.append(node)
                else:
                    inputs[site.unit.text(node)] = Input([node])
            served.append((lifetime.without(settings), inputs))
        verdict = self._tracer.judge(served, is_traced=isinstance(self._call.function, ir.Call))
        reasons = [unknown("has an argument that would have to be made a tensor")] * any(
            verdict.conversions.values()
        )
        if not all(isinstance(_model_of(event).base, Model) for event in self._runs):
            reasons.append(models.NOT_SEEN)
        if home.loop is None and not self._can_share(home.lifetimes[0]):
            reasons.append(_NEW_MODEL)
        if self._may_build_later():
            reasons.append(
                known("may reach layers that are not built yet, when its settings change")
            )
        results = [run.own_results[self._call].value for run in self._runs.values()]
        if not all(is_tensors(self._program, value, or_none=True) for value in results):
            reasons.append(unknown("may give something other than tensors"))
        verdict.obstacles[:0] = [Obstacle(site, reason) for reason in reasons]
        return verdict

    def _may_build_later(self) -> bool:
        """Each setting has a trace of its own, and only the first trace may make variables."""
        used = {_model_of(event).base for event in self._runs}
        settings = [
            {key: value.constant for key, value in _settings(event)}
            for event in self._program.events(CallsModel)
            if event.subject.base in used and class_of(event.subject)
        ]
        return any(None in each.values() or each != settings[0] for each in settings)

    def _homes(self) -> Iterator[Home]:
        """Before a loop that runs once, or else through the file's helper, or before any loop."""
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
            if isinstance(loop, ir.Loop) and syntax.is_dotted(self._model)
            if (found := homes.before_loop(self._tracer, runs, loop))
            if all(self._has_one_model(lifetime) for lifetime in found.lifetimes)
        ]
        once = [found for found in near if not any(each.is_remade for each in found.lifetimes)]
        yield from once
        since, owners = self._tracer.top_level.start + 1, [*map(_model_of, self._runs)]
        yield Home([Lifetime(self._program, runs, since, owners=owners)])
        yield from (found for found in near if found not in once)

    def _models(self, lifetime: Lifetime) -> list[Value]:
        return [_model_of(event) for event, run in self._runs.items() if run in lifetime.runs]

    def _has_one_model(self, lifetime: Lifetime) -> bool:
        """And it is in its place before the loop."""
        used = self._models(lifetime)
        is_set_late = any(lifetime.rewrites(load.cell) for model in used for load in loads(model))
        return lifetime.is_same(used) and used[0].base.born < lifetime.since and not is_set_late

    def _can_share(self, lifetime: Lifetime) -> bool:
        """The helper keeps a function for each model, so none may be made on the way."""
        used = self._models(lifetime)
        cells = {load.cell for model in used for load in loads(model) if load.key is None}
        used += [write.value for cell in cells for write in lifetime.rewrites(cell)]
        return all(map(is_hashable, filter(None, map(class_of, used)))) and all(
            map(lifetime.is_old, used)
        )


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
