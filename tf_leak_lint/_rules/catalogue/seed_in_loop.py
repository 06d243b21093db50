from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.variety import Variety
from tf_leak_lint._knowledge.vocabulary import Effect, Mark
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import KEPT


@rule("TFL405", "seed-in-loop", run_kinds=("seeds", "heap"))
def seed_in_loop(program: Program) -> Iterator[Problem]:
    """An eager random op gets an ever-new `seed=`.

    The seed is an attribute of the op, so each value makes a kernel of its own, and TensorFlow
    caches them all. A constant seed and `tf.random.set_seed` do not leak.

    Instead: use a stateless op, as in `tf.random.stateless_normal(shape, seed=[step, 0])`, whose
    seed is an input.
    """
    for call in program.events(Effect.ADDS_OP):
        seed = call.arguments.keywords.get("seed")
        if seed is None or not call.marks & Mark.FRESH or not program.is_eager(call):
            continue
        repeats = program.repeats(call)
        if repeats.passes >= KEPT and Variety(program, repeats.loops).python_values(seed) >= KEPT:
            yield Problem(
                call,
                repeats.loops,
                f"{called(call)} makes and keeps a new kernel for each value of its seed",
                "use the `stateless_` form of the op, with `seed=[step, 0]`",
            )
