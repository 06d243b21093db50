from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import MakesModel, MakesOptimizer
from tf_leak_lint._libraries.tensorflow.events import AddsNode, OpensTape, open_tapes
from tf_leak_lint._queries import batches, links, steps, tapes
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import CallStep, Loop, calls_around, loops_around, outward
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL402", "eager-train-step", general=True)
def eager_train_step(program: Program) -> Iterator[Problem]:
    """A tape and an update of the weights run eagerly in a hot loop.

    Every op of the forward pass, the backward pass and the update is sent on its own from Python.
    It does not leak. The finding covers the model calls under the tape. Compiling only the forward
    pass saves little, since the update takes most of the time.

    It is not reported where `run_eagerly` or `run_functions_eagerly` is on. A step with no caller
    in sight has low confidence, unless it does something that would fail if its caller were traced.

    The source must show that:

    - the tape's gradients update weights;
    - that runs eagerly in a hot loop, and is meant to.

    Instead: move the tape and the update into one function under `@tf.function`, and pass it
    tensors or arrays.
    """
    reported = set()
    for tape in program.events(OpensTape):
        if not program.is_eager(tape) or open_tapes(tape.context):
            continue
        repeats = program.repeats(tape, at_least=HOT, for_time=True) or _per_call(program, tape)
        if repeats is None or not tapes.is_train_step(program, tape):
            continue
        body = next(step for step in outward(tape.path) if isinstance(step, (CallStep, Loop)))
        if body not in reported and not steps.is_meant_to_be_eager(program, tape):
            reported.add(body)
            repeats = repeats.doubted(
                links.EAGER,
                steps.may_not_be_eager(program, repeats)
                or steps.is_compiled_otherwise(program, tape, repeats),
            )
            yield Problem(
                tape,
                repeats,
                "this training step runs eagerly, one op at a time, on every pass",
                "move the tape and the update into one function under `@tf.function`",
            )


def _per_call(program: Program, tape: Event) -> Repetition | None:
    """A public method that makes one update from its arguments is called for each step."""
    entry = entry_of(tape)
    given = [v for work in program.within(tape, AddsNode) for v in work.arguments.values()]
    if entry is None or not batches.comes_from_caller(program, given, entry):
        return None
    owners = [step.receiver for step in calls_around(tape.path) if step.receiver is not None]
    is_building = bool(program.within(entry, MakesModel, MakesOptimizer))
    if not owners or is_building or loops_around(tape.path):
        return None
    return program.repeats_per_call(tape, owners[-1], for_time=True)
