from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._knowledge.vocabulary import Effect, Kind
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import HOT


@rule("TFL108", "hidden-function", run_kinds=("functions", "traces"))
def hidden_function(program: Program) -> Iterator[Problem]:
    """`tape.jacobian` or `tf.vectorized_map` is called eagerly in a hot loop.

    Each eager call wraps its work in a new `tf.function`, traces it, runs it once and drops it.

    Instead: put the call, with its tape, in a `tf.function` that is made once.
    """
    for call in program.events(Effect.TRACES_ITSELF):
        uses_pfor = call.arguments.keywords.get("experimental_use_pfor")
        if not program.is_eager(call) or (uses_pfor is not None and not uses_pfor.constant):
            continue
        is_on_tape = call.subject.kind in (Kind.TAPE, Kind.EXTERNAL)
        repeats = program.repeats(call, for_time=True)
        if is_on_tape and repeats.passes >= HOT:
            yield Problem(
                call,
                repeats.loops,
                f"{called(call)} traces a new `tf.function` on every eager call",
                "move it, with its tape, into a `tf.function` that is made once",
            )
