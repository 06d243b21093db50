from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.events import (
    AppliesGradients,
    Assigns,
    MakesVariable,
    TakesGradient,
)
from tf_leak_lint._queries import tapes
from tf_leak_lint._queries.events import CallsUnknown, Event
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Alias, Collection, Value, parts
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir

_TRAINED = Link("trained", "the layer is trained")


@rule("TFL609", "untracked-variable", wrong_result=True)
@doubted_in_tests
def untracked_variable(program: Program) -> Iterator[Problem]:
    """On Keras 3, a layer keeps a trainable `tf.Variable`.

    Keras 2 took such a variable for one of the layer's weights. Keras 3 does not, so it is never
    trained, and is not saved with the model.

    The source must show that:

    - it is an attribute of a layer or a model, and is not made with `trainable=False`;
    - the layer is trained, by `fit` or by a gradient for the weights of its model;
    - it is no counter: it starts as no whole number, and nothing assigns to it;
    - no gradient is taken for it by name.

    Instead: make it with `self.add_weight(...)`.
    """
    variables = {e.result: e for e in program.events(MakesVariable) if e.name == "tf.Variable"}
    for write in program.writes if variables else ():
        layer = write.cell.holder
        if not isinstance(layer, Layer) or layer.of_class is None:
            continue
        if write.cell.name in program.ask(_assigned_attributes):
            continue
        for value in program.ancestry([write.value], _holds_others):
            made = variables.get(value)
            if made and _is_weight(made) and not _is_updated_by_hand(program, made, layer):
                yield Problem(
                    made,
                    ONCE.doubted(_TRAINED, layer not in program.ask(_trained_layers)),
                    f"Keras 3 does not track a `tf.Variable`, so `{write.cell.name}` of "
                    f"`{layer.of_class.name}` is never trained or saved",
                    "make it with `self.add_weight(...)`",
                    by_version=True,
                )


def _trained_layers(program: Program) -> set[Layer]:
    models = [event.subject for event in program.events(Trains)]
    models += [
        one for e in program.events(TakesGradient) for one in tapes.differentiated(program, e)
    ]
    return {layer for model in set(models) for layer in parts.layers_of(program.heap, model)}


def _assigned_attributes(program: Program) -> set[str]:
    """By name, since a callback or a helper may set one on a model that is not known."""
    found = set()
    for _, node, _ in program.record.results:
        match node:
            case ir.Call(
                function=ir.Attribute(name="set_value"), arguments=[ir.Attribute() as to, _]
            ):
                found.add(to.name)
            case ir.Call(function=ir.Attribute(value=ir.Attribute(name=name), name=method)):
                found.update([name] if method.startswith("assign") else [])
    return found


def _holds_others(value: Value) -> bool:
    return isinstance(value, (Alias, Collection))


def _is_weight(made: Event) -> bool:
    given = made.arguments
    trainable, first = given.get(1, "trainable"), given.get(0, "initial_value")
    is_trainable = not given.is_open if trainable is None else trainable.constant is True
    return is_trainable and not (first and isinstance(first.constant, int))


def _is_updated_by_hand(program: Program, made: Event, layer: Layer) -> bool:
    variable, owner = made.result, layer.of_class
    if owner and any(map(owner.defines, ("trainable_variables", "trainable_weights"))):
        return True
    if any(variable in tapes.differentiated(program, one) for one in program.events(TakesGradient)):
        return True
    uses = program.events(Assigns, AppliesGradients, CallsUnknown)
    return any(
        value.base is variable for use in uses for value in (use.subject, *use.arguments.values())
    )
