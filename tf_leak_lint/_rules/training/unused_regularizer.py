from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import (
    ReadsLosses,
)
from tf_leak_lint._libraries.keras.values import Layer, Model
from tf_leak_lint._libraries.tensorflow.events import (
    AddsOp,
    AppliesGradients,
    MakesVariable,
    OpensTape,
)
from tf_leak_lint._libraries.tensorflow.values import Variable
from tf_leak_lint._queries import tapes
from tf_leak_lint._queries.events import CallsUnknown, Event, NotFollowed, Write
from tf_leak_lint._queries.fitting.models import ModelDescription
from tf_leak_lint._queries.fitting.references import model_around
from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.paths import can_both_run
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Value, parts
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_ADDS_PENALTIES = (
    *("REGULARIZATION_LOSSES", "get_regularization_loss", "get_regularization_losses"),
    *("get_total_loss", "create_train_op", "l2_loss", "apply_regularization"),
)
_REBUILDS = frozenset(
    {"to_json", "to_yaml", "get_config", "clone_model", "load_model", "add_loss", "from_config"}
)


@rule("TFL606", "unused-regularizer", wrong_result=True)
@doubted_in_tests
def unused_regularizer(program: Program) -> Iterator[Problem]:
    """A layer has a regularizer whose penalty never reaches the loss.

    A regularizer only adds a term to `model.losses`, or to a collection of the graph. `fit` adds
    those terms to the loss, and a training step of the program's own has to do so itself. A
    regularizer that is set on a layer which is already built adds no term at all.

    The source must show that:

    - the step updates the weights of a layer that has a regularizer;
    - nothing reads its `losses` or the collection, calls `compute_loss` or puts the weights
      themselves into the loss;
    - a model on whose layer one is set is then trained, and is not first rebuilt or loaded again.

    Instead: add `sum(model.losses)` to the loss under the tape, and pass a regularizer to the
    layer's constructor.
    """
    yield from _left_out_under_tapes(program)
    yield from _left_out_of_graphs(program)
    for write in program.writes:
        name, holder = write.cell.name, write.cell.holder
        if name.endswith("_regularizer") and name != "activity_regularizer":  # noqa: SIM102
            if isinstance(holder, Value) and parts.is_penalty(write.value):
                yield from _set_too_late(program, write, holder)


def _left_out_under_tapes(program: Program) -> Iterator[Problem]:
    for tape in program.events(OpensTape):
        for gradient in tapes.gradients_from(program, tape):
            models = [
                one for one in tapes.differentiated(program, gradient) if isinstance(one, Model)
            ]
            layers = [
                layer
                for model in sorted(models, key=lambda model: model.born)
                for layer in ModelDescription(program, model).regularized(gradient.time)
            ]
            if not layers or not tapes.is_train_step(program, tape):
                continue
            if not _may_add_penalty(program, tape, gradient, models):
                yield Problem(
                    gradient,
                    ONCE,
                    f"the loss leaves out `model.losses`, so the "
                    f"`{parts.regularizer_of(layers[0].settings)}` of "
                    f"`{layers[0].class_name}`{at(layers[0].site)} has no effect",
                    "add `sum(model.losses)` to the loss under the tape",
                )


def _may_add_penalty(program: Program, tape: Event, gradient: Event, models: list[Model]) -> bool:
    if program.may_hide(tape, "losses"):
        return True
    for read in program.settings(ReadsLosses):
        holder = read.subject.base
        own = {layer for model in models for layer in parts.layers_of(program.heap, model)}
        if not isinstance(holder, Layer) or own.intersection(parts.layers_of(program.heap, holder)):
            return True
    unseen = program.within(tape, CallsUnknown, NotFollowed)
    if any(value.base in models for call in unseen for value in call.arguments.values()):
        return True
    terms = program.ancestry(gradient.arguments.values()[:1], lambda value: value.born >= tape.time)
    return any(isinstance(term.base, Variable) for term in terms)


def _left_out_of_graphs(program: Program) -> Iterator[Problem]:
    for step in program.events(AppliesGradients, AddsOp):
        if step.name not in ("minimize", "compute_gradients"):
            continue
        entry = entry_of(step)
        if entry is None or not program.in_graph_mode(step):
            continue
        built = program.between(entry.start, step.time, AddsOp, MakesVariable)
        layer = next((one for one in built if parts.regularizer_of(one.arguments)), None)
        if layer is None or not can_both_run(layer.path, step.path):
            continue
        if not program.mentions_any(*_ADDS_PENALTIES):
            yield Problem(
                step,
                ONCE,
                "the loss leaves out the graph's regularization losses, so the "
                f"`{parts.regularizer_of(layer.arguments)}` of {called(layer)}{at(layer.site)} has "
                "no effect",
                "add `tf.compat.v1.losses.get_regularization_loss()` to the loss",
            )


def _set_too_late(program: Program, write: Write, layer: Value) -> Iterator[Problem]:
    model = model_around(layer)
    if model is None or model is layer or not ModelDescription(program, model).is_built:
        return
    if _REBUILDS.isdisjoint(write.unit.module.referenced | program.unit.module.referenced):  # noqa: SIM102
        if any(call.event.time > write.time for call in program.ask(training_calls)):
            yield Problem(
                write,
                ONCE,
                f"the model{at(model.site)} is already built, so setting `{write.cell.name}` on "
                "its layer adds no penalty",
                "pass it to the layer's constructor, or rebuild the model from `to_json()` and "
                "load its weights again",
                "built",
            )
