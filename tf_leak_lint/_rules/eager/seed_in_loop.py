from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._evidence import assess
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import DrawsInKeras
from tf_leak_lint._libraries.tensorflow.events import DrawsInTensorFlow, SetsSeed
from tf_leak_lint._queries import links, steps, traces
from tf_leak_lint._queries.distinct import Distinct
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import LoopKind
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY, VERY_OFTEN
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_NAME = "seed-in-loop"
_DRAWS_THAT_MATTER = 2500  # after a global seed: about 100 MiB


@rule("TFL405", _NAME, run_kinds=("seeds", "heap"))
def seed_in_loop(program: Program) -> Iterator[Problem]:
    """An eager random op gets an ever-new seed.

    The seed is an attribute of the op, so each value makes a kernel of its own, and TensorFlow
    caches them all. After `tf.random.set_seed`, an op with no `seed=` is given a new one on every
    call, which leaks in the same way on some versions. That has low confidence unless the loop
    trains, is endless or is known to be long. A constant `seed=` does not leak.

    The source must show that:

    - the draw runs eagerly in a hot loop;
    - its seed takes ever-new values, or a global seed is set.

    Instead: draw inside a `tf.function` or from a `tf.random.Generator`, or use a stateless op, as
    in `tf.random.stateless_normal(shape, seed=[step, 0])`, whose seed is an input.
    """
    for call in program.events(DrawsInTensorFlow):
        if isinstance(call, DrawsInKeras) or "." not in call.name or not program.is_eager(call):
            continue
        seed = call.arguments.get(None, "seed")
        if seed is None:
            yield from _after_global_seed(program, call)
        elif repeats := program.repeats(call, at_least=MANY):  # noqa: SIM102
            if varied := traces.varied(
                program, repeats, partial(Distinct.python_values, value=seed)
            ):
                yield Problem(
                    call,
                    varied,
                    f"{called(call)} makes and keeps a new kernel for each value of its seed",
                    "draw from a `tf.random.Generator` that is made once",
                )


def _after_global_seed(program: Program, call: Event) -> Iterator[Problem]:
    seeds = [seed for seed in program.settings(SetsSeed) if seed.time < call.time]
    if not program.holds_at(seeds, call) or call.arguments.is_open:
        return
    # Setting the seed again empties the cache.
    repeats = program.repeats(
        call,
        at_least=VERY_OFTEN,
        where=lambda loop: not program.each_pass(loop, SetsSeed),
        for_time=True,
    )
    if repeats and assess(_NAME, program.runtime, "global_seed").holds is not False:
        is_long = repeats.passes >= _DRAWS_THAT_MATTER and (
            repeats.known
            or any(
                x.over is LoopKind.ENDLESS or program.each_pass(x, Trains) for x in repeats.loops
            )
        )
        yield Problem(
            call,
            repeats.doubted(links.HOT_LOOP, not is_long).doubted(
                links.EAGER, steps.may_not_be_eager(program, repeats)
            ),
            f"after `set_seed`, {called(call)} makes and keeps a new kernel on every eager call",
            "draw from a `tf.random.Generator` that is made once, or inside a `tf.function`",
            case="global_seed",
            related=((seeds[-1].site, "sets the seed"),),
        )
