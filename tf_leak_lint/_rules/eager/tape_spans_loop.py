from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.tensorflow.events import (
    AddsOp,
    AppliesGradients,
    CallsCompiled,
    Iterates,
    open_tapes,
)
from tf_leak_lint._queries import batches
from tf_leak_lint._queries.events import CallsUnknown, Event
from tf_leak_lint._queries.paths import Loop, LoopKind, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._queries.values import UNPACKED, Loaded, LoopItem, Unknown, Value
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL403", "tape-spans-loop", run_kinds=("heap",))
def tape_spans_loop(program: Program) -> Iterator[Problem]:
    """A gradient tape stays open around a loop over batches.

    A tape keeps every activation that it may need for the backward pass, so memory grows with each
    batch until the tape ends.

    A loop over the time steps of one sequence or episode needs that, and is not reported.

    The source must show that:

    - the loop is under the tape, and makes ten passes or more;
    - it goes over batches, and not over time steps.

    Instead: open a tape for each batch. To make one update from many batches, add up their
    gradients.
    """
    for work in program.events(RunsForward, CallsUnknown, CallsCompiled, AddsOp):
        around = open_tapes(work.context)
        if not around or not program.is_eager(work):
            continue
        inside = [loop for loop in loops_around(work.path) if around[0].holds(loop.start)]
        over_batches = [loop for loop in inside if _is_over_batches(program, work, loop)]
        repeats = over_batches and program.repeats(work, at_least=MANY, where=inside.__contains__)
        if repeats:
            yield Problem(
                around[0],
                repeats,
                "this tape stays open around a loop over batches, and keeps every activation",
                "open a tape for each batch, and add up the gradients if they make one update",
                related=((over_batches[-1].site, "runs under it"),),
            )


def _is_over_batches(program: Program, work: Event, loop: Loop) -> bool:
    if loop.over is LoopKind.BATCHES or program.within(loop, AppliesGradients):
        return True
    if any(loops_around(drawn.path)[:1] == [loop] for drawn in program.within(loop, Iterates)):
        return True  # `next(batches)`
    if not isinstance(work, CallsCompiled) and not program.is_model(work.subject):
        return False
    inputs = work.arguments.positional
    made_from = program.ancestry(inputs, lambda value: loop.holds(value.born))
    if any(isinstance(part, Loaded) and program.rewrites(part.cell, loop) for part in made_from):
        return False  # a state that is carried from pass to pass: these are time steps
    return any(
        batches.is_minibatch_of(program, value, loop) or _is_loader_item(value, loop)
        for value in inputs
    )


def _is_loader_item(value: Value, loop: Loop) -> bool:
    """`for x, y in loader: model(x)`. One step of an episode would be given a batch axis first."""
    is_unpacked = isinstance(value, Unknown) and value.operator == UNPACKED
    return is_unpacked and any(isinstance(s, LoopItem) and s.loop is loop for s in value.sources)
