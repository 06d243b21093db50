"""Widens a number that each pass of a loop computes from its own earlier value."""

from __future__ import annotations

from dataclasses import replace

from tf_leak_lint._analysis.domain.aliases import Loaded
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.values import Number, Value
from tf_leak_lint._analysis.interpreter.machine import Machine


def widened(m: Machine, cell: Cell, value: Value) -> Value:
    """What to store in the cell. After `n = n + 1`, the first pass says little of the last."""
    if type(value) is not Number or value.constant is not None or value.estimate is None:
        return value
    if m.is_repeated and _is_computed_from(value, cell, m.loop.start if m.loop else 0):
        return replace(value, estimate=None)
    return value


def _is_computed_from(value: Value, cell: Cell, since: int) -> bool:
    pending, seen = [value], {value}
    for part in pending:
        if isinstance(part, Loaded) and part.cell is cell:
            return True
        if part.born >= since and part.constant is None:
            fresh = [source for source in part.sources if source not in seen]
            seen.update(fresh)
            pending += fresh
    return False
