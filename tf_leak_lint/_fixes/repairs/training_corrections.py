"""Fixes for training that is wrong. They change what is computed, and correct all of the fault."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Guard, calls_around, outward
from tf_leak_lint._analysis.domain.values import Boolean, Number, Value, Why
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions import models
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, known, unknown
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import correction, extent
from tf_leak_lint._libraries.keras import parts
from tf_leak_lint._libraries.keras.events import MakesOptimizer, RunsForward
from tf_leak_lint._libraries.keras.layers import FORWARD
from tf_leak_lint._libraries.keras.values import Layer, Optimizer
from tf_leak_lint._libraries.tensorflow.events import open_tapes
from tf_leak_lint._queries import batches, syntax, tapes
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._source import ir

_FLAG = "training"


def pass_training(program: Program, call: Event, problem: Problem) -> Remedy:
    same, obstacles = calls.on_every_path(program, call)
    for event in same:
        if not _is_trained_at(program, event):
            obstacles.append(Obstacle(call.site, known("is also reached outside training")))
        obstacles += _other_uses(program, event)
        obstacles += _single_rows(program, event)
        obstacles += _deaf_to_the_flag(program, event)
    change = plans.SetKeyword(extent(call.site.node), _FLAG, "True")
    return Remedy(problem.help, correction("Pass `training=True`", call, change), obstacles)


def _is_trained_at(program: Program, call: Event) -> bool:
    return any(
        call.subject.base in tapes.differentiated(program, gradient)
        for tape in open_tapes(call.context)
        if _always_updates(program, tape)
        for gradient in tapes.gradients_from(program, tape)
    )


def _always_updates(program: Program, tape: Event) -> bool:
    """Not only in a training phase, with validation under the same tape."""
    own = set(outward(tape.path))
    return any(
        not any(isinstance(step, Guard) and step not in own for step in outward(update.path))
        for update in tapes.updates_from(program, tape)
    )


def _single_rows(program: Program, call: Event) -> Iterator[Obstacle]:
    given, layers = call.arguments.get(0), models.layers_of(program, call.subject)
    is_normalized = any("BatchNormalization" in layer.class_name for layer in layers)
    if given is not None and is_normalized and batches.is_one_row(program, given):
        yield Obstacle(call.site, known("gets one row, which has no statistics to normalize by"))


def _other_uses(program: Program, call: Event) -> Iterator[Obstacle]:
    """Of two calls of one model under a tape, one may be a target, which must get no dropout."""
    for tape in open_tapes(call.context):
        for other in program.within(tape, RunsForward):
            if other is not call and other.subject.base is call.subject.base:
                yield Obstacle(other.site, unknown("calls it too, so one call may be a target"))


def _deaf_to_the_flag(program: Program, call: Event) -> Iterator[Obstacle]:
    """Keras hands the flag down to each layer that runs and is given no other."""
    layers = models.layers_of(program, call.subject)
    if not models.is_seen_whole(program, call.subject):
        yield Obstacle(call.site, models.NOT_SEEN)
    inner = [
        event
        for event in program.events(RunsForward)
        if event.subject.base in layers and event is not call
        if call.holds(event.time) or getattr(event.result, "symbolic", False)
    ]
    for event in inner:
        if not _passes_the_flag_on(event):
            yield Obstacle(event.site, known(f"is told something other than `{_FLAG}`"))
    run = {part for event in inner for part in _run_whole(program, event.subject)}
    run.update(_run_whole(program, call.subject))
    if any(parts.depends_on_training(layer) and layer not in run for layer in layers):
        yield Obstacle(call.site, unknown("has a layer that the flag may not reach"))
    for owner in filter(None, map(class_of, layers)):
        forward = next((c.methods[FORWARD] for c in owner.order if FORWARD in c.methods), None)
        given = [*forward.positional[2:], *forward.keyword_only] if forward else []
        has_own_flag = any(each.name not in (_FLAG, "mask") for each in given)
        if owner.defines("__call__") or has_own_flag or (forward and forward.star):
            yield Obstacle(call.site, known("has a model that takes a flag of its own"))
        unit = next((c.site.unit for c in owner.order if FORWARD in c.methods), owner.site.unit)
        for place in syntax.places(unit, forward.body if forward else []).values():
            if getattr(place.site.node, "id", "") == _FLAG and not isinstance(
                place.parent, ir.Call
            ):
                yield Obstacle(place.site, unknown("does more than hand the flag on"))


def _run_whole(program: Program, used: Value) -> list[Layer]:
    """A layer with a `call` of its own runs only what that is seen to call."""
    layers = models.layers_of(program, used)
    return layers[:1] if any(layer.of_class for layer in layers[:1]) else layers


def _passes_the_flag_on(event: Event) -> bool:
    node, around = event.site.node, calls_around(event.path)
    if not isinstance(node, ir.Call) or calls.is_spread(node):
        return False
    flags = [value for keyword, value in node.keywords if keyword == _FLAG]
    given = zip(node.arguments, event.arguments.positional, strict=False)
    flags += [each for each, value in list(given)[1:] if isinstance(value.base, Boolean)]
    is_parameter = bool(around) and _FLAG in around[0].parameters
    return all(
        getattr(flag, "value", None) is True or (is_parameter and getattr(flag, "id", "") == _FLAG)
        for flag in flags
    )


def respell_rate(program: Program, event: Event, problem: Problem) -> Remedy:
    node, results = event.site.node, program.ask(Process).results
    obstacles = []
    if isinstance(node, ir.Attribute):
        # Once nothing sets the old name, nothing can read it.
        reads = [results.site(read) for read, of in results.reads_of("lr") if _may_be(event, of)]
        for call in results.calls(("getattr", "hasattr").__contains__):
            names = [results.value(call, each) for each in syntax.children(call.node)]
            reads += [results.site(call)] * any(name and name.constant == "lr" for name in names)
        obstacles = [Obstacle(site, known("reads the old name")) for site in reads]
        made = [e for e in program.settings(MakesOptimizer) if _may_be(event, e.result)]
        rates = [(e.site, e.arguments.get(0, "learning_rate")) for e in made]
        obstacles += [
            Obstacle(site, unknown("may have a schedule, whose rate cannot be set"))
            for site, rate in rates
            if rate is not None and not isinstance(rate.base, Number)
        ]
    elif not isinstance(node, ir.Call) or "lr" not in dict(node.keywords):
        return Remedy(f"{problem.help} where these settings are made")
    change = plans.Rename(extent(node), "lr", "learning_rate")
    return Remedy(problem.help, correction("Write `learning_rate`", event, change), obstacles)


def _may_be(setting: Event, holder: Value) -> bool:
    """Whether it may be the optimizer whose rate is set."""
    base, optimizer = holder.base, setting.subject.base
    if isinstance(base, Optimizer):
        return base is optimizer or not isinstance(optimizer, Optimizer)
    return getattr(base, "key", "") == "optimizer" or getattr(base, "why", None) is Why.PARAMETER
