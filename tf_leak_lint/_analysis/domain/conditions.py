"""Path conditions: what a test says about when, and how often, each side of it is taken."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.heap import Cell
    from tf_leak_lint._analysis.domain.paths import Loop
    from tf_leak_lint._analysis.domain.values import Value


class Predicate(Enum):
    """What a test asks of its subject."""

    TRUTH = auto()
    AMONG = auto()  # `==`, `is None` and `in`: the operands are constants
    TYPE = auto()  # `isinstance` and its kin: the operands are types
    ATTRIBUTE = auto()  # `hasattr`
    OPTION = auto()  # which of a union's alternatives it is


class Assumption(NamedTuple):
    """A fact about a value that is not known. Two tests of that value agree with each other."""

    subject: Value
    predicate: Predicate
    operands: frozenset[Hashable]
    holds: bool

    def negated(self) -> Assumption:
        return Assumption(self.subject, self.predicate, self.operands, not self.holds)

    def contradicts(self, other: Assumption) -> bool:
        if self.subject is not other.subject or self.predicate is not other.predicate:
            return False
        if self.holds and other.holds:
            is_exclusive = self.predicate in (Predicate.AMONG, Predicate.OPTION)
            return is_exclusive and self.operands.isdisjoint(other.operands)
        held, denied = (self, other) if self.holds else (other, self)
        return held.holds and held.operands <= denied.operands


@dataclass(eq=False)
class Periodic:
    """`step % n == 0`, or a draw with long odds."""

    period: float | None  # None if it is not known, as for a key press


@dataclass(eq=False)
class FirstPasses:
    """Only for `limit` of the counter's values: `step < 3`, `step == 0`."""

    counter: Value
    limit: float = 1
    equals: float | None = None


@dataclass(eq=False)
class Unset:
    """Only while one of these places holds nothing: a cache that misses."""

    cells: tuple[Cell, ...]
    key: Value | None = None


@dataclass(eq=False)
class StillSet:
    """Only until one of these places is set to False: `if first:`."""

    cells: tuple[Cell, ...]


@dataclass(eq=False)
class Differs:
    """Only while these places hold something other than `wanted`: `if name != self.loaded:`."""

    cells: tuple[Cell, ...]
    wanted: Value


@dataclass(eq=False)
class Exceeds:
    """Only when a threshold in one of these places is passed. The branch may then raise it."""

    cells: tuple[Cell, ...]


@dataclass(eq=False)
class Fills:
    """Only when the list in these places has `size` items. The branch may then empty it."""

    cells: tuple[Cell, ...]
    size: float | None


@dataclass(eq=False)
class Exits:
    """Nothing here is repeated by these loops: it ends them, or runs in a process of one pass."""

    loops: tuple[Loop, ...]


class Fixed(Enum):
    ONCE = auto()  # its result is cached, or it has a process to itself
    ON_ERROR = auto()
    MAIN_ONLY = auto()  # `if __name__ == "__main__":`


Condition = (
    Assumption
    | Periodic
    | FirstPasses
    | Unset
    | StillSet
    | Differs
    | Exceeds
    | Fills
    | Exits
    | Fixed
)


class Decision(NamedTuple):
    truth: bool | None = None
    if_true: tuple[Condition, ...] = ()
    if_false: tuple[Condition, ...] = ()

    def negated(self) -> Decision:
        return Decision(None if self.truth is None else not self.truth, self.if_false, self.if_true)

    def side(self, truth: bool) -> tuple[Condition, ...]:
        return self.if_true if truth else self.if_false


UNDECIDED = Decision()
