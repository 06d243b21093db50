"""Gradient tapes."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.tensorflow import events
from tf_leak_lint._libraries.tensorflow.ops import op
from tf_leak_lint._libraries.tensorflow.values import Tape

library = Library("tensorflow.tapes")
library.function("tf.GradientTape")(lambda call: Tape(call.now, ()))
library.function("horovod.tensorflow.DistributedGradientTape")(lambda call: call.argument(0))


@library.method("tf.GradientTape.__enter__")
def _open(call: Call) -> Value:
    call.machine.open_scope(call.record(events.OpensTape))
    return call.subject


library.method("tf.GradientTape.gradient")(op(kind=events.TakesGradient))
library.guess("gradient", needs="tensorflow")(op(kind=events.TakesGradient))
library.method("tf.GradientTape.{jacobian,batch_jacobian}")(op(kind=events.TracesItself))
library.method("tf.GradientTape.watch")(lambda call: call.unknown())


@library.method("tf.GradientTape.stop_recording")
def _stop_recording(call: Call) -> Value:
    """It is only ever the manager of a `with`, which restores the scopes."""
    m = call.machine
    others = [scope for scope in m.context.scopes if scope.subject.base is not call.subject.base]
    m.context = m.context._replace(scopes=tuple(others))
    return call.unknown()
