"""The heap's history, from which its state at an earlier point can be read.

A `break`, a `return` or an exception carries the state to another place. Such a jump only leaves a
mark, and the place where it lands joins the states at its marks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.heap import Cell
    from tf_leak_lint._analysis.domain.values import Value

    History = dict[Cell, list[Value | None]]  # None where the cell was unset


class Mark(NamedTuple):
    position: int  # in the journal
    time: int


class Journal(list[tuple["Cell", "Value | None"]]):
    """Each change to a cell, with the value that it replaced."""

    def values_at(self, marks: Sequence[Mark], *, and_now: bool) -> History:
        """What each cell that has changed since the first mark held at the marks."""
        marks = sorted(marks)
        found: History = {}
        changed_at: dict[Cell, int] = {}
        latest, following = marks[0], 1
        for position in range(latest.position, len(self)):
            while following < len(marks) and marks[following].position <= position:
                latest, following = marks[following], following + 1
            cell, before = self[position]
            if cell.born < latest.time and changed_at.get(cell, -1) < latest.position:
                found.setdefault(cell, []).append(before)
            changed_at[cell] = position
        for cell, values in found.items():
            if and_now or changed_at[cell] < marks[-1].position:
                values.append(cell.value)
        return found

    def values_since(self, mark: Mark) -> History:
        """Every value that each cell has held since the mark, if it has changed."""
        found: History = {}
        for cell, before in self[mark.position :]:
            found.setdefault(cell, []).append(before)
        for cell, values in found.items():
            values.append(cell.value)
        return found
