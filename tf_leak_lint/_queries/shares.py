"""Signs that the overhead of a model's call is a small share of what its program does."""

from __future__ import annotations

from collections.abc import Iterable

from tf_leak_lint._analysis.domain.aliases import LoopItem, Part, Picked, aliases, loads
from tf_leak_lint._analysis.domain.cardinality import Over
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.paths import (
    Guard,
    Loop,
    calls_around,
    can_both_run,
    loops_around,
    outward,
)
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._libraries.events import ReadsClock, ReadsVolume, Trains, Waits
from tf_leak_lint._libraries.images import VOLUME_READERS
from tf_leak_lint._libraries.keras import parts
from tf_leak_lint._libraries.keras.events import (
    CallsLayer,
    CallsModel,
    Fits,
    FitsGenerator,
    RunsModel,
)
from tf_leak_lint._queries import batches, steps, syntax
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT, VERY_OFTEN
from tf_leak_lint._source import ir

_OPEN_ENDED = (Over.ENDLESS, Over.CONDITION, Over.FRAMEWORK)


def is_negligible(program: Program, call: Event, repeats: Repetition) -> bool:
    return (
        _waits_for_a_person(program, repeats.loops[0])
        or _is_only_timed(program, call, repeats)
        or _is_on_a_volume(program, call, repeats.loops[0])
    )


def _waits_for_a_person(program: Program, loop: Loop) -> bool:
    return any(
        not any(
            isinstance(step, Guard) and not step.decided and step.start > loop.start
            for step in outward(wait.path)
        )
        for wait in program.within(loop, Waits)
    )


def _is_only_timed(program: Program, call: Event, repeats: Repetition) -> bool:
    """A counted loop gives it the same input between two readings of a clock, and does no more."""
    loop = repeats.loops[0]
    if loop.over is not Over.COUNT or program.within(loop, Trains):
        return False
    if any(program.varies(value, loop) for value in call.arguments.values()):
        return False
    clocks = [c for c in program.events(ReadsClock) if c.path is loop or c.path is loop.parent]
    before = [clock for clock in clocks if clock.time < call.time]
    after = [clock for clock in clocks if clock.time > call.time]
    if not before or not after or before[-1].path is not after[0].path:
        return False
    timed = program.between(before[-1].time, after[0].time, RunsModel, CallsModel)
    return all(loop.holds(run.time) for run in timed)


def _is_on_a_volume(program: Program, call: Event, loop: Loop) -> bool:
    """The arithmetic on a 3D scan takes seconds."""
    if program.each_pass(loop, ReadsVolume) or program.may_hide(loop, *VOLUME_READERS):
        return True
    return any(map(parts.convolves_volumes, parts.layers_of(program.heap, call.subject)))


def spans_many_batches(call: Event) -> bool:
    """The author sets a batch size and asks for a progress bar, so expects to wait for it."""
    given, size = call.arguments.get(0, "x"), call.arguments.get(None, "batch_size")
    verbose = call.arguments.get(None, "verbose")
    if given is None or size is None or verbose is None or batches.is_small(given):
        return False
    return verbose.constant == 1 and size.estimate != 1


def is_on_a_split(program: Program, given: Value, repeats: Repetition) -> bool:
    """Rows that were drawn before the loops, in unknown number, are a split and no minibatch."""
    outermost = repeats.loops[-1]
    if batches.is_one_row(program, given) or repeats.passes >= VERY_OFTEN:
        return False
    return any(
        part.layout.sampled and not outermost.holds(part.born) and not part.layout.length.size
        for part in program.ancestry([given], batches.is_data)
    )


def is_one_of_a_chain(program: Program, call: Event) -> bool:
    """`for layer in layers: x = layer(x)` is a forward pass, which has to be compiled whole.

    So are the other calls of its function, and a model that stands between bare layers.
    """
    function = next(iter(calls_around(call.path)), None)
    beside = program.within(function, CallsModel, CallsLayer, CallsUnknown) if function else [call]
    return any(
        _is_a_link(program, each) or (isinstance(each, CallsLayer) and _feeds(program, each, call))
        for each in beside
        if each.site.statement.scope == call.site.statement.scope
    )


def _feeds(program: Program, layer: Event, call: Event) -> bool:
    if layer.time >= call.time or layer.path is not call.path:
        return False
    made_from = program.ancestry(call.arguments.values(), lambda part: part.born >= layer.time)
    return any(part.base is layer.result.base for part in made_from) and any(
        each.time > call.time and each.path is call.path for each in program.events(CallsLayer)
    )


def _is_a_link(program: Program, call: Event) -> bool:
    _, statement, node = call.site
    if not isinstance(statement, ir.Assign) or not isinstance(node, ir.Call):
        return False
    loop = next(iter(loops_around(call.path)), None)
    is_item = any(isinstance(alias, (LoopItem, Part, Picked)) for alias in aliases(call.subject))
    if loop is None or statement.value is not node or not is_item or loads(call.subject):
        return False
    if not program.varies(call.subject, loop) or (
        loop.passes >= HOT and program.heat.is_shown(loop)
    ):
        return False
    return not _names(statement.targets).isdisjoint(_names(node.arguments))


def _names(nodes: Iterable[ir.Node]) -> set[str]:
    return {part.id for node in nodes for part in syntax.walk(node) if isinstance(part, ir.Name)}


def is_beside_training(program: Program, call: Event, repeats: Repetition) -> bool:
    """A pass over held-out batches, made once or seldom by a program that trains at length."""
    entry, given = entry_of(call), call.arguments.get(0)
    if entry is None or any(loop.over in _OPEN_ENDED for loop in repeats.loops):
        return False
    outermost = repeats.loops[-1]
    if repeats.known or outermost.over is Over.EPOCHS or program.within(outermost, Trains):
        return False
    if given is not None and (
        batches.is_one_row(program, given)
        or batches.is_fed_back(program, given, call.result, repeats.loops[0])
    ):
        return False
    return any(
        can_both_run(update.path, call.path) and _is_long(program, update, entry)
        for update in program.within(entry, Trains)
    )


def _is_long(program: Program, update: Event, entry: Loop) -> bool:
    if isinstance(update, (Fits, FitsGenerator)):
        return not steps.is_minibatch_fit(program, update, entry)
    return program.count(update, for_time=True).passes >= HOT
