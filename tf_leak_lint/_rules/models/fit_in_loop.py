from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import Fits
from tf_leak_lint._queries import batches, steps
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._queries.vocabulary import counts_steps, goes_through_data
from tf_leak_lint._rules.problem import Problem, receiver_text
from tf_leak_lint._rules.registry import rule


@rule("TFL204", "fit-in-loop", run_kinds=("pipelines",))
def fit_in_loop(program: Program) -> Iterator[Problem]:
    """`fit` is called on one minibatch for each step.

    `fit` is made for whole epochs. Each call sets up an input pipeline and its callbacks, which
    takes far longer than one update does, and some versions never free that pipeline.
    `gc.collect()` does not help.

    One `fit` for each epoch, fold or trial on a whole data set is not reported.

    The source must show that:

    - the receiver is a Keras model, and stays the same;
    - the call runs eagerly in a hot loop;
    - it is given a minibatch.

    Instead: call `train_on_batch`, or a training step under `tf.function`.
    """
    for call in program.model_events(Fits):
        repeats = program.repeats(call, call.subject, at_least=HOT, for_time=True)
        if (
            repeats is None
            or not program.is_eager(call)
            or not _is_on_a_minibatch(program, call, repeats)
        ):
            continue
        if any(steps.is_minibatch_fit(program, call, loop) for loop in repeats.loops):
            yield Problem(
                call,
                repeats,
                "`fit` sets up a new input pipeline for every minibatch",
                f"call `{receiver_text(call)}.train_on_batch(...)` for a single batch of arrays",
            )


def _is_on_a_minibatch(program: Program, call: Event, repeats: Repetition) -> bool:
    """Other data on each pass may be a whole data set too, as for each of several subjects."""
    given = steps.model_input(program, call)
    return (given is not None and batches.is_small(given)) or any(
        loop.known
        or loop.over in steps.OVER_A_STREAM
        or counts_steps(loop)
        or goes_through_data(loop)
        for loop in repeats.loops
    )
