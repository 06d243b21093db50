"""Bounds the evaluator's work, so that its cost stays linear in the size of the checked file.

No result of a call is ever reused: a call is run, or it is cut and noted. Each entry point has a
budget of its own, so what one of them spends never changes what is found from another.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

MAX_DEPTH = 2500
_FREELY = 3000  # statements; after that each call site is followed only a few times more
_RUNS_OF_A_SITE = 2
_MORE_IN_LOOPS = 4
# Statements of other files.
FOR_A_SCRIPT = 6000
FOR_A_FUNCTION = 1000
FOR_A_TEST = 150


class Budget:
    def __init__(self, for_other_files: int) -> None:
        self._allowed = for_other_files
        self._spent = 0
        self._spent_elsewhere = 0
        self._runs: Counter[Hashable] = Counter()

    def charge(self, statements: int, *, elsewhere: bool) -> None:
        self._spent += statements
        if elsewhere:
            self._spent_elsewhere += statements

    def allows(self, site: Hashable, *, elsewhere: bool, in_loop: bool) -> bool:
        if elsewhere and self._spent_elsewhere >= self._allowed * (in_loop * _MORE_IN_LOOPS or 1):
            return False
        if self._spent < _FREELY:
            return True
        self._runs[site, in_loop] += 1
        return self._runs[site, in_loop] <= _RUNS_OF_A_SITE
