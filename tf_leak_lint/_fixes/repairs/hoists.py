"""Moves a load, an optimizer or `compile` out of a loop, where nothing can tell the difference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.events import CallsLibrary, CallsUnknown, Event, Mode
from tf_leak_lint._analysis.domain.objects import Static, class_of, definition_of
from tf_leak_lint._analysis.domain.paths import Entry, Guard, Loop, loops_around, outward
from tf_leak_lint._analysis.domain.values import String, Value
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions import models
from tf_leak_lint._fixes.conditions.captures import captures
from tf_leak_lint._fixes.conditions.lifetime import Lifetime, innermost
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, known, unknown
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.conditions.reconfiguring import reconfigurings
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import extent, line_of
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras import events as keras
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._libraries.keras.values import Optimizer
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, Assigns, TakesGradient
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.timeline import during
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._source import ir

CANNOT_MOVE = known("reads what the loop changes, or is not a statement that every pass runs")
_ONLY_READ = ("predict", "predict_on_batch", "evaluate", "summary", "__call__", "get_weights", "")
_HAS_STATE = known("starts the optimizer afresh, which would then keep its momentum")
_CHANGES = known("changes what is now set up anew on each pass")


def moved_out(
    program: Program, same: Sequence[Event], repeats: Repetition, *, to_top_level: bool = False
) -> plans.Hoist | None:
    """For a statement that only makes the thing, from what is the same on every pass."""
    unit, statement, node = same[0].site
    is_alone = isinstance(statement, ir.Define) or _is_only(statement, node)
    outermost = repeats.loops[-1]
    own = [
        loop.site.node
        for loop in repeats.loops
        if loop.site.unit is unit and loop.site.statement.scope == statement.scope
        if isinstance(loop.site.node, ir.Loop)
    ]
    function = statement.function if isinstance(statement, ir.Define) else None
    parameters = [*function.positional, *function.keyword_only] if function else []
    is_alone &= all(isinstance(each.default, ir.Constant | None) for each in parameters)
    if not is_alone or not _is_invariant(program, same, repeats):
        return None
    if not isinstance(statement, ir.Define) and any(_is_guarded(each, own) for each in same):
        return None
    if own and outermost.site.node is own[-1]:
        return plans.Hoist(statement.start, own[-1].start)
    is_in_function = bool(statement.scope) and not isinstance(outermost, Entry)
    return plans.Hoist(statement.start, None) if to_top_level and is_in_function else None


def _is_guarded(event: Event, loops: list[ir.Loop]) -> bool:
    """Whether a pass of these loops may skip it."""
    loop = innermost(event.path, loops[-1]) if loops else None
    guards = [step for step in outward(event.path) if isinstance(step, Guard)]
    return loop is not None and any(guard.start > loop.start for guard in guards)


def _is_only(statement: ir.Statement, node: ir.Node) -> bool:
    if isinstance(statement, ir.Assign):
        return statement.value is node and [type(each) for each in statement.targets] == [ir.Name]
    return isinstance(statement, ir.Evaluate) and statement.values == [node]


def _is_invariant(program: Program, same: Sequence[Event], repeats: Repetition) -> bool:
    return all(_reads_the_same(program, event, repeats) for event in same) and not any(
        program.varies(value, loop)
        for event in same
        for value in event.arguments.values()
        for loop in loops_around(event.path)
        if loop.start >= repeats.loops[-1].start or loop not in repeats.counts
    )


def _reads_the_same(program: Program, event: Event, repeats: Repetition) -> bool:
    """Whether nothing that its arguments read is changed by the loop."""
    run, loop = program.ask(Tracer).run_of_call(event), repeats.loops[-1]
    if run is None or not isinstance(event.site.node, ir.Call):
        return True  # a decorator
    lifetime = Lifetime(program, [run], loop.start, ends_with=loop)
    return not any(
        lifetime.obstacle_to_keeping(capture)
        for capture in run.ask(captures)
        if capture.site.node in run.own
    )


def _hoisted(
    program: Program, same: list[Event], problem: Problem, what: str, obstacles: list[Obstacle]
) -> Remedy:
    site, hoist = problem.cause.site, moved_out(program, same, problem.repeats)
    if hoist is None or hoist.loop is None:
        return Remedy(problem.help, None, [*obstacles, Obstacle(site, CANNOT_MOVE)])
    plan = plans.Plan(f"Move {what} before the loop", site.unit.path, hoist)
    move = f"move this statement before the loop at {line_of(site.unit, hoist.loop, site)}"
    is_ruled_out = any(each.reason.is_known for each in obstacles)
    return Remedy(problem.help if is_ruled_out else move, plan, obstacles)


def _left_loops(event: Event, problem: Problem) -> list[Loop]:
    """Those that the statement would leave on this path, innermost first."""
    around = [step for step in outward(event.path) if isinstance(step, Loop)]
    last = innermost(event.path, problem.repeats.loops[-1].site.node)
    return around[: around.index(last) + 1] if last else around


def load_once(program: Program, made: Event, problem: Problem) -> Remedy:
    """For a model that is loaded from the same place every time."""
    if problem.culprit is None:
        return Remedy(
            problem.help, None, [Obstacle(made.site, unknown("may be meant to give a fresh model"))]
        )
    process, (unit, _, node) = program.ask(Process), made.site
    same, obstacles = calls.on_every_path(program, made)
    obstacles.append(
        Obstacle(made.site, unknown("may give a model that keeps state between calls"))
    )
    if program.in_graph_mode(made):
        obstacles.append(Obstacle(made.site, known("loads into the graph that is current")))
    for event in same:
        obstacles += _changes_to(program, event)
    obstacles += _replacements(program, made, problem.repeats.loops[-1])
    remedy = _hoisted(program, same, problem, "the load", obstacles)
    if remedy.plan is not None or not _is_invariant(program, same, problem.repeats):
        return remedy
    decorator, spelt = "functools.lru_cache", "functools.lru_cache"
    if process.imports("streamlit"):
        decorator, spelt = "streamlit.cache_resource", "st.cache_resource"
    names = [part for part in syntax.walk(node) if isinstance(part, ir.Name)]
    keys = [
        n.id for n in names if all(isinstance(r.value.base, String) for r in process.results.of(n))
    ]
    plan = plans.Plan(
        "Load the model once", unit.path, plans.CacheCall(extent(node), decorator, tuple(keys))
    )
    return Remedy(f"load it in a function under `@{spelt}`", plan, obstacles)


def _changes_to(program: Program, made: Event) -> Iterator[Obstacle]:
    model, reason = made.result.base, known("may change the model, which each load now undoes")

    def touches(value: Value) -> bool:
        return model in viewed_by(value.base)

    for event in program.events(Event):
        if event is made or isinstance(event, keras.ShowsModel):
            continue
        flag = event.arguments.get(None, "training")
        is_read = event.name in _ONLY_READ and (not flag or flag.constant is False)
        is_shown = isinstance(event, CallsLibrary) and event.name in ("print", "len")
        if touches(event.subject) and not is_read:
            yield Obstacle(event.site, reason)
        elif not is_shown and any(map(touches, event.arguments.values())):
            yield Obstacle(event.site, unknown(reason.text))
    for write in program.writes:
        holder = write.cell.holder
        if write.time > made.time and isinstance(holder, Value) and touches(holder):
            yield Obstacle(write.site, reason)


def _replacements(program: Program, made: Event, loop: Loop) -> Iterator[Obstacle]:
    """A trial would end before a new file came, so any sign of one rules the fix out."""
    reason = known("may bring a new file, which has to be loaded when it changes")
    if loop.over in (LoopKind.CONDITION, LoopKind.ENDLESS):  # as a worker waits for another process
        yield Obstacle(made.site, known("may be there to load the file again when it changes"))
    for event in program.events(CallsLibrary, CallsUnknown, keras.UsesModel, Trains):
        modes = {value.constant for value in event.arguments.values()}
        is_write = event.name.endswith(("open", "GFile")) and not modes.isdisjoint(
            ("wb", "wb+", "w+b")
        )
        is_sign = is_write or isinstance(event, Trains) or in_graphs.may_replace_a_model(event.name)
        if is_sign and (loop.holds(event.time) or ((entry := entry_of(event)) and entry.function)):
            yield Obstacle(event.site, reason)


def _has_no_state(program: Program, optimizer: Value | None) -> bool:
    """Plain SGD, so a new one does what the old one would have done."""
    if optimizer is None or isinstance(optimizer.base, String):
        return optimizer is not None and str(optimizer.constant).lower() == "sgd"
    made = next(
        (e for e in program.events(keras.MakesOptimizer) if e.result is optimizer.base), None
    )
    if made is None or not made.name.endswith((".SGD", ".GradientDescentOptimizer")):
        return False
    given = made.arguments
    is_plain = len(given.values()) <= 1 and set(given.keywords) <= {"lr", "learning_rate"}
    is_plain &= class_of(optimizer) is None and not given.is_open
    return is_plain and all(value.estimate is not None for value in given.values())


def _changes_in(program: Program, loop: Loop) -> Iterator[Obstacle]:
    """All that a loop does to Keras's objects other than to run and to update them."""

    def is_keras(value: object) -> bool:
        parts = viewed_by(value.base) if isinstance(value, Value) else ()
        return any(isinstance(part, KERAS_OBJECTS) for part in parts)

    moments = [each.moment for each in program.ask(reconfigurings) if loop.holds(each.moment.time)]
    moments += program.within(loop, keras.SetsTrainable, keras.SetsOldLearningRate)
    moments += [e for e in program.within(loop, Assigns) if e.context.mode is not Mode.TRACED]
    moments += [
        write
        for write in during(program.writes, loop.start, loop.end)
        if is_keras(write.cell.holder) and write.cell.name[0] != "<"
        if write.cell.born < loop.start or isinstance(write.cell.holder, Optimizer)
    ]
    moments += [e for e in program.within(loop, keras.Fits) if "callbacks" in e.arguments.keywords]
    moments += [e for e in program.within(loop, CallsLibrary) if e.name.endswith("set_value")]
    yield from (Obstacle(moment.site, _CHANGES) for moment in moments)
    results = program.ask(Process).results
    for counting, _ in results.reads_of("iterations"):
        yield Obstacle(results.site(counting), known("may count from nought on each pass"))
    for event in program.within(loop, CallsUnknown):
        if any(map(is_keras, (event.subject, *event.arguments.values()))):
            yield Obstacle(event.site, unknown("may change the model or the optimizer"))
    for read in during(program.reads, loop.start, loop.end):
        is_traced = read.context.mode is Mode.TRACED and read.cell.born < loop.start
        for write in program.rewrites(read.cell, loop)[:1] if is_traced else ():
            yield Obstacle(read.site, known("is read anew by each trace, and changes"), write.site)


