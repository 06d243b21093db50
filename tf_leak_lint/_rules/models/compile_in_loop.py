from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import Compiles
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._rules.problem import Problem, receiver_text
from tf_leak_lint._rules.registry import rule


@rule("TFL205", "compile-in-loop", run_kinds=("compiles", "optimizers"))
def compile_in_loop(program: Program) -> Iterator[Problem]:
    """A model that stays in use is compiled again and again.

    `compile` throws away the traced training step. The next `fit` or `train_on_batch` traces a new
    one, and the old ones are not freed.

    The source must show that:

    - the receiver is a Keras model, and stays the same;
    - it is compiled ten times or more.

    Instead: compile once. Change the learning rate with `optimizer.learning_rate.assign(...)`, and
    keep other settings of the loss in a `tf.Variable`.
    """
    for call in program.model_events(Compiles):
        if repeats := program.repeats(call, call.subject, at_least=MANY):
            yield Problem(
                call,
                repeats,
                f"`{receiver_text(call)}` is compiled, and so traced, again on every pass",
                "compile once, and keep what changes, such as the learning rate, in a variable",
            )
