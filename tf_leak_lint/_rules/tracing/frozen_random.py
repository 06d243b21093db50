from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import DrawsRandom
from tf_leak_lint._libraries.keras.events import DrawsInKeras, MakesLayer
from tf_leak_lint._libraries.tensorflow.events import DrawsInTensorFlow, MakesVariable
from tf_leak_lint._queries import effects, traces
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import FORWARD, calls_around, calls_since
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Number
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL106", "frozen-random", wrong_result=True)
def frozen_random(program: Program) -> Iterator[Problem]:
    """`numpy.random` or `random` is drawn in traced code that runs many times.

    Python runs only while tracing. The one value that it draws becomes a constant in the graph, so
    every later call gets the same "random" number. So does `keras.random` with an integer seed in
    a layer's `call`, on every back end.

    The source must show that:

    - the draw is traced, by `tf.function`, a pipeline or a step that Keras can run;
    - the graph runs again with no new trace;
    - the value is no first value of a variable, and no seed.

    Instead: draw with `tf.random`, or draw outside and pass the value as a tensor. Give
    `keras.random` a `keras.random.SeedGenerator` that the layer keeps.
    """
    for draw in program.events(DrawsRandom):
        repeats = traces.replays(program, draw)
        if repeats and not _initializes(program, draw):
            yield Problem(
                draw,
                repeats,
                f"{called(draw)} is drawn once, while tracing, and every call reuses that value",
                "draw with `tf.random`, or draw outside and pass the value as a tensor",
            )
    for seeded in program.events(DrawsInKeras):
        seed = seeded.arguments.get(None, "seed")
        in_call = any(step.function.name == FORWARD for step in calls_around(seeded.path))
        if in_call and seed and isinstance(seed.base, Number) and seed.base.constant is not None:
            yield Problem(
                seeded,
                ONCE,
                f"{called(seeded)} has an integer seed, so every call draws the same numbers",
                "keep a `keras.random.SeedGenerator` on the layer, and pass that as the seed",
                case="keras_seed",
            )


def _initializes(program: Program, draw: Event) -> bool:
    """A first value for a variable or a layer is meant to be drawn once."""
    callers, trace = calls_around(draw.path), draw.context.trace
    if not callers or traces.is_in_set_up(draw):
        return True
    if trace is not None and effects.is_lazy_set_up(draw, trace.start):
        return True
    # A seed for one of TensorFlow's own draws freezes nothing.
    traced = [] if trace is None else calls_since(draw.path, trace.start)
    end = (traced or callers[:1])[-1].end
    for use in program.between(draw.time, end, MakesVariable, MakesLayer, DrawsInTensorFlow):
        is_draw = isinstance(use, DrawsInTensorFlow)
        given = (
            filter(None, [use.arguments.get(None, "seed")]) if is_draw else use.arguments.values()
        )
        if draw.result in program.ancestry(given, lambda value: value.born >= draw.time):
            return True
    return False
