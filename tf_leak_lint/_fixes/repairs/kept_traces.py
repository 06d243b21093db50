"""Lets a `tf.function` keep its trace: it gets tensors for numbers, or is made only once."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._analysis.domain.values import Number, String, Value
from tf_leak_lint._evidence.figures import listed
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.graph_code import UNTRIED
from tf_leak_lint._fixes.conditions.inputs import Input
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.models import NOT_SEEN
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, by_hand, known, unknown
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls, homes, model_call
from tf_leak_lint._fixes.repairs.hoists import CANNOT_MOVE, moved_out
from tf_leak_lint._fixes.repairs.wording import (
    converted,
    extent,
)
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._libraries.tensorflow.events import CallsCompiled
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._source import ir

_OTHER_MODELS = known("would be traced again for another model, and could make no variables")


def pass_tensors(program: Program, call: Event, problem: Problem) -> Remedy:
    tracer, (unit, _, node), written = program.ask(Tracer), call.site, problem.written
    example = quote(f"tf.constant({unit.text(written) if written else 'value'})")
    general = f"pass a tensor, as in {example}"
    if problem.culprit and isinstance(problem.culprit.base, Number):
        general += ", with the dtype of the tensors that it meets"
    same, obstacles = calls.on_every_path(program, call)
    runs = list(calls.runs_of(tracer, same).values())
    if not runs or not isinstance(node, ir.Call) or calls.is_spread(node):
        return Remedy(general, None, [Obstacle(call.site, calls.TOO_MUCH)])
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
    obstacles += verdict.obstacles
    changes = [
        (extent(argument), conversion)
        for text, conversion in verdict.conversions.items()
        for argument in inputs[text].nodes
        if conversion is not None
    ]
    if written is None or unit.text(written) not in inputs or not changes:
        reason = by_hand("is given the value as a part of another")
        return Remedy(general, None, obstacles or [Obstacle(call.site, reason)])
    texts = listed([quote(converted(*each)) for each in verdict.conversions.items()])
    plan = plans.Plan("Pass the number as a tensor", unit.path, plans.PassAsTensors(tuple(changes)))
    return Remedy(general if obstacles else f"pass {texts}", plan, obstacles)


def open_dimensions(program: Program, call: Event, problem: Problem) -> Remedy:
    """An open dimension reads as `None`, and `tf.range(0, None)` is empty with no error."""
    tracer = program.ask(Tracer)
    run = calls.runs_of(tracer, [call]).get(call)
    if problem.case == "xla" or not isinstance(call.site.node, ir.Call):
        return Remedy(problem.help)
    if run is None:
        return Remedy(problem.help, None, [Obstacle(call.site, calls.TOO_MUCH)])
    lifetime = Lifetime(program, [run.without(calls.arguments_of(call.site.node))], call.time)
    verdict = tracer.judge([(lifetime, {})], is_traced=True)
    reason = known("would find `None` there, so use `tf.shape`")
    obstacles = [each._replace(reason=reason) for each in verdict.shape_reads]
    unseen = [each for each in verdict.obstacles if each.reason in (UNTRIED, NOT_SEEN)]
    return Remedy(problem.help, None, [*obstacles, *unseen])


def make_once(program: Program, made: Event, problem: Problem) -> Remedy:
    tracer, (_, statement, node), repeats = program.ask(Tracer), made.site, problem.repeats
    general = problem.help
    if not loops_around(made.path) or repeats.loops[0].site.statement.scope != statement.scope:
        general = (
            "make it once, in `__init__` or at the top level, and pass it what changes as tensors"
        )
    same, obstacles = calls.on_every_path(program, made)
    if not isinstance(statement, ir.Assign):  # a decorator's call has no result of its own
        obstacles = []
    compiled = {each.result for each in same}
    uses: list[Event] = [c for c in program.events(CallsCompiled) if c.subject.base in compiled]
    first = uses[0].site.node if uses else None
    if isinstance(first, ir.Call) and first.function is node and isinstance(node, ir.Call):
        is_bare = len(node.arguments) == 1 and not node.keywords
        if is_bare and all(isinstance(each.subject.base, Model) for each in same):
            return model_call.Planner(tracer, uses[0], node.arguments[0], uses, obstacles).remedy()
    runs = calls.runs_of(tracer, uses)
    hoist = moved_out(program, same, repeats, to_top_level=True)
    if not runs:
        return Remedy(general, None, [Obstacle(made.site, unknown("is not seen in all its calls"))])
    own = [
        run.without(calls.arguments_of(use.site.node))
        for use, run in runs.items()
        if isinstance(use.site.node, ir.Call)
    ]
    if hoist and hoist.loop is None and (captured := _captured(tracer, made)):
        remedy = _make_method(tracer, made, own, uses, captured)
        reason = by_hand(
            f"reads {listed([quote(name) for name in sorted(captured)])} from around it"
        )
        return remedy or Remedy(general, None, [Obstacle(made.site, reason)])
    loop = None if hoist and hoist.loop is None else repeats.loops[-1]
    since = loop.start if loop else tracer.top_level.start + 1
    obstacles += _kept(tracer, [Lifetime(program, own, since, ends_with=loop)], made, uses)
    if hoist is None:
        return Remedy(general, None, [*obstacles, Obstacle(made.site, CANNOT_MOVE)])
    where = "before the loop" if loop else "at the top level"
    plan = plans.Plan(f"Make the function once, {where}", made.site.unit.path, hoist)
    return Remedy(general if obstacles else f"make it once, {where}", plan, obstacles)


def _kept(
    tracer: Tracer, lifetimes: list[Lifetime], made: Event, uses: list[Event]
) -> list[Obstacle]:
    """What stands in the way of keeping the traces that are now thrown away."""
    obstacles = tracer.judge([(each, {}) for each in lifetimes], is_traced=True).obstacles
    if not all(each.is_same(given) for each in lifetimes for given in _objects_given(uses)):
        obstacles.append(Obstacle(made.site, _OTHER_MODELS))
    return obstacles


def _captured(tracer: Tracer, made: Event) -> set[str]:
    """What a definition reads of the function that it is in."""
    unit, statement, _ = made.site
    if not isinstance(statement, ir.Define):
        return set()
    function = statement.function
    found = homes.definition(tracer, unit, function)
    if found is None or not isinstance(found[1], ir.Function):
        return set()
    nodes = [node for each in function.body for node in syntax.walk(each)]
    read = {node.id for node in nodes if isinstance(node, ir.Name)} - function.locals
    return read & found[1].locals - {function.name}


def _make_method(
    tracer: Tracer, made: Event, runs: list[Run], uses: list[Event], captured: set[str]
) -> Remedy | None:
    unit, statement, _ = made.site
    found = isinstance(statement, ir.Define) and homes.definition(tracer, unit, statement.function)
    if not found or not isinstance(method := found[1], ir.Function):
        return None
    home = homes.beside_function(tracer, runs, unit, method)
    if home is None or captured != {home.receiver} or len(found[0].decorators) > 1:
        return None
    change = plans.MakeMethod(statement.start, homes.method_prefix(runs[0], unit, method))
    plan = plans.Plan("Make the function a method", unit.path, change)
    obstacles = [*_kept(tracer, home.lifetimes, made, uses), *home.obstacles(made.site)]
    return Remedy(f"make it a method beside `{method.name}`", plan, obstacles)


def _objects_given(uses: list[Event]) -> list[list[Value]]:
    """A later trace, for another model or optimizer, could not make its variables."""
    columns = zip(*[use.arguments.values() for use in uses], strict=False)
    return [list(column) for column in columns if any(hasattr(v.base, "of_class") for v in column)]
