"""What `fit` and its kin run of the project's code: steps, losses, metrics and callbacks."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._analysis.domain.values import Number, Value, Why, unknown
from tf_leak_lint._analysis.interpreter import attributes, callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.keras.layers import (
    FORWARD,
    TRACED_BY_KERAS,
    configured,
    note_body,
    own_class,
)
from tf_leak_lint._libraries.keras.parts import layers_of
from tf_leak_lint._libraries.keras.values import BatchSequence, Callback, Model
from tf_leak_lint._libraries.making import run_body
from tf_leak_lint._libraries.members import member

library = Library("keras.training")
COMPILED_WITH = "<compiled with>"

_BATCH = Invocation(Mode.EAGER, "Keras calls it for every batch")
_EPOCH = Invocation(Mode.EAGER, "Keras calls it for every epoch", LoopKind.EPOCHS)
_HOOKS = {
    **{
        f"on_{stage}batch_{end}": _BATCH
        for stage in ("", "train_", "test_", "predict_")
        for end in ("begin", "end")
    },
    **dict.fromkeys(("on_epoch_begin", "on_epoch_end"), _EPOCH),
}
_SEQUENCES = "keras.utils.{,*.}{Sequence,PyDataset}"

library.calls_overrides("keras.callbacks.*", _HOOKS)
library.calls_overrides(_SEQUENCES, {"__getitem__": _BATCH})
library.subclass(_SEQUENCES)(lambda call: BatchSequence(call.now, (), own_class(call)))
library.attribute("keras.callbacks.Callback.model")(member(Model))


@library.function("keras.callbacks.{[A-Z]*,EarlyStopping,ModelCheckpoint,ReduceLROnPlateau}")
@library.function("keras.callbacks.{LearningRateScheduler,TensorBoard,CSVLogger}")
@library.subclass("keras.callbacks.*")
def _callback(call: Call) -> Value:
    event = call.record(events.MakesCallback)
    event.result = configured(Callback, call)
    return event.result


@library.function("keras.callbacks.LambdaCallback")
def _lambda_callback(call: Call) -> Value:
    made = _callback(call)
    call.machine.heap.populate(made, call.arguments.keywords)
    return made


def run_steps(call: Call, step: str) -> tuple[Value, ...]:
    """Returns what stands for the model's output in the project's own losses and metrics."""
    m = call.machine
    listeners = [
        listener
        for listener in callbacks.flattened(m, [call.argument(None, "callbacks")])
        if class_of(listener) or any(m.heap.value(listener.base, name) for name in _HOOKS)
    ]
    epochs = call.argument(3, "epochs")
    counted = Cardinality(1 if epochs is None else epochs.estimate, LoopKind.EPOCHS)
    with m.within(Loop(m.site(call.node), counted, _EPOCH.loop) if listeners else None):
        compiled_with = m.heap.value(call.subject.base, COMPILED_WITH)
        owners = [call.subject, *([compiled_with] if compiled_with else [])]
        for layer, forward in _forward_passes(call, step):
            note_body(call, layer, forward, *owners)
        traced = _traced_by(call, step, compiled_with)
        bodies = [run_body(call, function, TRACED_BY_KERAS, *owners) for function in traced]
        for listener in listeners:
            _notify(call, listener)
    return tuple([given for body in bodies for given in body.parameters[1:2]])


def _forward_passes(call: Call, step: str) -> list[tuple[Value, Value]]:
    """The project's own `call` methods that Keras runs, each with its layer."""
    m, model = call.machine, call.subject
    if attributes.find_method(m, model, step, call.node):
        return []
    if forward := attributes.find_method(m, model, FORWARD, call.node):
        return [(model, forward)]
    own = [layer for layer in layers_of(m.heap, model) if layer.of_class]
    return [(one, f) for one in own if (f := attributes.find_method(m, one, FORWARD, call.node))]


def _traced_by(call: Call, step: str, compiled_with: Value | None) -> list[Value]:
    m, model = call.machine, call.subject

    def methods(holder: Value, *names: str) -> list[Value]:
        return [found for n in names if (found := attributes.find_method(m, holder, n, call.node))]

    traced = methods(model, step)
    for given in callbacks.flattened(m, [compiled_with], 3) if step != "predict_step" else ():
        if class_of(given) is not None:  # a loss or a metric of the project's own
            traced += methods(given, "__call__", FORWARD, "update_state")
        elif callbacks.is_function(m, given):
            traced.append(given)
    return traced


def _notify(call: Call, listener: Value) -> None:
    m = call.machine
    attributes.put(m, listener, "model", call.subject, call.node)
    for name, invocation in _HOOKS.items():
        if (hook := attributes.find(m, listener, name, call.node)) is not None:
            per_epoch = invocation._replace(loop="") if invocation is _EPOCH else invocation
            with callbacks.invoking(m, hook, per_epoch, call.node):
                index = Number(m.now, (), counts=True, fresh=True)
                logs = unknown(m.now, Why.PARAMETER, fresh=True)
                m.call(hook, Arguments([index, logs], is_open=True), call.node)
