from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import RunsForward, SetsLearningPhase, SetsTrainable
from tf_leak_lint._libraries.keras.values import Layer, Model
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, OpensTape
from tf_leak_lint._libraries.tensorflow.values import is_symbolic
from tf_leak_lint._queries import links, tapes
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import parts
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL601", "missing-training-flag", wrong_result=True)
def missing_training_flag(program: Program) -> Iterator[Problem]:
    """A model with `BatchNormalization` or `Dropout` is trained without `training=True`.

    Outside `fit`, such layers run as they do for inference. Dropout drops nothing, and batch
    normalization never learns the statistics of the data.

    It is reported only under a tape that updates this model's weights, with such a layer in sight.
    Saliency maps, attacks, target networks, frozen or pretrained layers and a `call` that turns
    training on by itself are not reported.

    Instead: call `model(x, training=True)` in the training step.
    """
    if program.settings(SetsLearningPhase):
        return
    for tape in program.events(OpensTape):
        calls = _outermost(program.within(tape, RunsForward))
        bare = [
            call
            for call in calls
            if _leaves_flag_out(call) and isinstance(call.subject.base, Model)
        ]
        if not bare or not any(map(_changes_weights, tapes.updates_from(program, tape))):
            continue
        gradients = tapes.gradients_from(program, tape)
        trained = {
            value for gradient in gradients for value in tapes.differentiated(program, gradient)
        }
        trained |= {
            layer
            for model in trained
            if isinstance(model, Model)
            for layer in parts.layers_of(program.heap, model)
        }
        # Beside a call that says which it is, one that does not is a target or an evaluation.
        trained -= {call.subject.base for call in calls if not _leaves_flag_out(call)}
        for call in bare:
            if call.subject.base in trained and (layer := _sensitive_layer(program, call)):
                yield Problem(
                    call,
                    ONCE.doubted(links.OUTSIDE_TESTS, program.is_in_test(call)),
                    f"{called(call)} is trained without `training=True`, so its "
                    f"`{layer.class_name}` runs as it does for inference",
                    "pass `training=True`",
                )


def _changes_weights(update: Event) -> bool:
    """Not a sum of gradients that is kept for its own sake."""
    return isinstance(update, AppliesGradients) or update.name == "assign_sub"


def _outermost(calls: list[RunsForward]) -> list[RunsForward]:
    found: list[RunsForward] = []
    for call in calls:
        found += [] if found and found[-1].holds(call.time) else [call]
    return found


def _leaves_flag_out(call: Event) -> bool:
    given = call.arguments
    return len(given.positional) <= 1 and "training" not in given.keywords and not given.is_open


def _sensitive_layer(program: Program, call: Event) -> Layer | None:
    """One that is not frozen, and that no call tells for itself whether it is being trained."""
    settled = [
        event.subject
        for event in program.events(SetsTrainable)
        if not event.arguments.positional[0].constant
    ]
    for inner in program.events(RunsForward):
        flag = inner.arguments.get(None, "training")
        is_wiring = is_symbolic([inner.result])
        if flag and (flag.base.constant is True or (flag.constant is False and is_wiring)):  # noqa: SIM102
            if is_wiring or call.holds(inner.time):
                settled.append(inner.subject)
    layers = parts.layers_of(program.heap, call.subject)
    settled += [
        layer for layer in layers if parts.is_frozen(layer) or parts.turns_training_on(layer)
    ]
    excused = {layer for value in settled for layer in parts.layers_of(program.heap, value)}
    return next(
        (one for one in layers if one not in excused and parts.depends_on_training(one)), None
    )
