from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations

from tf_leak_lint._libraries.tensorflow.events import (
    AddsOp,
    AppliesGradients,
    TakesGradient,
)
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.fitting.outputs import output_of
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Number, Value
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_DIFFERENCE = re.compile(r"Subtract|(tf|tf\.math|keras\.ops)\.(subtract|squared_difference)")


@rule("TFL608", "broadcast-loss", wrong_result=True)
@doubted_in_tests
def broadcast_loss(program: Program) -> Iterator[Problem]:
    """The program's own loss subtracts values of shape `(n,)` and `(n, 1)`.

    They broadcast to `(n, n)`, so each prediction is compared with every target. The loss falls,
    and the model learns only the mean. A loss that is given to `compile` is safe, because Keras
    reshapes the labels.

    The source must show that:

    - one side is flat and the other is a column, and only one of them is a prediction;
    - the difference is a part of what is differentiated.

    Instead: give both one shape, as in `y[:, None]` or `tf.squeeze(predictions, -1)`.
    """
    steps = [*program.events(TakesGradient), *program.events(AppliesGradients)]
    losses = [
        s.arguments.get(0, "target", "loss") for s in steps if s.name in ("gradient", "minimize")
    ]
    terms = set(program.ancestry(filter(None, losses), _is_computed))
    for call in program.events(AddsOp) if terms else ():
        sides = call.arguments.positional
        if call.result not in terms or len(sides) != 2 or not _DIFFERENCE.fullmatch(call.name):
            continue
        if any(isinstance(side.base, Number) for side in sides):
            continue
        for flat, column in permutations([output_of(program, side) for side in sides]):
            # With a prediction on both sides, or on neither, it is meant to compare all pairs.
            site = flat.site or column.site
            is_against_target = site is not None and None in (flat.site, column.site)
            if is_against_target and column.units == 1 and column.rank != 1 and flat.rank == 1:
                yield Problem(
                    call,
                    ONCE,
                    f"one side has shape `(n,)` and the other `(n, 1)`, so every "
                    f"prediction{at(site)} is compared with every target",
                    "give both one shape, as in `y[:, None]`",
                )


def _is_computed(value: Value) -> bool:
    return value.base is not value or isinstance(value, Tensor)
