from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.events import TracesItself
from tf_leak_lint._queries import links, steps
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL108", "hidden-function", run_kinds=("functions", "traces"))
def hidden_function(program: Program) -> Iterator[Problem]:
    """`tape.jacobian` or `tf.vectorized_map` is called eagerly in a hot loop.

    Each eager call wraps its work in a new `tf.function`, traces it, runs it once and drops it.

    The source must show that:

    - the call is in a hot loop;
    - it runs eagerly.

    Instead: put the call, with its tape, in a `tf.function` that is made once.
    """
    for call in program.events(TracesItself):
        uses_pfor = call.arguments.get(None, "experimental_use_pfor")
        if not program.is_eager(call) or (uses_pfor is not None and not uses_pfor.constant):
            continue
        if repeats := program.repeats(call, at_least=HOT, for_time=True):
            yield Problem(
                call,
                repeats.doubted(links.EAGER, steps.may_not_be_eager(program, repeats)),
                f"{called(call)} traces a new `tf.function` on every eager call",
                "move it, with its tape, into a `tf.function` that is made once",
            )
