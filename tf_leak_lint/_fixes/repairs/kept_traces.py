"""Lets a `tf.function` keep its trace: it gets tensors for numbers, or is made only once."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._analysis.domain.values import Number, String, Value
from tf_leak_lint._evidence.figures import listed
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.inputs import Input
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls, homes, model_call
from tf_leak_lint._fixes.repairs.hoists import moved_out
from tf_leak_lint._fixes.repairs.wording import (
    converted,
    extent,
    in_the_way,
)
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._libraries.tensorflow.events import CallsCompiled
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._rules.problem import quote
from tf_leak_lint._source import ir

MAKE_ONCE = "make it once, outside the loop, and pass what changes as tensor arguments"


def pass_tensors(program: Program, call: Event, value: Value, written: ir.Node | None) -> Remedy:
    tracer, (unit, _, node) = program.ask(Tracer), call.site
    example = quote(f"tf.constant({unit.text(written) if written else 'value'})")
    general = f"pass a tensor, as in {example}"
    if isinstance(value.base, Number):
        general += ", with the dtype of the tensors that it meets"
    runs = list(calls.runs_of(tracer, calls.on_every_path(tracer, call)).values())
    if not runs or not isinstance(node, ir.Call) or calls.is_spread(node):
        return Remedy(general)
    lifetime = Lifetime(program, runs, call.subject.base.born)
    inputs: dict[str, Input] = {}
    others = []
    for argument in calls.arguments_of(node):
        given = [run.own_results[argument].value for run in runs if argument in run.own_results]
        if all(isinstance(one.base, (Number, String)) for one in given) and lifetime.varies(given):
            inputs.setdefault(unit.text(argument), Input()).nodes.append(argument)
        else:
            others.append(argument)
    verdict = tracer.judge([(lifetime.without(others), inputs)], is_traced=True)
    if verdict.obstacles:
        return Remedy(
            f"{general}, but first see to this: {in_the_way(verdict.obstacles, call.site)}"
        )
    changes = [
        (extent(argument), conversion)
        for text, conversion in verdict.conversions.items()
        for argument in inputs[text].nodes
        if conversion is not None
    ]
    if written is None or unit.text(written) not in inputs or not changes:
        return Remedy(general)
    texts = [quote(converted(*each)) for each in verdict.conversions.items()]
    plan = plans.Plan("Pass the number as a tensor", unit.path, plans.PassAsTensors(tuple(changes)))
    return Remedy(f"pass {listed(texts)}", plan)


def make_once(program: Program, made: Event, repeats: Repetition) -> Remedy:
    tracer, (_, statement, node) = program.ask(Tracer), made.site
    general = MAKE_ONCE
    if not loops_around(made.path) or repeats.loops[0].site.statement.scope != statement.scope:
        general = (
            "make it once, in `__init__` or at the top level, and pass it what changes as tensors"
        )
    same = calls.on_every_path(tracer, made) if isinstance(statement, ir.Assign) else []
    same = same or [each for each in program.events(type(made)) if each.site.node is node]
    compiled = {each.result for each in same}
    uses: list[Event] = [c for c in program.events(CallsCompiled) if c.subject.base in compiled]
    first = uses[0].site.node if uses else None
    if isinstance(first, ir.Call) and first.function is node and isinstance(node, ir.Call):
        is_bare = len(node.arguments) == 1 and not node.keywords
        if is_bare and all(isinstance(each.subject.base, Model) for each in same):
            return model_call.Planner(tracer, uses[0], node.arguments[0], uses).remedy()
    runs = calls.runs_of(tracer, uses)
    plan = moved_out(program, same, repeats, to_top_level=True)
    if not runs or plan is None:
        return Remedy(general)
    own = [
        run.without(calls.arguments_of(use.site.node))
        for use, run in runs.items()
        if isinstance(use.site.node, ir.Call)
    ]
    if plan.loop is None and (captured := _captured(made)):
        return _make_method(tracer, made, own, uses, captured) or Remedy(general)
    since = tracer.top_level.start + 1 if plan.loop is None else repeats.loops[-1].start
    lifetime = Lifetime(program, own, since)
    obstacles = tracer.judge([(lifetime, {})], is_traced=True).obstacles
    if obstacles:
        return Remedy(f"{general}: {in_the_way(obstacles, made.site)}")
    if not all(lifetime.is_same(models) for models in _objects_given(uses)):
        return Remedy(general)
    where = "at the top level" if plan.loop is None else "before the loop"
    title = f"Make the function once, {where}"
    return Remedy(f"make it once, {where}", plans.Plan(title, made.site.unit.path, plan))


def _captured(made: Event) -> set[str]:
    """What a definition reads of the function that it is in."""
    unit, statement, _ = made.site
    if not isinstance(statement, ir.Define):
        return set()
    function = statement.function
    found = homes.definition(unit, function)
    if found is None or not isinstance(found[1], ir.Function):
        return set()
    nodes = [node for each in function.body for node in syntax.walk(each)]
    read = {node.id for node in nodes if isinstance(node, ir.Name)} - function.locals
    return read & found[1].locals - {function.name}


def _make_method(
    tracer: Tracer, made: Event, runs: list[Run], uses: list[Event], captured: set[str]
) -> Remedy | None:
    unit, statement, _ = made.site
    found = isinstance(statement, ir.Define) and homes.definition(unit, statement.function)
    if not found or not isinstance(method := found[1], ir.Function):
        return None
    home = homes.beside_function(tracer, runs, unit, method)
    if home is None or captured != {home.receiver} or len(found[0].decorators) > 1:
        return None
    advice = f"make it a method beside `{method.name}`"
    verdict = tracer.judge([(lifetime, {}) for lifetime in home.lifetimes], is_traced=True)
    if verdict.obstacles:
        return Remedy(
            f"{advice}, but first see to this: {in_the_way(verdict.obstacles, made.site)}"
        )
    if not all(each.is_same(given) for each in home.lifetimes for given in _objects_given(uses)):
        return None
    change = plans.MakeMethod(statement.start, homes.method_prefix(runs[0], unit, method))
    return Remedy(advice, plans.Plan("Make the function a method", unit.path, change))


def _objects_given(uses: list[Event]) -> list[list[Value]]:
    """A later trace, for another model or optimizer, could not make its variables."""
    columns = zip(*[use.arguments.values() for use in uses], strict=False)
    return [list(column) for column in columns if any(hasattr(v.base, "of_class") for v in column)]
