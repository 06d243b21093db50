"""Optimizers: Keras's, and those of `tf.train`."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Member, Value
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.keras.layers import configured
from tf_leak_lint._libraries.keras.values import Optimizer
from tf_leak_lint._libraries.members import member
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients
from tf_leak_lint._libraries.tensorflow.names import recording
from tf_leak_lint._libraries.tensorflow.ops import any_op, op
from tf_leak_lint._libraries.tensorflow.values import Variable

library = Library("keras.optimizers")
_CLASSES = "keras.optimizers.{,legacy.}[A-Z]* tf.train.*Optimizer"
_TYPE = "keras.optimizers.Optimizer"


@library.function(f"{_CLASSES} keras.optimizers.{{Adam,AdamW,Nadam,SGD,RMSprop,Adagrad,Adadelta}}")
@library.subclass(_CLASSES)
def make_optimizer(call: Call) -> Value:
    event = call.record(events.MakesOptimizer)
    event.result = configured(Optimizer, call, call.arguments.values())
    return event.result


library.method(f"{_TYPE}.{{apply_gradients,apply}}")(op(kind=AppliesGradients))
library.guess("apply_gradients")(op(kind=AppliesGradients))
library.method(f"{_TYPE}.minimize")(op(kind=AppliesGradients, runs=ONCE))
library.method(f"{_TYPE}.{{compute_gradients,get_gradients,get_updates}}")(any_op)
_rate = library.attribute(f"{_TYPE}.learning_rate")(member(Variable, "learning_rate"))
library.attribute(f"{_TYPE}.iterations")(
    member(lambda born, holder: Variable(born, holder, counts=True))
)
library.setter(f"{_TYPE}.lr")(recording(events.SetsOldLearningRate))


@library.attribute(f"{_TYPE}.lr")
def _rate_by_its_old_name(call: Call) -> Value | None:
    call.record(events.NeedsKeras2)
    return _rate(call)


@library.guess("lr=", needs="tensorflow keras")
def _set_rate_of_unknown(call: Call) -> None:
    """`model.optimizer.lr = ...`. The event's subject is the model."""
    optimizer = call.subject.base
    if isinstance(optimizer, Member) and optimizer.key == "optimizer":
        call.record(events.SetsOldLearningRate)


def has_old_rate_that_matters(made: events.MakesOptimizer) -> bool:
    """Whether one of Keras's current optimizers is given an `lr=` other than its default."""
    package, _, name = made.name.rpartition(".")
    rate, optimizer = made.arguments.get(None, "lr"), made.result
    if rate is None or package != "keras.optimizers" or made.arguments.get(0, "learning_rate"):
        return False
    is_default = rate.constant == (0.01 if name == "SGD" else 0.001)
    return not is_default and isinstance(optimizer, Optimizer) and optimizer.of_class is None
