"""Tells a loop over steps from a loop over epochs."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.collections import Stream
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import Object, definition_of
from tf_leak_lint._analysis.domain.paths import (
    Entry,
    Loop,
    calls_around,
    loops_around,
    outward,
)
from tf_leak_lint._analysis.domain.values import Unknown, Value, Why
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import (
    CallsModel,
    ChoosesEager,
    Fits,
    FitsGenerator,
    Predicts,
)
from tf_leak_lint._libraries.tensorflow.events import (
    AddsOp,
    CallsCompiled,
    HintsAtGraphMode,
    LeavesTensorFlow,
    MakesCompiled,
)
from tf_leak_lint._libraries.tensorflow.values import Dataset, DatasetIterator
from tf_leak_lint._queries import batches
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT, MANY, OFTEN

OVER_STEPS = (LoopKind.FRAMEWORK, LoopKind.BATCHES, LoopKind.STRIDE)
OVER_A_STREAM = (*OVER_STEPS, LoopKind.CONDITION, LoopKind.ENDLESS)
_OVER_EPOCHS = (LoopKind.EPOCHS, LoopKind.FOLDS)


def is_epoch_loop(program: Program, loop: Loop) -> bool:
    """Whether one pass trains on a whole data set, which dwarfs anything done once beside it."""
    if loop.over in _OVER_EPOCHS:
        return True
    for event in program.within(loop, Trains, CallsCompiled):
        inner = [step for step in loops_around(event.path) if loop.start < step.start]
        if isinstance(event, FitsGenerator) or any(step.passes >= MANY for step in inner):
            return True
        if isinstance(event, Fits) and not is_minibatch_fit(program, event, loop):
            return True
    return False


def is_per_epoch(program: Program, repeats: Repetition) -> bool:
    """A loop inside another hot one is a loop over steps."""
    innermost, *outer = [loop for loop in repeats.loops if loop.passes >= MANY] or repeats.loops[:1]
    if innermost.over in _OVER_EPOCHS:
        return True
    if innermost.over in OVER_STEPS or outer or program.heat.interacts(innermost):
        return False
    return is_epoch_loop(program, innermost)


def model_input(program: Program, event: Event) -> Value | None:
    """The data given to `fit` or `predict`, unless it is a pipeline, a generator or a chunk."""
    given = event.arguments.get(0, "x")
    if given is None or isinstance(given.base, (Dataset, DatasetIterator, Object, Stream)):
        return None
    is_stepped = event.arguments.get(None, "steps", "steps_per_epoch")
    is_stepped = is_stepped if is_stepped and is_stepped.estimate != 1 else None
    return None if is_stepped or batches.is_chunk(program, given) else given


def is_minibatch_fit(program: Program, event: Event, loop: Loop) -> bool:
    given = model_input(program, event)
    if given is None or loop.over is LoopKind.FOLDS:
        return False
    epochs = event.arguments.get(3, "epochs", "nb_epoch")
    is_one_pass = epochs is None or epochs.estimate == 1
    if batches.is_small(given):
        is_brief = is_one_pass or (epochs is not None and (epochs.estimate or MANY) < MANY)
        return is_brief and (program.varies(given, loop) or loop.passes >= HOT)
    if event.arguments.get(None, "validation_data", "validation_split") or batches.is_whole(given):
        return False
    return is_one_pass and batches.is_next_input(program, given, loop)


def is_often(repeats: Repetition) -> bool:
    is_while = repeats.loops[0].over in (LoopKind.CONDITION, LoopKind.ENDLESS)
    return repeats.passes >= OFTEN and (repeats.known or is_while)


def is_meant_to_be_eager(program: Program, event: Event) -> bool:
    """Where the user has asked for eager execution."""
    called = {call.subject.base for call in (event, *program.within(event, CallsModel))}
    chosen = program.settings(ChoosesEager)
    return program.is_eager_by_choice or any(choice.subject.base in called for choice in chosen)


def is_compiled_otherwise(program: Program, event: Event, repeats: Repetition) -> bool:
    """A function on the way is given to `tf.function` too, so this run of it is eager by choice."""
    given = [definition_of(made.subject) for made in program.settings(MakesCompiled)]
    compiled = {function.definition for function in given if function is not None}
    return any(
        call.function in compiled
        for call in calls_around(event.path)
        if call.start > repeats.loops[-1].start
    )


def may_not_be_eager(program: Program, repeats: Repetition, *, from_entry: bool = False) -> bool:
    """Whether it may be building a graph, for a session or for a caller that is out of sight.

    With no caller in sight, only what would fail under tracing shows that it runs eagerly. A hot
    loop of its own shows it too, except with `from_entry`.
    """
    if program.settings(HintsAtGraphMode) and not program.shows_eager:
        return True
    entry = list(outward(repeats.loops[-1]))[-1] if from_entry else repeats.loops[-1]
    if not isinstance(entry, Entry) or entry.function is None:
        return False
    if program.within(entry, LeavesTensorFlow, Predicts):
        return False
    return not any(
        op.name == "tf.constant" and isinstance(given, Unknown) and given.why is Why.PARAMETER
        for op in program.within(entry, AddsOp)
        for given in op.arguments.positional[:1]
    )
