from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import CallsLayer, CallsModel
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._libraries.tensorflow.events import OpensTape, open_tapes
from tf_leak_lint._libraries.tensorflow.values import Tensor, is_symbolic
from tf_leak_lint._queries import batches, links, steps, tapes, workload
from tf_leak_lint._queries.events import CallsUnknown, Event, Mode
from tf_leak_lint._queries.paths import CallStep, calls_around, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._queries.values import SHAPE, Array, Object, Value, is_foreign_tensor, options
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_LAYERS_OF_THE_FIXTURE = 4
_LAYERS_OF_A_PASS = 2  # with fewer, tracing saves next to nothing


@rule("TFL401", "eager-model-call", general=True)
def eager_model_call(program: Program) -> Iterator[Problem]:
    """A model is called outside `tf.function` in a hot loop.

    An eager call runs the Python code of every layer and sends each op on its own. For a small
    model that takes several times as long as the arithmetic. It does not leak. A model's own method
    that runs its layers counts as a call of it.

    It is not reported where `run_eagerly` or `run_functions_eagerly` is on, for Keras 3 on another
    back end, or under the tape of a training step, which has to be compiled whole.

    The source must show that:

    - the callee is a Keras model, which no other use contradicts, and stays the same;
    - the call runs eagerly in a hot loop, and is meant to;
    - it is given a sample or a minibatch.

    Instead: make `tf.function(model)` once, where the model is made, and call that. Made in a
    helper that runs again and again, it is traced each time, and is slower than the eager call.
    """
    if program.may_leave_tensorflow and not program.events(OpensTape):
        return
    calls: list[Event] = [*program.model_events(CallsModel, CallsUnknown), *_own_methods(program)]
    for call in calls:
        if not program.is_eager(call) or is_symbolic([call.result]) or not _is_on_a_batch(call):
            continue
        repeats = program.repeats(call, call.subject, at_least=HOT, for_time=True)
        if repeats is None or steps.is_per_epoch(program, repeats) or _wires_a_model(program, call):
            continue
        if any(tapes.is_train_step(program, tape) for tape in open_tapes(call.context)):
            continue
        if steps.is_meant_to_be_eager(program, call):
            continue
        is_traced_too = steps.is_compiled_otherwise(program, call, repeats)
        repeats = repeats.doubted(
            links.EAGER, is_traced_too or steps.may_not_be_eager(program, repeats)
        )
        size = workload.size_of(program, call.subject)
        yield Problem(
            call,
            repeats,
            f"{called(call)} runs eagerly, one op at a time, on every pass",
            "compile the call once, where the model is made",
            scale=max(size.layers / _LAYERS_OF_THE_FIXTURE, 1) if size else 1,
        )


def _own_methods(program: Program) -> Iterator[Event]:
    """The calls from outside of a model's methods that only run its layers."""
    runs: dict[CallStep, list[Event]] = {}
    for layer in program.events(CallsLayer):
        steps_around = calls_around(layer.path) if layer.context.mode is Mode.EAGER else []
        for step in steps_around:
            if step.receiver is None or not isinstance(step.receiver.base, Model):
                break
            runs.setdefault(step, []).append(layer)
    for step, layers in runs.items():
        is_outermost = not any(outer in runs for outer in calls_around(step.parent)[:1])
        is_looped = any(step.holds(loop.start) for loop in loops_around(layers[0].path))
        if step.receiver and is_outermost and not is_looped and len(layers) >= _LAYERS_OF_A_PASS:  # noqa: SIM102
            if not program.within(step, Trains, CallsModel, OpensTape):
                first = layers[0]
                call = CallsModel(
                    step.site,
                    step.parent,
                    step.start,
                    first.context,
                    step.receiver,
                    first.arguments,
                    "",
                )
                call.result, call.end = layers[-1].result, step.end
                yield call


def _wires_a_model(program: Program, call: Event) -> bool:
    """Its input comes from `keras.Input`, by way of lists and tuples."""

    def enters(value: Value) -> bool:
        return not isinstance(value.base, (Object, Array)) and value.operator != SHAPE

    parts = program.ancestry(call.arguments.positional[:1], enters)
    return any(isinstance(part, Tensor) and part.symbolic for part in parts)


def _is_on_a_batch(call: Event) -> bool:
    """Not on a whole data set, where arithmetic outweighs Python, nor on a PyTorch tensor."""
    given = [option for value in call.arguments.values() for option in options(value)]
    return not any(map(is_foreign_tensor, given)) and not (given and batches.is_whole(given[0]))
