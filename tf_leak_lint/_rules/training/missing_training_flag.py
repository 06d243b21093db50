from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import RunsForward, SetsLearningPhase, SetsTrainable
from tf_leak_lint._libraries.keras.values import Layer, Model
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, OpensTape
from tf_leak_lint._libraries.tensorflow.values import Tensor, is_symbolic
from tf_leak_lint._queries import links, tapes
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import FORWARD, calls_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Arguments, Array, NoneValue, Unknown, Value, Why, parts
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir


@rule("TFL601", "missing-training-flag", wrong_result=True)
def missing_training_flag(program: Program) -> Iterator[Problem]:
    """A model with `BatchNormalization` or `Dropout` is trained without `training=True`.

    Outside `fit`, such layers run as they do for inference. Dropout drops nothing, and batch
    normalization never learns the statistics of the data.

    It is reported only under a tape that updates this model's weights, with such a layer in sight.
    Saliency maps, attacks, target networks, frozen or pretrained layers and a `call` that turns
    training on by itself are not reported.

    The source must show that:

    - the tape's gradients update this model's weights;
    - the call passes no flag;
    - the model has a layer that depends on the flag, and is neither frozen nor told otherwise.

    Instead: call `model(x, training=True)` in the training step.
    """
    if program.settings(SetsLearningPhase):
        return
    for tape in program.events(OpensTape):
        calls = _outermost([*program.within(tape, RunsForward), *_own_calls(program, tape)])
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


def _own_calls(program: Program, tape: Event) -> Iterator[RunsForward]:
    """The calls of a model that overrides `__call__`, which Keras never sees."""
    for step in program.record.calls:
        model = step.receiver
        if step.function.name != "__call__" or model is None or not tape.holds(step.start):
            continue
        inner = program.within(step, RunsForward)
        if isinstance(model.base, Model) and all(c.subject.base is not model.base for c in inner):
            node, names = step.site.node, list(step.parameters)[1:]
            if isinstance(node, ir.Call) and inner:
                written = {*names[: len(node.arguments)], *dict(node.keywords)}
                given = [(name, step.parameters[name]) for name in names if name in written]
                arguments = Arguments((), dict(given), is_open=len(given) < len(written))
                call = RunsForward(
                    step.site, step.parent, step.start, tape.context, model, arguments, ""
                )
                call.end = step.end
                yield call


def _outermost(calls: list[RunsForward]) -> list[RunsForward]:
    found: list[RunsForward] = []
    for call in sorted(calls, key=lambda call: call.time):
        found += [] if found and found[-1].holds(call.time) else [call]
    return found


def _leaves_flag_out(call: Event) -> bool:
    given = call.arguments
    flags = [value for value in given.positional[1:] if not _is_input(value)]
    return not flags and "training" not in given.keywords and not given.is_open


def _is_input(value: Value) -> bool:
    """Whether an argument is surely data, and no flag."""
    is_flag = any(isinstance(source.constant, bool) for source in value.base.sources)
    return isinstance(value.base, (Tensor, Array)) and not is_flag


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
    settled += [
        inner.subject
        for inner in program.within(call, RunsForward)
        if _has_own_flag(program, inner)
    ]
    layers = parts.layers_of(program.heap, call.subject)
    settled += [
        layer for layer in layers if parts.is_frozen(layer) or parts.turns_training_on(layer)
    ]
    excused = {layer for value in settled for layer in parts.layers_of(program.heap, value)}
    return next(
        (one for one in layers if one not in excused and parts.depends_on_training(one)), None
    )


def _has_own_flag(program: Program, call: Event) -> bool:
    """Whether a layer is told by a switch of the program's own, which Keras's flag does not set."""
    layer = call.subject.base
    is_sensitive = isinstance(layer, Layer) and parts.depends_on_training(layer)
    flag = call.arguments.get(1 if is_sensitive else None, "training")
    if flag is None or flag.base.constant is False or isinstance(flag.base, NoneValue):
        return False
    passes = [s for s in calls_around(call.path) if s.function.name in (FORWARD, "__call__")]
    handed_down = {value for step in passes for value in list(step.parameters.values())[2:]}
    return not any(
        value in handed_down or (isinstance(value, Unknown) and value.why is Why.PARAMETER)
        for value in program.ancestry([flag], lambda value: True)
    )
