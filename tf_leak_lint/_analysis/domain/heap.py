"""Every variable, attribute and collection's contents, with each write to it.

An imported module's heap is shared by all its importers, so nothing ever writes to another heap's
cell: it is copied on first use.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple, Protocol

from tf_leak_lint._analysis.domain.collections import Collection, Contents
from tf_leak_lint._analysis.domain.events import Context
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.journal import Journal
from tf_leak_lint._analysis.domain.objects import Frame
from tf_leak_lint._analysis.domain.paths import Site, Step
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

CONTENTS = "[]"  # the name of the cell that holds what was put into a container
ERA = 10**9  # each evaluation has a stretch of the clock this long to itself
NEVER = -(ERA**2)


class Holder(Protocol):
    """A frame or a value."""

    @property
    def born(self) -> int: ...


class Change(Enum):
    BIND = auto()
    INSERT = auto()  # the container grows
    REPLACE = auto()  # an item at a key or an index
    REMOVE = auto()
    ADVANCE = auto()  # an iterator hands out an item


class Write(NamedTuple):
    time: int
    cell: Cell
    value: Value  # for a container, the item
    change: Change
    key: Value | None
    path: Step | None
    context: Context
    unit: Unit
    statement: ir.Statement

    @property
    def site(self) -> Site:
        return Site(self.unit, self.statement, self.statement)


class Read(NamedTuple):
    time: int
    cell: Cell
    value: Value
    key: Value | None
    path: Step | None
    context: Context
    unit: Unit
    statement: ir.Statement
    node: ir.Node

    @property
    def site(self) -> Site:
        return Site(self.unit, self.statement, self.node)


class Cell:
    __slots__ = (
        *("assigned_at", "born", "holder", "is_volatile", "name", "relied_on_at"),
        *("value", "writes"),
    )

    def __init__(self, holder: Holder, name: str, born: int, value: Value | None) -> None:
        self.holder = holder
        self.name = name
        self.born = born
        self.value = value
        self.writes: list[Write] = []
        self.assigned_at = NEVER  # unless its value comes from one assignment on every path
        self.relied_on_at = NEVER  # when its value was last taken to be the same on every pass
        self.is_volatile = False  # a suspended generator may change it at any time


Trail = dict[Cell, Value | None]
_Undo = dict[Cell, tuple[Value | None, int]]  # each cell's value and `assigned_at`


class Checkpoint(NamedTuple):
    trail: _Undo | None
    start: int


class Heap:
    def __init__(self, era: int, others: Mapping[int, Heap]) -> None:
        self._era = era
        self._others = others
        self._cells: dict[Holder, dict[str, Cell]] = {}
        self._borrowed: Trail = {}  # each copy of another heap's cell, with what it held then
        self._trail: _Undo | None = None
        self._trail_start = 0
        self.journal = Journal()

    def find(self, holder: Holder, name: str) -> Cell | None:
        if type(holder) is Frame and holder.is_imported:
            holder.unit.note_global(name)
        cells = self._cells.get(holder)
        if cells is not None and name in cells:
            return cells[name]
        era = holder.born // ERA
        if era == self._era or (owner := self._others.get(era)) is None:
            return None
        theirs = owner._cells.get(holder)
        if theirs is None or name not in theirs:
            return None
        return self._add(holder, name, theirs[name].value)

    def cell(self, holder: Holder, name: str) -> Cell:
        cell = self.find(holder, name)
        if cell is None:
            initial = holder.initial if isinstance(holder, Collection) else None
            cell = self._add(holder, name, initial if name == CONTENTS else None)
        return cell

    def cell_to_define(self, module: Frame, name: str) -> Cell:
        """The cell for a top-level `def`. Unlike `cell`, it logs no read of the name."""
        return self._cells.get(module, {}).get(name) or self._add(module, name, None)

    def _add(self, holder: Holder, name: str, value: Value | None) -> Cell:
        is_own = holder.born // ERA == self._era
        cell = Cell(holder, name, holder.born if is_own else self._era * ERA, value)
        if not is_own:
            self._borrowed[cell] = value
        self._cells.setdefault(holder, {})[name] = cell
        return cell

    def populate(self, holder: Holder, values: Mapping[str, Value]) -> None:
        """Give a new holder its first values, which count as no writes."""
        born = holder.born
        self._cells[holder] = {name: Cell(holder, name, born, v) for name, v in values.items()}

    def value(self, holder: Holder, name: str) -> Value | None:
        cell = self.find(holder, name)
        return None if cell is None else cell.value

    def contents(self, collection: Collection) -> Contents:
        cell = self.find(collection, CONTENTS)
        if cell is None or not isinstance(cell.value, Contents):
            return collection.initial
        return cell.value.loosened() if cell.is_volatile else cell.value

    def cells(self, holder: Holder) -> list[Cell]:
        if type(holder) is Frame and holder.is_imported:
            holder.unit.note_global(None)
        owner = self._others.get(holder.born // ERA, self)
        names = {**owner._cells.get(holder, {}), **self._cells.get(holder, {})}
        return [self.cell(holder, name) for name in names]

    def set(self, cell: Cell, value: Value | None) -> None:
        trail = self._trail
        if trail is not None and cell.born < self._trail_start and cell not in trail:
            trail[cell] = cell.value, cell.assigned_at
        self.journal.append((cell, cell.value))
        cell.value, cell.assigned_at = value, NEVER

    def checkpoint(self, now: int | None) -> Checkpoint:
        """From now on changes can be undone; with None, they are for good."""
        outer = Checkpoint(self._trail, self._trail_start)
        self._trail, self._trail_start = (None, 0) if now is None else ({}, now)
        return outer

    def roll_back(self, outer: Checkpoint) -> Trail:
        """Undo the changes since the checkpoint, and return them."""
        changes: Trail = {}
        for cell, before in (self._trail or {}).items():
            self.journal.append((cell, cell.value))
            changes[cell] = cell.value
            cell.value, cell.assigned_at = before
        self._trail, self._trail_start = outer
        return changes

    def release(self) -> None:
        """Break the cycles of cells and their writes, which only the slow collector could free."""
        self.journal.clear()
        for holder, cells in self._cells.items():
            if isinstance(holder, Frame) and holder.born // ERA == self._era:
                holder.release()
            for cell in cells.values():
                cell.value = None
                del cell.holder, cell.writes

    def adopt(self, other: Heap, now: int) -> None:
        """Repeat what a module's top level did to the objects of the modules that it imports."""
        for theirs, value in other._foreign_changes():
            cell = self.cell(theirs.holder, theirs.name)
            if isinstance(value, Contents) and cell.value is not None:
                cell.value = join([cell.value, value], now)
            elif theirs.writes or cell.value is None:
                cell.value = value
            self._borrowed[cell] = cell.value

    def _foreign_changes(self) -> Iterator[tuple[Cell, Value]]:
        for cell, before in list(self._borrowed.items()):
            if cell.value is not before and cell.value is not None:
                yield cell, cell.value
