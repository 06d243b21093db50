"""Moves a load, an optimizer or `compile` out of a loop, where nothing can tell the difference."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tf_leak_lint._analysis.domain.cardinality import Over
from tf_leak_lint._analysis.domain.events import CallsLibrary, CallsUnknown, Event, NotFollowed
from tf_leak_lint._analysis.domain.paths import Entry, Guard, Loop, loops_around, outward
from tf_leak_lint._analysis.domain.values import String, Value
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.lifetime import innermost
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.conditions.views import viewed_by
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.single_batches import RUNNING_MEANS
from tf_leak_lint._fixes.repairs.wording import extent, line_of
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras import events as keras
from tf_leak_lint._libraries.keras.values import Optimizer
from tf_leak_lint._libraries.tensorflow.events import Assigns
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._source import ir

COMPILE_ONCE = "compile once, and keep what changes, such as the learning rate, in a variable"
ONE_OPTIMIZER = "make it once, beside the model; `assign` to its `learning_rate` to change that"
_ONLY_READ = ("predict", "predict_on_batch", "evaluate", "summary", "__call__", "get_weights", "")
_MAY_REPLACE_A_FILE = re.compile(
    r"save|export|download|retrieve|sleep|shutil\.|subprocess\.|os\.(system|re|chdir)|Checkpoint"
    r"|write_bytes|extractall|symlink|h5py\.|gfile\.(copy|rename)|^rename$"
)
_KEEPS_STATE = re.compile(r"stateful\s*=|reset_states?\(")
_STREAMLIT = re.compile(r"(import|from)\s+streamlit")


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
    return not any(
        program.varies(value, loop)
        for event in same
        for value in event.arguments.values()
        for loop in loops_around(event.path)
        if loop.start >= repeats.loops[-1].start or loop not in repeats.counts
    )


def _hoisted(hoist: plans.Hoist, event: Event, what: str) -> Remedy:
    assert hoist.loop is not None
    where = line_of(event.site.unit, hoist.loop, event.site)
    plan = plans.Plan(f"Move {what} before the loop", event.site.unit.path, hoist)
    return Remedy(f"move this statement before the loop at {where}", plan)


def load_once(program: Program, made: Event, repeats: Repetition, advice: str) -> Remedy:
    """For a model that is loaded from the same place every time."""
    tracer, (unit, _, node) = program.ask(Tracer), made.site
    same = calls.on_every_path(tracer, made)
    is_streamlit = tracer.mentions(_STREAMLIT)
    if is_streamlit:
        advice = "load it in a function under `@st.cache_resource`"
    if not same or not _is_invariant(program, same, repeats) or tracer.mentions(_KEEPS_STATE):
        return Remedy(advice)
    if program.in_graph_mode(made) or not all(_is_only_read(program, each) for each in same):
        return Remedy(advice)
    if _may_be_replaced(program, repeats.loops[-1]):
        return Remedy(f"{advice}, and load it again only when its file has changed")
    if (hoist := moved_out(program, same, repeats)) is not None:
        return _hoisted(hoist, made, "the load")
    decorator = "streamlit.cache_resource" if is_streamlit else "functools.lru_cache"
    results = tracer.results
    names = [part for part in syntax.walk(node) if isinstance(part, ir.Name)]
    keys = [n.id for n in names if all(isinstance(r.value.base, String) for r in results.of(n))]
    change = plans.CacheCall(extent(node), decorator, tuple(keys))
    advice = advice if is_streamlit else "load it in a function under `@functools.lru_cache`"
    return Remedy(advice, plans.Plan("Load the model once", unit.path, change))


def _is_only_read(program: Program, made: Event) -> bool:
    model = made.result.base

    def touches(value: Value) -> bool:
        return model in viewed_by(value.base)

    for event in program.events(Event):
        if event is made or isinstance(event, keras.ShowsModel):
            continue
        flag = event.arguments.get(None, "training")
        if touches(event.subject) and (
            event.name not in _ONLY_READ or (flag and flag.constant is not False)
        ):
            return False
        is_harmless = isinstance(event, CallsLibrary) and event.name in ("print", "len")
        if not is_harmless and any(map(touches, event.arguments.values())):
            return False
    holders = [write.cell.holder for write in program.writes if write.time > made.time]
    return not any(isinstance(holder, Value) and touches(holder) for holder in holders)


def _may_be_replaced(program: Program, loop: Loop) -> bool:
    """A worker that loads in an endless loop waits for another process to write the file."""
    if loop.over in (Over.CONDITION, Over.ENDLESS) or program.within(loop, NotFollowed, Trains):
        return True
    return any(
        (_MAY_REPLACE_A_FILE.search(event.name) or _writes_bytes(event))
        and (loop.holds(event.time) or ((entry := entry_of(event)) and entry.function))
        for event in program.events(CallsLibrary, CallsUnknown, keras.UsesModel)
    )


def _writes_bytes(event: Event) -> bool:
    modes = {value.constant for value in event.arguments.values()}
    return event.name.endswith(("open", "GFile")) and not modes.isdisjoint(("wb", "wb+", "w+b"))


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
    return is_plain and not given.is_open and all(v.estimate is not None for v in given.values())


def _is_tampered_with(program: Program, loop: Loop) -> bool:
    """A learning rate is set, or what is trained changes."""
    if program.within(loop, keras.SetsTrainable, NotFollowed, Assigns):
        return True
    names = ("trainable", "lr", "learning_rate")
    if any(loop.holds(write.time) and write.cell.name in names for write in program.writes):
        return True
    fits = program.within(loop, keras.Fits)
    sets = [e for e in program.within(loop, CallsLibrary) if e.name.endswith("set_value")]
    return bool(sets) or any("callbacks" in fit.arguments.keywords for fit in fits)


def make_optimizer_once(program: Program, made: Event, repeats: Repetition) -> Remedy:
    same = calls.on_every_path(program.ask(Tracer), made)
    hoist = moved_out(program, same, repeats) if same else None
    is_plain = all(_has_no_state(program, each.result) for each in same)
    if hoist is None or not is_plain or _is_tampered_with(program, repeats.loops[-1]):
        advice = ONE_OPTIMIZER
        return Remedy(
            advice if is_plain else f"{advice}. It then keeps its momentum between updates"
        )
    return _hoisted(hoist, made, "the optimizer")


def compile_once(program: Program, call: Event, repeats: Repetition) -> Remedy:
    advice = COMPILE_ONCE
    same, loop = calls.on_every_path(program.ask(Tracer), call), repeats.loops[-1]
    hoist = moved_out(program, same, repeats) if same else None
    if hoist is None or _is_tampered_with(program, loop):
        return Remedy(advice)
    for event in same:
        optimizer = event.arguments.get(0, "optimizer")
        is_kept = (
            optimizer is not None
            and isinstance(optimizer.base, Optimizer)
            and program.outlives(optimizer, loop)
        )
        if program.within(loop, Trains) and not is_kept and not _has_no_state(program, optimizer):
            return Remedy(f"{advice}. The optimizer then keeps its momentum between passes")
    runs = program.within(loop, keras.RunsModel)
    if any(event.name in RUNNING_MEANS and not calls.is_discarded(event) for event in runs):
        return Remedy(f"{advice}. Call `reset_metrics()` where this reset them")
    others = [e for e in program.within(loop, keras.Compiles) if e.site.node is not call.site.node]
    if any(event.subject.base is call.subject.base for event in others):
        return Remedy(advice)
    return _hoisted(hoist, call, "`compile`")


def remove_clearing(program: Program, call: Event, repeats: Repetition) -> Remedy:
    """It also resets the names of layers and the dtype policy, for whatever is made later."""
    unit, statement, node = call.site
    since = loops_around(call.path)[-1].start
    makers = (keras.MakesLayer, keras.MakesModel, keras.Compiles, NotFollowed)
    later = [event for event in program.events(*makers) if event.time > since]
    if later:
        where = line_of(later[0].site.unit, later[0].site.node.start, call.site)
        return Remedy(
            f"call it once, after the loop: it also resets layer names and the dtype policy, on "
            f"which {where} may depend"
        )
    is_seen = not program.within(repeats.loops[0], keras.Fits, keras.Predicts, keras.Evaluates)
    has_policy = program.ask(Tracer).mentions(re.compile("set_(global_|dtype_)?policy"))
    if not is_seen or has_policy or not _is_only(statement, node) or program.shows_graph_mode(call):
        return Remedy("remove it")
    is_all = len(calls.on_every_path(program.ask(Tracer), call)) == 1
    plan = plans.Plan("Remove `clear_session()`", unit.path, plans.Remove(statement.start))
    return Remedy("remove it", plan if is_all else None)
