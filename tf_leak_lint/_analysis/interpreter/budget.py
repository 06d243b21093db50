"""Bounds the evaluator's work, so that its cost stays linear in the size of the checked file.

A call is run, or it is cut and noted. What is cut first is what can show the least: a call that
repeats an earlier one, and then one that is deep in other files and names nothing of interest. Each
entry point has a budget of its own, so what one spends never changes what is found from another.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from enum import IntEnum
from typing import NamedTuple

from tf_leak_lint._analysis.domain.values import Data

MAX_DEPTH = 2500
_FREELY = 1000  # statements; after that each call site is followed only a few times more
_RUNS_OF_A_SITE = 2
_EXTRA_RUNS = 100  # in all, for calls that lead to a library's costly names
_FOR_EACH_CALL = 60  # statements, for each call that leaves the checked file
_MOST_REFUNDS = 2000  # calls


class Work(IntEnum):
    """Each kind has an account of its own, so that a long set-up leaves enough for the loop."""

    SET_UP = 0
    LOOP = 1
    TRACE = 2  # or a forward pass, of which the other file mostly reports the faults itself


class Allowance(NamedTuple):
    """In statements of other files."""

    new: tuple[int, int, int]  # for each kind of work
    repeated: tuple[int, int, int]
    reserve: int  # past those, for calls that lead to a library's costly names
    # A call that is n deep in other files is followed only within the first n-th of an account, or
    # one call's details would use up what the next needs. This is the most that n counts for.
    deepest: int = 4


# A file may hold dozens of variants of one large builder, and the first few show its faults. This
# is the one account that entry points share.
FOR_VARIANTS = 1000
FOR_A_SCRIPT = Allowance((800, 1600, 400), (600, 600, 100), 5000, deepest=2)
FOR_A_FUNCTION = Allowance((200, 400, 100), (100, 200, 50), 1500)
FOR_A_STAND_IN = Allowance((100, 0, 0), (0, 0, 0), 400)
FOR_A_TEST = Allowance((0, 0, 0), (0, 0, 0), 0)  # only its own wrong results are reported


class Request(NamedTuple):
    """A call that is about to be followed."""

    site: Hashable
    signature: Hashable  # equal for calls of one function on like arguments in a like context
    work: Work
    is_elsewhere: bool  # the callee is outside the checked file
    is_leaving: bool  # and the caller is in it


class Budget:
    def __init__(self, allowance: Allowance) -> None:
        self.spent = 0
        self.results: dict[Hashable, Data] = {}  # by signature: the latest that was an array
        self._allowance = allowance
        self._spent_on = [[0, 0, 0], [0, 0, 0]]  # new and repeated calls, by kind of work
        self._elsewhere = 0
        # For each open call into another file: whether it is a repeat, and `_elsewhere` as it
        # was when the checked file was left.
        self._open: list[tuple[bool, int]] = []
        self._runs: Counter[Hashable] = Counter()
        self._counted: list[Hashable] = []
        self._extra_runs = self._refunds = 0

    def charge(self, statements: int, work: Work, *, elsewhere: bool) -> None:
        self.spent += statements
        if elsewhere:
            self._elsewhere += statements
            self._spent_on[bool(self._open) and self._open[-1][0]][work] += statements

    def has_run(self, request: Request) -> bool:
        return self._runs[request.signature] > 0

    def allows(self, request: Request, leads_on: Callable[[], bool]) -> bool:
        """`leads_on` tells whether the callee leads to a library's costly names."""
        if self.spent >= _FREELY:
            place = request.site, request.signature
            if self._runs[place] >= _RUNS_OF_A_SITE:
                if self._extra_runs >= _EXTRA_RUNS or not leads_on():
                    return False
                self._extra_runs += 1
            self._count(place)
        if not request.is_elsewhere:
            return True
        is_repeat, allowance = self.has_run(request), self._allowance
        limit = (allowance.repeated if is_repeat else allowance.new)[request.work]
        share = min(len(self._open) + 1, allowance.deepest)
        if self._spent_on[is_repeat][request.work] * share < limit:
            return True
        if self._elsewhere >= allowance.reserve + sum(allowance.new) or not allowance.reserve:
            return False
        is_near = request.is_leaving or not self._open
        is_near = is_near or self._elsewhere - self._open[-1][1] < _FOR_EACH_CALL
        return (is_near and not is_repeat) or leads_on()

    def enter(self, request: Request) -> None:
        if request.is_elsewhere:
            left_at = self._elsewhere if request.is_leaving or not self._open else self._open[-1][1]
            self._open.append((self.has_run(request), left_at))
        self._count(request.signature)

    def leave(self, request: Request) -> None:
        if request.is_elsewhere:
            self._open.pop()

    def _count(self, key: Hashable) -> None:
        self._runs[key] += 1
        self._counted.append(key)

    def position(self) -> int:
        return len(self._counted)

    def refund(self, position: int) -> None:
        """The calls since then have been undone. Refunds run out, or nested loops would not."""
        while len(self._counted) > position and self._refunds < _MOST_REFUNDS:
            self._runs[self._counted.pop()] -= 1
            self._refunds += 1
