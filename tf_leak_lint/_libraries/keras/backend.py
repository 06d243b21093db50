"""`keras.backend`, `keras.ops` and `keras.random`."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.keras.values import BackendFunction
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import ops
from tf_leak_lint._libraries.tensorflow.events import AddsOp, RunsGraph

library = Library("keras.backend")
library.function("keras.backend.{random_normal,random_uniform,truncated_normal}")(ops.random_op)
library.function("keras.random.[a-z]*")(ops.op(kind=events.DrawsInKeras))
library.function("keras.ops.expand_dims")(ops.op(layouts.expanded))
library.function("keras.ops.convert_to_tensor")(ops.op(layouts.same))


# They make their assign ops once for each variable, and keep them.
library.function("keras.backend.{set_value,batch_set_value}")(lambda call: call.unknown())


@library.function("keras.backend.function")
def _function(call: Call) -> Value:
    event = call.record(AddsOp)
    event.result = BackendFunction(call.now, call.inputs)
    return event.result


@library.method("keras.backend.Function.__call__")
def _run(call: Call) -> Value:
    event = call.record(RunsGraph)
    event.result = Array(call.now, call.inputs, fresh=True)
    return event.result


@library.function("keras.backend.{eval,get_value,batch_get_value}")
def _evaluate(call: Call) -> Value:
    result = _run(call)
    return ops.leave(call, call.inputs[0], result) if call.inputs else result


@library.function("keras.ops.convert_to_numpy")
def _to_numpy(call: Call) -> Value | None:
    given = call.argument(0, "x")
    return given and ops.leave(call, given, Array(call.now, call.inputs, layouts.same(call)))
