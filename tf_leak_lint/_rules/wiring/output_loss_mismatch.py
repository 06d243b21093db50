from __future__ import annotations

import re
from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import (
    Compiles,
    UsesModel,
)
from tf_leak_lint._libraries.keras.values import Loss
from tf_leak_lint._libraries.tensorflow.events import (
    AddsOp,
)
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.fitting.outputs import LINEAR, SIGMOID, SOFTMAX, Output, output_of
from tf_leak_lint._queries.fitting.stages import making_of
from tf_leak_lint._queries.fitting.training_calls import LossFunction, compilations, loss_function
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import options, parts
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_TAKES_LOGITS = re.compile(
    r"tf\.(nn\.\w+_cross_entropy_with_logits(_v2)?|losses\.(\w*softmax|sigmoid)_cross_entropy)"
)


@rule("TFL701", "output-loss-mismatch", wrong_result=True)
@doubted_in_tests
def output_loss_mismatch(program: Program) -> Iterator[Problem]:
    """A model's output does not suit its loss.

    A softmax over one unit predicts 1 for everything, and a categorical loss on one unit is always
    0. A categorical loss takes logits or a relu for probabilities, unless it has `from_logits`. A
    second softmax, such as the one inside `tf.nn.softmax_cross_entropy_with_logits`, keeps the loss
    from falling. Of two losses for one output, Keras uses the first.

    Some forms that look wrong train as the right form does, and are not reported: a softmax with
    `from_logits=True`, a sigmoid with a categorical loss, and a linear unit with binary
    cross-entropy.

    The source must show that:

    - the output is the same on every branch that builds the model;
    - the loss is one of Keras's or TensorFlow's own, and the model has no `train_step`;
    - the loss is used: the model does not only predict, or serve as a part of another.

    Instead: give one unit a sigmoid and binary cross-entropy. Give several a softmax, or no
    activation and a loss with `from_logits=True`.
    """
    for event, compiled, model in program.ask(compilations):
        outputs, losses = model.outputs, compiled.losses
        if outputs is None or _is_never_used(program, event):
            continue
        if losses and len(losses) > len(outputs) == 1 and outputs[0].activation:
            yield Problem(
                event,
                ONCE,
                f"the model has one output{at(outputs[0].site)} and {len(losses)} losses, so "
                "only the first is used",
                "pass one loss, or a function that adds them up",
                "two_losses",
            )
            continue
        for position, output in enumerate(outputs):
            yield from _mismatch(event, output, compiled.loss_of(position, output))
    for call in program.events(AddsOp):
        if _TAKES_LOGITS.fullmatch(call.name):
            yield from _squashed_twice(program, call)
        elif isinstance(call.subject.base, Loss) or call.name.endswith("categorical_crossentropy"):
            scores = call.arguments.get(1, "y_pred", "output")
            loss = loss_function(call.subject, call.arguments)
            if scores is not None and loss.is_categorical and "axis" not in call.arguments.keywords:
                yield from _mismatch(call, output_of(program, scores), loss)


def _is_never_used(program: Program, compiles: Compiles) -> bool:
    """Whether the model is seen to be put to other uses, and this loss to none."""
    model, later = (
        compiles.subject.base,
        program.between(compiles.time + 1, program.record.now, UsesModel),
    )
    for use in later:
        given = [one.base for one in options(use.compilation)] if use.compilation else []
        if compiles.compilation in given and (isinstance(use, Trains) or "evaluate" in use.name):
            return False
    return any(
        use.name != "save" and model in parts.layers_of(program.heap, use.subject) for use in later
    )


def _mismatch(cause: Event, output: Output, loss: LossFunction | None) -> Iterator[Problem]:
    last = f"the last layer{at(output.site)}"
    if output.is_constant:
        yield Problem(
            cause,
            ONCE,
            f"{last} is a softmax over one unit, so every prediction is 1",
            "give it a sigmoid and binary cross-entropy, or a unit for each class",
        )
    elif output.is_squashed_twice:
        message = f"{last} takes the softmax of a softmax, so the loss cannot fall far"
        yield Problem(cause, ONCE, message, "remove one of the two", "twice")
    elif loss is None or not loss.is_categorical:
        return
    elif output.units == 1 and output.site is not None:
        yield Problem(
            cause,
            ONCE,
            f"{last} has one unit, so a categorical loss has no classes to tell apart",
            "use binary cross-entropy, or a unit for each class",
        )
    elif output.activation in (LINEAR, "relu") and loss.from_logits is False:
        is_linear = output.activation == LINEAR
        yield Problem(
            cause,
            ONCE,
            f"{last} gives {'logits' if is_linear else 'a relu'}, which the categorical loss takes "
            "for probabilities",
            "pass `from_logits=True` to the loss, or end in a softmax"
            if is_linear
            else "end in a softmax",
            "logits",
            culprit=loss.value if is_linear else None,
        )


def _squashed_twice(program: Program, call: Event) -> Iterator[Problem]:
    scores = call.arguments.get(1, "logits")
    if (made := making_of(scores)) and made.name.endswith("placeholder"):
        scores = call.arguments.get(0)  # the logits came first before TensorFlow 1.0
    output = output_of(program, scores) if scores else Output()
    if output.activation in (SOFTMAX, SIGMOID):
        yield Problem(
            call,
            ONCE,
            f"{called(call)} takes logits and is given a {output.activation}{at(output.site)}, so "
            "the loss cannot fall far",
            f"pass it what goes into the {output.activation}",
            "twice",
        )
