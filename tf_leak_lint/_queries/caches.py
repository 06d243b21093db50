"""Tells lazy set-up, however it is written, from a branch that is taken again and again."""

from __future__ import annotations

from collections.abc import Callable

from tf_leak_lint._analysis.domain.aliases import Loaded, LoopItem, Part, Picked, aliases, loads
from tf_leak_lint._analysis.domain.conditions import Condition, Differs, Fixed, StillSet, Unset
from tf_leak_lint._analysis.domain.heap import Cell, Change, Write
from tf_leak_lint._analysis.domain.paths import Guard, Loop
from tf_leak_lint._analysis.domain.values import Boolean, NoneValue, Value

Recurs = Callable[[int, Loop], bool]


def may_run_once(guard: Guard) -> bool:
    lazy = (Unset, StillSet, Differs)
    return any(one is Fixed.ONCE or isinstance(one, lazy) for one in guard.conditions)


def settles(condition: Condition, guard: Guard, loop: Loop, recurs: Recurs) -> bool:
    """Whether the loop sets what the test reads, so that it fails, and never undoes that."""
    if not isinstance(condition, (Unset, StillSet, Differs)):
        return condition is Fixed.ONCE
    if isinstance(condition, Differs) and not _is_steady(condition.wanted, loop):
        return False
    for cell in condition.cells:
        writes = [write for write in cell.writes if loop.holds(write.time)]
        if not writes or recurs(cell.born, loop):
            continue
        if isinstance(condition, Differs):
            if all(guard.holds(write.time) for write in writes):
                return True
            continue
        closing = [write for write in writes if _closes(condition, write, cell)]
        # A cache that makes room for a new entry is still a cache.
        reopening = [w for w in writes if not _closes(condition, w, cell) and _reopens(w, guard)]
        if any(write.time >= guard.start for write in closing) and not reopening:
            return True
    return False


def _closes(condition: Unset | StillSet, write: Write, cell: Cell) -> bool:
    value = write.value
    if isinstance(condition, StillSet):
        return value.constant is False or isinstance(value.base, NoneValue)
    if write.change is not Change.BIND:
        return write.change is not Change.REMOVE
    if any(isinstance(other.value.base, Boolean) for other in cell.writes):  # a flag
        return value.constant is True
    return not isinstance(value.base, NoneValue) and value.constant != 0


def _reopens(write: Write, guard: Guard) -> bool:
    if any(load.cell is write.cell for load in loads(write.value)):
        return False  # `kept = refresh(kept)` puts back what was there
    is_before_setting = guard.holds(write.time) and write is not write.cell.writes[-1]
    return not is_before_setting


def _is_steady(value: Value, loop: Loop) -> bool:
    if value.constant is not None:
        return True
    for alias in aliases(value):
        if isinstance(alias, Loaded) and any(loop.holds(w.time) for w in alias.cell.writes):
            return False
        if isinstance(alias, (Picked, LoopItem)) and loop.holds(alias.born):
            return False
        if isinstance(alias, Part) and not _is_steady(alias.holder, loop):
            return False
    return not loop.holds(value.base.born)
