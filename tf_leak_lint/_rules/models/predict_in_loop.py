from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import Evaluates, Predicts
from tf_leak_lint._queries import batches, steps
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import calls_around
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT, VERY_OFTEN
from tf_leak_lint._queries.values import Value
from tf_leak_lint._rules.problem import Problem, receiver_text
from tf_leak_lint._rules.registry import rule


@rule("TFL203", "predict-in-loop", run_kinds=("pipelines",))
def predict_in_loop(program: Program) -> Iterator[Problem]:
    """`predict` or `evaluate` is called for each step, frame, file or request.

    They are made for a whole data set. Each call sets up an input pipeline and its callbacks, which
    takes far longer than a small batch does, and some versions never free that pipeline. A public
    function that predicts on a batch of exactly one is reported with no loop in sight.

    A call once per epoch or fold on a whole data set, a call in a rarely taken branch and a call in
    graph mode are not reported.

    The source must show that:

    - the receiver is a Keras model, and stays the same;
    - the call runs eagerly in a hot loop, or once for each item of a caller;
    - it is given a sample or a minibatch.

    Instead: make `tf.function(model)` once and call that. For a single batch of arrays,
    `predict_on_batch` and `test_on_batch` do not leak. A plain `model(x)` runs eagerly, which is
    slow too.
    """
    for call in program.model_events(Predicts, Evaluates):
        given = steps.model_input(program, call)
        if given is None or not program.is_eager(call):
            continue
        repeats = program.repeats(call, call.subject, at_least=HOT, for_time=True)
        repeats = repeats if repeats and _is_per_step(program, call, given, repeats) else None
        if not (repeats and repeats.is_established):
            repeats = _per_item(program, call, given) or repeats
        if repeats is not None:
            yield Problem(
                call,
                repeats,
                f"`{call.name}` sets up a new input pipeline for every call",
                _advice(call),
            )


def _advice(call: Event) -> str:
    model = receiver_text(call)
    instead = f"`{model}.predict_on_batch(...)`"
    if isinstance(call, Evaluates):
        instead = f"`{model}.reset_metrics()` and then `{model}.test_on_batch(...)`"
    return f"call {instead} for a single batch of arrays"


def _per_item(program: Program, call: Event, given: Value) -> Repetition | None:
    """A function that predicts on its one argument is made to be called for each item."""
    entry = entry_of(call)
    if entry is None or not isinstance(call, Predicts) or not batches.is_one_row(program, given):
        return None
    if _is_override(call):
        return None  # its callers choose the batch, as they do for Keras's own method
    if program.within(entry, Trains) or not batches.comes_from_caller(program, [given], entry):
        return None
    return program.repeats_per_call(call, call.subject, for_time=True)


def _is_override(call: Event) -> bool:
    """Whether it is the `super().predict(...)` in a model's own `predict`."""
    return any(
        step.function.name == call.name
        and step.receiver
        and step.receiver.base is call.subject.base
        for step in calls_around(call.path)[:1]
    )


def _is_per_step(program: Program, call: Event, given: Value, repeats: Repetition) -> bool:
    if steps.is_per_epoch(program, repeats):
        return batches.is_small(given) and steps.is_often(repeats)
    if batches.is_small(given):
        return True
    innermost, is_whole = repeats.loops[0], batches.is_whole(given)
    is_stream = innermost.over in steps.OVER_A_STREAM
    if any(batches.is_next_input(program, given, loop) for loop in repeats.loops):
        is_per_file = not is_whole or batches.is_loaded_within(program, given, repeats.loops[-1])
        return is_per_file and (isinstance(call, Predicts) or is_stream)
    if batches.is_fed_back(program, given, call.result, innermost):
        return not is_whole
    return innermost.passes >= VERY_OFTEN and (innermost.known or is_stream) and not is_whole
