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
_NEW, _REPEATED, _RESERVE = 0, 3, 6  # where the accounts of each sort start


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
    deepest: int = 8


# A file may hold dozens of variants of one large builder, and the first few show its faults. This
# is the one account that entry points share.
FOR_VARIANTS = 1000
FOR_A_SCRIPT = Allowance((1600, 3200, 600), (600, 600, 200), 4000, deepest=4)
FOR_A_FUNCTION = Allowance((300, 1000, 100), (100, 200, 50), 1500)
FOR_A_STAND_IN = Allowance((100, 0, 0), (0, 0, 0), 400)
FOR_A_TEST = Allowance((0, 0, 0), (0, 0, 0), 0)  # only its own wrong results are reported


class Request(NamedTuple):
    """A call that is about to be followed."""

    site: Hashable
    signature: Hashable  # equal for calls of one function on like arguments in a like context
    work: Work
    is_elsewhere: bool  # the callee is outside the checked file
    is_leaving: bool  # and the caller is in it
    has_loop: bool


class Budget:
    def __init__(self, allowance: Allowance) -> None:
        self.spent = 0
        self.results: dict[Hashable, Data] = {}  # by signature: the latest that was an array
        self._allowance = allowance
        self._accounts = [0] * (_RESERVE + 1)
        self._elsewhere = 0
        # For each open call into another file: the accounts that pay for it, and `_elsewhere` as
        # it was when the checked file was left.
        self._open: list[tuple[int, int]] = []
        self._runs: Counter[Hashable] = Counter()
        self._counted: list[Hashable] = []
        self._extra_runs = self._refunds = 0

    def charge(self, statements: int, work: Work, *, elsewhere: bool) -> None:
        self.spent += statements
        if elsewhere:
            self._elsewhere += statements
            first = self._open[-1][0] if self._open else _NEW
            self._accounts[min(first + work, _RESERVE)] += statements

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
        if not request.is_elsewhere or self._payer(request) != _RESERVE:
            return True
        if self._accounts[_RESERVE] >= self._allowance.reserve:
            return False
        is_near = request.is_leaving or not self._open
        is_near = is_near or self._elsewhere - self._open[-1][1] < _FOR_EACH_CALL
        # The training loop is often a call or two behind a library's `train`.
        is_near = is_near or (
            request.has_loop and request.work is Work.SET_UP and len(self._open) <= 2
        )
        return (is_near and not self.has_run(request)) or leads_on()

    def _payer(self, request: Request) -> int:
        is_repeat, allowance = self.has_run(request), self._allowance
        first, limits = (_REPEATED, allowance.repeated) if is_repeat else (_NEW, allowance.new)
        share = min(len(self._open) + 1, allowance.deepest)
        is_covered = self._accounts[first + request.work] * share < limits[request.work]
        return first if is_covered else _RESERVE

    def enter(self, request: Request) -> None:
        if request.is_elsewhere:
            left_at = self._elsewhere if request.is_leaving or not self._open else self._open[-1][1]
            self._open.append((self._payer(request), left_at))
        self._count(request.signature)

    def leave(self, request: Request) -> None:
        if request.is_elsewhere:
            self._open.pop()

    def _count(self, key: Hashable) -> None:
        self._runs[key] += 1
        self._counted.append(key)

    def balance(self) -> tuple[int, list[int]]:
        return len(self._counted), self._accounts.copy()

    def refund(self, balance: tuple[int, list[int]]) -> None:
        """The calls since then have been undone. Refunds run out, or nested loops would not."""
        counted, accounts = balance
        self._refunds += len(self._counted) - counted
        if self._refunds <= _MOST_REFUNDS:
            self._runs.subtract(self._counted[counted:])
            self._counted[counted:], self._accounts = [], accounts