def make_optimizer_once(program: Program, made: Event, problem: Problem) -> Remedy:
    same, obstacles = calls.on_every_path(program, made)
    for event in same:
        loops = _left_loops(event, problem)
        if not _has_no_state(program, event.result):
            obstacles.append(Obstacle(made.site, _HAS_STATE))
        obstacles += _changes_in(program, loops[-1])
        if not _serves_one_model(program, event.result, loops):
            obstacles.append(Obstacle(made.site, known("may serve other variables on each pass")))
    return _hoisted(program, same, problem, "the optimizer", obstacles)


def _serves_one_model(program: Program, optimizer: Value, loops: list[Loop]) -> bool:
    """An optimizer refuses the variables that it was not first built for."""
    updates = [e for e in program.events(AppliesGradients) if e.subject.base is optimizer]
    sources = [e.arguments.get(1, "sources") for e in program.within(loops[-1], TakesGradient)]
    made_here = [v for v in sources if v is not None and loops[-1].holds(v.base.born)]
    trained = [v for v in sources if v not in made_here]
    trained += [leaf for value in made_here for leaf in leaves(program, value)]
    return len(updates) == len(sources) == 1 and all(
        value is not None and program.outlives(value, loop) for value in trained for loop in loops
    )


def compile_once(program: Program, call: Event, problem: Problem) -> Remedy:
    same, obstacles = calls.on_every_path(program, call)
    for event in same:
        loop, model = _left_loops(event, problem)[-1], event.subject
        optimizer = event.arguments.get(0, "optimizer")
        is_kept = optimizer is not None and isinstance(optimizer.base, Optimizer)
        is_kept = is_kept and program.outlives(optimizer or model, loop)
        if program.within(loop, Trains) and not is_kept and not _has_no_state(program, optimizer):
            obstacles.append(Obstacle(call.site, _HAS_STATE))
        if not all(program.outlives(model, each) for each in _left_loops(event, problem)):
            obstacles.append(Obstacle(call.site, known("is for another model on each pass")))
        obstacles += _changes_in(program, loop)
        obstacles += _others_on(program, event, loop)
        if not models.is_seen_whole(program, model):
            obstacles.append(Obstacle(call.site, models.NOT_SEEN))
        given = [leaf for value in event.arguments.values() for leaf in leaves(program, value)]
        is_plain = all(isinstance(v.base, (String, Optimizer, Static)) for v in given)
        if not is_plain or any(map(definition_of, given)) or models.has_own_code(program, model):
            reason = unknown("traces code or makes objects that may differ from pass to pass")
            obstacles.append(Obstacle(call.site, reason))
    return _hoisted(program, same, problem, "`compile`", obstacles)


def _others_on(program: Program, compiling: Event, loop: Loop) -> Iterator[Obstacle]:
    for event in program.within(loop, keras.UsesModel):
        if event.name in in_graphs.RUNNING_MEANS and not calls.is_discarded(event):
            yield Obstacle(event.site, known("needs `reset_metrics()` where this reset them"))
        is_other = event.subject.base is compiling.subject.base and event is not compiling
        if is_other and (isinstance(event, keras.Compiles) or event.time < compiling.time):
            yield Obstacle(event.site, known("would meet the model compiled in another way"))


def remove_clearing(program: Program, call: Event, problem: Problem) -> Remedy:
    """It has no plan: what a later layer, metric or log is called depends on it."""
    reason = known("also resets the names of layers and metrics, and the dtype policy")
    return Remedy(problem.help, None, [Obstacle(call.site, reason)])
