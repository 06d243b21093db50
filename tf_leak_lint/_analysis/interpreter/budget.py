"""Bounds the evaluator's work, so that its cost stays linear in the size of the checked file.

No result of a call is ever reused: a call is run, or it is cut and noted. Each entry point has a
budget of its own, so what one of them spends never changes what is found from another.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from enum import IntEnum
from typing import NamedTuple

MAX_DEPTH = 2500
_FREELY = 1000  # statements; after that each call site is followed only a few times more
_RUNS_OF_A_SITE = 2
# A call that is n deep in other files is followed only within the first n-th of the allowance, or
# one call's details would use up what the next needs.
_LEAST_SHARE = 8


class Work(IntEnum):
    """Each kind has an account of its own, so that a long set-up leaves enough for the loop."""

    SET_UP = 0
    LOOP = 1
    TRACE = 2  # or a forward pass, of which the other file mostly reports the faults itself


class Allowance(NamedTuple):
    """In statements of other files."""

    set_up: int
    loop: int
    trace: int


# A file may hold dozens of variants of one large builder, and the first few show its faults. This
# is the one account that entry points share.
FOR_VARIANTS = 1000
FOR_A_SCRIPT = Allowance(1600, 3200, 400)
FOR_A_FUNCTION = Allowance(300, 1000, 100)
FOR_A_STAND_IN = Allowance(100, 0, 0)
FOR_A_TEST = Allowance(0, 0, 0)  # only its own wrong results are reported


class Budget:
    def __init__(self, allowance: Allowance) -> None:
        self.depth_elsewhere = 0
        self._allowance = allowance
        self._spent_elsewhere = [0, 0, 0]
        self.spent = 0
        self._runs: Counter[Hashable] = Counter()

    def charge(self, statements: int, work: Work, *, elsewhere: bool) -> None:
        self.spent += statements
        if elsewhere:
            self._spent_elsewhere[work] += statements

    def allows(self, site: Hashable, work: Work, *, elsewhere: bool) -> bool:
        share = min(self.depth_elsewhere + 1, _LEAST_SHARE)
        if elsewhere and self._spent_elsewhere[work] * share >= self._allowance[work]:
            return False
        if self.spent < _FREELY:
            return True
        self._runs[site, work] += 1
        return self._runs[site, work] <= _RUNS_OF_A_SITE
