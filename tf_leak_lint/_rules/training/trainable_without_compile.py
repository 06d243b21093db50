from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from tf_leak_lint._libraries.keras.events import (
    Compiles,
    Fits,
    FitsGenerator,
    UsesModel,
)
from tf_leak_lint._queries.events import NotFollowed
from tf_leak_lint._queries.fitting.models import ModelDescription, switches
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Value
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL607", "trainable-without-compile", wrong_result=True)
@doubted_in_tests
def trainable_without_compile(program: Program) -> Iterator[Problem]:
    """`trainable` changes between two calls of `fit`, with no `compile` after it.

    The second `fit` reuses the training step of the first, with the weights that were trainable
    then. A base that is unfrozen does not move, and one that is frozen goes on moving.

    The source must show that:

    - both calls train the same model, and the layer is a part of it;
    - the layer was set the other way when the model was compiled and first trained.

    Instead: call `compile` again after the change. For fine-tuning, give it a lower rate.
    """
    every = program.ask(switches)
    by_model: dict[Value, list[UsesModel]] = {}
    for use in program.model_events(Compiles, Fits, FitsGenerator) if every else ():
        by_model.setdefault(use.subject.base, []).append(use)
    for model, uses in by_model.items():
        for first, second in pairwise(uses):
            if isinstance(first, Compiles) or isinstance(second, Compiles):
                continue
            compiles = [use for use in uses if isinstance(use, Compiles) and use.time < first.time]
            if not compiles or program.between(first.end, second.time, NotFollowed):
                continue
            change = ModelDescription(program, model).change_of_trainable(
                compiles[-1], first, second
            )
            if change is not None:
                state, effect = (
                    ("unfrozen", "does not move")
                    if change.turns_on
                    else ("frozen", "goes on moving")
                )
                yield Problem(
                    change.write,
                    ONCE,
                    f"the model is not compiled again before the next `fit`{at(second.site)}, so "
                    f"what is {state} here {effect}",
                    "call `compile` again after this",
                )
