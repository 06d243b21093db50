from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis import batches, change
from tf_leak_lint._analysis.events import Event
from tf_leak_lint._analysis.paths import Loop, loops_around
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.values import Value
from tf_leak_lint._knowledge.vocabulary import Effect, Kind, Mark, Style
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import KEPT

_WORK = (Effect.CALLS_MODEL, Effect.CALLS_LAYER, Effect.CALLS_UNKNOWN, Effect.CALLS_COMPILED)


@rule("TFL403", "tape-spans-loop", run_kinds=("heap",))
def tape_spans_loop(program: Program) -> Iterator[Problem]:
    """A gradient tape stays open around a loop over batches.

    A tape keeps every activation that it may need for the backward pass, so memory grows with each
    batch until the tape ends.

    A loop over the time steps of one sequence or episode needs that, and is not reported.

    Instead: open a tape for each batch. To make one update from many batches, add up their
    gradients.
    """
    for work in program.events(*_WORK, Effect.ADDS_OP):
        if not work.context.tapes or not program.is_eager(work):
            continue
        tape = work.context.tapes[0]
        inside = [loop for loop in loops_around(work.path) if tape.holds(loop.start)]
        over_batches = [loop for loop in inside if _is_over_batches(program, work, loop)]
        if over_batches and program.repeats(work, where=inside.__contains__).passes >= KEPT:
            yield Problem(
                tape,
                (),
                "this tape stays open around a loop over batches, and keeps every activation",
                "open a tape for each batch, and add up the gradients if they make one update",
                related=((over_batches[-1].site, "runs under it"),),
            )


def _is_over_batches(program: Program, work: Event, loop: Loop) -> bool:
    if loop.style is Style.BATCHES or program.within(loop, Effect.APPLIES_GRADIENTS):
        return True
    if any(
        loops_around(drawn.path)[:1] == [loop] for drawn in program.within(loop, Effect.ITERATES)
    ):
        return True  # `next(batches)`
    if work.effect is not Effect.CALLS_COMPILED and not program.is_model(work.subject):
        return False
    inputs = work.arguments.positional
    parts = change.ancestry(inputs, lambda value: loop.holds(value.born))
    if any(part.cell and program.rewrites(part.cell, loop) for part in parts):
        return False  # a state that is carried from pass to pass: these are time steps
    return any(
        batches.is_minibatch_of(value, loop) or _is_loader_item(value, loop) for value in inputs
    )


def _is_loader_item(value: Value, loop: Loop) -> bool:
    """`for x, y in loader: model(x)`. One step of an episode would be given a batch axis first."""
    is_unpacked = value.kind is Kind.UNKNOWN and value.marks & Mark.UNPACKED
    return bool(is_unpacked) and any(source.loop is loop for source in value.sources)
