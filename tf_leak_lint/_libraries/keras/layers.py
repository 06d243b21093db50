"""Layers, and the forward pass of a layer or a model."""

from __future__ import annotations

import re
from typing import TypeVar

from tf_leak_lint._analysis.domain.collections import series_of
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.objects import Class, class_of, is_traced
from tf_leak_lint._analysis.domain.values import Member, Unknown, Value, Why
from tf_leak_lint._analysis.interpreter import attributes, callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.keras.values import Configured, Layer, Model
from tf_leak_lint._libraries.making import making_of, run_body
from tf_leak_lint._libraries.members import STRUCTURE, member
from tf_leak_lint._libraries.tensorflow.events import open_tapes
from tf_leak_lint._libraries.tensorflow.names import recording
from tf_leak_lint._libraries.tensorflow.values import Tensor, Variable, is_symbolic
from tf_leak_lint._source import ir

library = Library("keras.layers")
library.type_names |= {"keras.Model", "keras.layers.Layer"}

TRACER = "keras"
TRACED_BY_KERAS = Invocation(
    Mode.TRACED, "Keras traces it once and runs it for every batch", tracer=TRACER
)
FORWARD = "call"
BODY, STACK = "<body>", "<stack>"  # cells of a layer
C = TypeVar("C", bound=Configured)
_ALSO_TAKE_TRAINING = frozenset({"objax", "flax", "haiku"})
# A method is named for what it does, and a model for what it is.
_ACTION = re.compile(
    r"_?(predict|get|compute|run|sample|select|choose|act|step|evaluate|update|apply|make|build)"
    r"(?!\w*(model|net|network)$)(_\w+)?"
)
_TRACED_METHODS = (FORWARD, "train_step", "test_step", "predict_step", "compute_loss")
TRACED_OVERRIDES = dict.fromkeys((*_TRACED_METHODS, "update_state", "result"), TRACED_BY_KERAS)
library.calls_overrides("keras.*", TRACED_OVERRIDES)


def own_class(call: Call) -> Class | None:
    """For a hook that makes the instances of a library's class and of those derived from it."""
    return call.subject if isinstance(call.subject, Class) else None


def configured(kind: type[C], call: Call, sources: tuple[Value, ...] = ()) -> C:
    site = call.machine.site(call.node)
    return kind(call.now, sources, own_class(call), call.name, call.arguments, site)


def note_body(call: Call, layer: Value, function: Value, *owners: Value) -> None:
    """Runs the layer's own code as Keras does, and keeps what it gives."""
    body = run_body(call, function, TRACED_BY_KERAS, *owners)
    call.machine.heap.cell(layer.base, BODY).value = body


# Among several `from keras... import *`, only a name that is spelt out can be placed.
_COMMON = (
    "Dense,Activation,Softmax,ReLU,LeakyReLU,Dropout,SpatialDropout{1,2}D,Flatten,Reshape,Add"
    ",Concatenate,Multiply,BatchNormalization,LayerNormalization,Embedding,LSTM,GRU,SimpleRNN"
    ",Bidirectional,TimeDistributed,InputLayer,Rescaling,Resizing,Random{Flip,Rotation,Zoom}"
    ",{Conv,Convolution,UpSampling,ZeroPadding}{1,2,3}D,{Separable,Depthwise}Conv2D,Conv2DTranspose"
    ",{,Global}{MaxPool,MaxPooling,AveragePooling}{1,2,3}D"
)


@library.function(f"keras.layers.{{[A-Z]*,*.[A-Z]*,{_COMMON}}}")
@library.subclass("keras.layers.*")
def make_layer(call: Call) -> Value:
    event = call.record(events.MakesLayer)
    event.result = configured(Layer, call, call.arguments.values())
    return event.result


@library.function("keras.layers.Lambda")
def _lambda(call: Call) -> Value:
    m, layer = call.machine, make_layer(call)
    for function in callbacks.functions_among(m, [call.argument(0, "function")]):
        note_body(call, layer, function, layer)
    return layer


@library.function("keras.layers.TFSMLayer")
def _saved_layer(call: Call) -> Value:
    event = call.record(events.LoadsModel)
    event.result = Layer(call.now, call.inputs, None, call.name)
    return event.result


