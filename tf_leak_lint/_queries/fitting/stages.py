"""A lineage is one way from where sight ends to a value, stage by stage.

Branches and merges give a value several, and a fact holds of it only if it holds of them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.values import (
    Constant,
    Value,
)
from tf_leak_lint._libraries.making import Made, MadeUnknown, Making
from tf_leak_lint._queries.timeline import Moment

T = TypeVar("T")
Keys = tuple[Constant, ...]  # which item of a tuple or dict is meant, the outermost first
# Stages that no library's function stands for.
UNSEEN, INPUT, GATHER, SPLIT, COLUMN = "<unseen>", "Input", "<gather>", "<split>", "<column>"
MAX_LINEAGES = 12
MAX_DEPTH = 300
_MAX_STAGES = 1500


class Stage(NamedTuple):
    """One layer, op or method on the way."""

    name: str  # bare: `Dense`, `softmax`, `Divide`
    value: Value  # what it gave, or else the layer
    arguments: Arguments = NO_ARGUMENTS  # without the data
    qualified: str = ""
    made: Moment | None = None
    owner: Value | None = None  # the scaler, sampler or generator whose method it is
    keys: Keys = ()  # which part of its result this is


Lineage = tuple[Stage, ...]  # from the first stage to the last


def agreed(answers: Iterable[T]) -> T | None:
    """The one answer that all the lineages give, if they do."""
    every = list(answers)
    return every[0] if every and every.count(every[0]) == len(every) else None


def making_of(value: Value | None) -> Making | None:
    base = value and value.base
    return base.making if isinstance(base, (Made, MadeUnknown)) else None


def unseen(value: Value, keys: Keys = ()) -> list[Lineage]:
    return [(Stage(UNSEEN, value, keys=keys),)]


def followed_by(lineages: list[Lineage], stage: Stage) -> list[Lineage]:
    return [(*lineage, stage) for lineage in lineages]


def continued(
    later: list[Lineage], earlier: Callable[[Stage], list[Lineage] | None]
) -> list[Lineage]:
    """Continues each lineage with what `earlier` says came before its first stage."""
    found: list[Lineage] = []
    for lineage in later:
        before = earlier(lineage[0])
        rest = lineage[1:] if lineage[0].name == UNSEEN else lineage
        found += [lineage] if before is None else [(*one, *rest) for one in before]
    is_small = len(found) <= MAX_LINEAGES and all(len(one) <= _MAX_STAGES for one in found)
    return found if is_small else [(Stage(UNSEEN, one[0].value), *one[1:]) for one in later]


def at_input(first: Stage, before: list[Lineage]) -> list[Lineage] | None:
    return before if first.name == INPUT else None
