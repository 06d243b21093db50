"""How much work a repeated statement does: its passes, and the arithmetic of its model."""

from __future__ import annotations

import math
from typing import NamedTuple

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import Loop, branches_around
from tf_leak_lint._analysis.domain.values import Rows, Value
from tf_leak_lint._libraries.events import ReadsVolume, Trains, Waits
from tf_leak_lint._libraries.handlers import USER_ACTION
from tf_leak_lint._libraries.keras.events import CallsModel, Evaluates, MakesModel, Predicts
from tf_leak_lint._libraries.tensorflow.events import OpensTape, open_tapes
from tf_leak_lint._queries import batches, steps, syntax, tapes
from tf_leak_lint._queries.fitting.models import ModelDescription
from tf_leak_lint._queries.fitting.sizes import Size
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._source import ir

# The passes that a hot loop of unknown length is taken to make, by what it goes through.
_BY_HAND = 10  # each waits for a person
_EPOCHS = _MODELS = 10
_BATCHES = 100
_SAMPLES = 500
_STEPS = 1000

_USUAL_BATCH = 32
_MULTIPLICATIONS_A_MS = 1e8  # between a CPU and a GPU
_VOLUME_MS = 1000.0  # the arithmetic on a 3D scan


class Workload(NamedTuple):
    passes: float  # an estimate; infinite if it does not end
    shown_passes: float  # of the loops whose length the source shows
    may_skip: bool  # a branch or an exit may leave out some of those
    is_training_step: bool
    is_beside_training_step: bool  # the innermost loop makes one update on each pass
    arithmetic_ms: float | None = None  # of one call of the model that it runs
    inner_calls: float = 0  # of models, that the inner loops of one pass are shown to make


def workload_of(program: Program, cause: Moment, repeats: Repetition) -> Workload:
    is_sample = _takes_one_sample(cause)
    passes = shown = repeats.passes
    for index, (loop, count) in enumerate(repeats.counts.items()):
        if not loop.known or loop.over is LoopKind.ENTRY:
            usual = program.ask(_usual_passes, loop, is_sample=is_sample, is_innermost=index == 0)
            passes, shown = passes * usual / count, shown / count
    innermost = next(iter(repeats.loops), None)
    workload = Workload(
        passes,
        shown,
        any(_is_guarded(cause, loop) or program.ask(_has_exit, loop) for loop in repeats.loops),
        isinstance(cause, (Trains, OpensTape))
        or any(tapes.is_train_step(program, tape) for tape in open_tapes(cause.context)),
        innermost is not None and program.ask(_updates_once_a_pass, innermost),
    )
    if not isinstance(cause, (CallsModel, Predicts, Evaluates)):
        return workload
    if innermost is not None:
        workload = workload._replace(inner_calls=program.ask(_inner_calls, innermost))
    if innermost is not None and program.each_pass(innermost, ReadsVolume):
        return workload._replace(arithmetic_ms=_VOLUME_MS)
    if (size := size_of(program, cause.subject)) is None:
        return workload
    work = size.multiplications * _rows(program, cause.arguments.get(0, "x"))
    return workload._replace(arithmetic_ms=work / _MULTIPLICATIONS_A_MS)


def size_of(program: Program, model: Value) -> Size | None:
    return program.ask(_size, model.base)


def _size(program: Program, model: Value) -> Size | None:
    return ModelDescription(program, model).size


def _updates_once_a_pass(program: Program, loop: Loop) -> bool:
    return program.heat.trains(loop) and not steps.is_epoch_loop(program, loop)


def _inner_calls(program: Program, loop: Loop) -> float:
    def is_inner(other: Loop) -> bool:
        return other.known and other.start > loop.start

    calls = program.within(loop, CallsModel, Predicts, Evaluates)
    return max((program.count(c, where=is_inner, for_time=True).passes for c in calls), default=0)


def _usual_passes(program: Program, loop: Loop, *, is_sample: bool, is_innermost: bool) -> float:
    if loop.reason == USER_ACTION.loop or _waits_for_a_person(program, loop):
        return _BY_HAND
    if loop.over is LoopKind.FRAMEWORK or (
        loop.over is LoopKind.ENDLESS and not _has_exit(program, loop)
    ):
        return math.inf
    if loop.over is not LoopKind.ENTRY and not program.heat.is_shown(loop):
        return 1
    if loop.over is not LoopKind.ENDLESS and steps.is_epoch_loop(program, loop):
        return _EPOCHS
    if program.heat.trains(loop) or program.heat.interacts(loop):
        return _STEPS
    if program.each_pass(loop, MakesModel):
        return _MODELS
    if not is_innermost:
        return _BATCHES if loop.over is LoopKind.RECORDS else _EPOCHS
    return _SAMPLES if is_sample or loop.over in (LoopKind.RECORDS, LoopKind.ENTRY) else _BATCHES


def _takes_one_sample(cause: Moment) -> bool:
    given = cause.arguments.get(0, "x") if isinstance(cause, Event) else None
    return given is not None and Rows.ONE in batches.rows_of(given)


def _waits_for_a_person(program: Program, loop: Loop) -> bool:
    return any(not _is_guarded(wait, loop) for wait in program.within(loop, Waits))


def _is_guarded(moment: Moment, loop: Loop) -> bool:
    return any(branch.start > loop.start for branch in branches_around(moment.path))


def _has_exit(_: Program, loop: Loop) -> bool:
    """Whether a `break` or a `return` may end it early."""
    node = loop.site.node
    pending = [(statement, True) for statement in node.body] if isinstance(node, ir.Loop) else []
    for statement, is_own in pending:
        keyword = statement.keyword if isinstance(statement, ir.Jump) else ""
        if keyword == "return" or (keyword == "break" and is_own):
            return True
        is_own &= not isinstance(statement, ir.Loop)
        pending += [(inner, is_own) for block in syntax.blocks_of(statement) for inner in block]
    return False


def _rows(program: Program, given: Value | None) -> float:
    if given is None:
        return _USUAL_BATCH
    return (
        1 if batches.is_one_row(program, given) else given.base.layout.length.size or _USUAL_BATCH
    )