library.function("keras.{,layers.}Input")(
    lambda call: Tensor(call.now, (), making=making_of(call), symbolic=True)
)
library.function("keras.layers.[a-z]*")(
    lambda call: Tensor(
        call.now, call.inputs, making=making_of(call), symbolic=is_symbolic(call.inputs)
    )
)


@library.method("keras.layers.Layer.{__call__,call}")
def _forward(call: Call) -> Value:
    m, layer = call.machine, call.subject
    forward = attributes.find_method(m, layer, FORWARD, call.node) if call.name != FORWARD else None
    is_eager_model = isinstance(layer.base, Model) and not (forward and is_traced(forward))
    event = call.record(events.CallsModel if is_eager_model else events.CallsLayer)
    state = m.heap.value(layer.base, STACK) if is_eager_model else None
    if forward is not None and _is_worth_following(call, is_eager_model):
        # The outermost call accounts for the eager cost of all the layers in it.
        mode = Mode.TRACED if m.context.mode is Mode.TRACED else Mode.OPAQUE
        with m.within(None, m.context._replace(mode=mode)):
            state = m.call(forward, call.arguments._replace(is_open=True), call.node)
    event.end = m.now
    symbolic = _wires_a_model(call) or is_symbolic(call.arguments.values())
    event.result = Tensor(m.now, call.inputs, making=making_of(call, state), symbolic=symbolic)
    return event.result


def _wires_a_model(call: Call) -> bool:
    """`Dense(8)(x)` on the parameter of a function with no caller in sight."""
    given, node = call.argument(0), call.node
    is_inline = isinstance(node, ir.Call) and isinstance(node.function, ir.Call)
    return is_inline and isinstance(given, Unknown) and given.why is Why.PARAMETER


def _is_worth_following(call: Call, is_eager_model: bool) -> bool:
    """Another file's eager forward pass holds nothing that its own file does not report.

    Under a tape, though, what it gives goes into the loss.
    """
    m, owner = call.machine, class_of(call.subject)
    is_own = owner is None or any(base.site.unit is m.unit for base in owner.order)
    is_compiled = isinstance(call.subject.base, Model) and not is_eager_model
    is_trained = is_eager_model and bool(open_tapes(m.context))
    return is_own or is_compiled or is_trained or m.context.mode is Mode.TRACED


_weights = member(
    lambda born, holder: series_of(born, Variable(born, holder), STRUCTURE, *holder), "weights"
)
_parts = member(lambda born, holder: series_of(born, None, STRUCTURE, *holder))
library.attribute("keras.layers.Layer.{,trainable_,non_trainable_}{variables,weights}")(_weights)
library.attribute("keras.layers.Layer.{layers,metrics}")(_parts)
library.guess(".{layers,variables,weights}", needs="tensorflow keras tf_keras")(_parts)
library.attribute("keras.layers.Layer.{input,output,inputs,outputs}")(
    member(lambda born, holder: Tensor(born, holder, symbolic=True))
)
library.setter("keras.layers.Layer.trainable")(recording(events.SetsTrainable))


@library.attribute("keras.layers.Layer.losses")
def _losses(call: Call) -> Value | None:
    call.record(events.ReadsLosses)
    return _parts(call)


@library.method("keras.Model.compute_loss")
@library.guess(".losses compute_loss")
def _reads_losses(call: Call) -> None:
    call.record(events.ReadsLosses)


def note_model(call: Call) -> None:
    """Use is evidence too, in a file that has to do with Keras."""
    m = call.machine
    if isinstance(call.subject.base, Unknown) and m.project.mentions_framework(m.frame.unit.path):
        call.record(events.ShowsModel)


@library.guess(".{trainable_variables,trainable_weights}")
def _weights_of_unknown(call: Call) -> Value | None:
    note_model(call)
    return _weights(call)


@library.guess("__call__")
def _call_unknown(call: Call) -> None:
    callee = call.subject.base
    is_method = isinstance(callee, Member) and bool(callee.name or _ACTION.fullmatch(callee.key))
    if "training" in call.arguments.keywords and not is_method:
        m = call.machine
        if not m.project.imports_any(m.frame.unit.path, _ALSO_TAKE_TRAINING):
            note_model(call)
