from __future__ import annotations

import math
from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import MakesOptimizer
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients
from tf_leak_lint._libraries.tensorflow.values import Tensor, Variable
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import LoopKind, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT, MANY
from tf_leak_lint._queries.values import Part, Series, Value
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL206", "optimizer-in-loop", run_kinds=("optimizers", "retraces", "traces"))
def optimizer_in_loop(program: Program) -> Iterator[Problem]:
    """An optimizer is made for each step, for the same variables.

    Each one makes its own slot variables, which Keras 3 does not free. It also starts with no
    momentum and at step zero, so Adam and its kin do not behave as they should.

    A new optimizer for a new model, or for a whole run of steps, is not reported.

    The source must show that:

    - an optimizer is made ten times or more, eagerly;
    - each updates the same variables, only a few times.

    Instead: make it once, beside the model, and `assign` to its `learning_rate` to change that.
    """
    updates: dict[Value, list[Event]] = {}
    for update in program.events(AppliesGradients):
        updates.setdefault(update.subject.base, []).append(update)
    for made in program.events(MakesOptimizer):
        own = updates.get(made.result, [])
        if not own or not program.is_eager(made) or any(_is_a_run(made, step) for step in own):
            continue
        trained = [value for step in own for value in _trained_by(program, step)]
        if trained and (repeats := program.repeats(made, *trained, at_least=MANY)):
            yield Problem(
                made,
                repeats,
                "a new optimizer is made for every update of the same variables",
                "make it once, beside the model; `assign` to its `learning_rate` to change that",
            )


def _is_a_run(made: Event, update: Event) -> bool:
    inner = [loop for loop in loops_around(update.path) if loop.start > made.time]
    return math.prod(loop.passes for loop in inner) >= HOT


def _trained_by(program: Program, update: Event) -> list[Value]:
    """The variables, and the owners of the lists of variables, that an update is given."""
    found = []
    given = program.ancestry(update.arguments.values(), lambda v: isinstance(v.base, Series))
    for value in given:
        base = value.base
        if isinstance(base, Series) and base.initial.cardinality.over is LoopKind.STRUCTURE:
            owner = value.holder if isinstance(value, Part) else next(iter(base.sources), base)
            found += [] if isinstance(owner.base, (Series, Tensor)) else [owner]
        elif isinstance(base, Variable):
            found.append(value)
    return found
