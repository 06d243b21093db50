"""Joins the states that meet where a jump lands, and after the passes of a loop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from tf_leak_lint._analysis.domain.aliases import Carried, Likely, Loaded, Part, aliases
from tf_leak_lint._analysis.domain.collections import Collection, Contents
from tf_leak_lint._analysis.domain.heap import CONTENTS, Cell
from tf_leak_lint._analysis.domain.join import WIDENING_LIMIT, Assumptions, join, options
from tf_leak_lint._analysis.domain.journal import Mark
from tf_leak_lint._analysis.domain.objects import Frame, Function, Object
from tf_leak_lint._analysis.domain.values import SCALARS, Union, Value
from tf_leak_lint._analysis.interpreter.machine import Machine

T = TypeVar("T")
_MOST_WIDENINGS = 4  # of one cell: a join that is itself widened may drop what was added


def merge(
    m: Machine, cell: Cell, values: Sequence[Value | None], assumed: Sequence[Assumptions] = ()
) -> None:
    """Give the cell one value for all that it may hold. None stands for an unset cell."""
    held = [value for value in values if value is not None]
    if len(held) < len(values):
        assumed = [one for one, value in zip(assumed, values, strict=False) if value is not None]
    joined = join(held, m.now, assumed) if held else None
    may_be_unset = len(held) < len(values) and cell.holder is not m.frame
    if may_be_unset and joined and joined.exact and isinstance(joined.base, SCALARS):
        joined = Likely(m.now, joined)  # its class may have a default
    m.heap.set(cell, joined)


def merge_all(m: Machine, history: Mapping[Cell, Sequence[Value | None]]) -> None:
    for cell, values in history.items():
        if is_live(m, cell):
            merge(m, cell, values)


def land(m: Machine, marks: Sequence[Mark], *, falls_through: bool) -> None:
    """Go on from the states at the marks, and from the current one if control reaches it."""
    if marks and min(marks).position < len(m.heap.journal):
        merge_all(m, m.heap.journal.values_at(marks, and_now=falls_through))


def is_live(m: Machine, cell: Cell) -> bool:
    """False for a variable of a call that has returned, unless a closure holds it."""
    frame = cell.holder
    if type(frame) is not Frame or frame.function is None or frame.is_captured:
        return True
    return frame is m.frame or frame.born < m.frame.born


def for_every_pass(m: Machine, run_pass: Callable[[], T]) -> T:
    """Run one pass that stands for all the passes of a loop.

    A name that the loop assigns is read as inexact from the start. Other places, such as a dict's
    entries, are taken to stay as they are. If the pass turns out to change one that it relied on,
    it is undone and run again, with that place's value widened.
    """
    frame = m.frame
    widenings: Counter[Cell] = Counter()
    while True:
        start, counted = m.mark(), m.budget.balance()
        returned, jumps = len(frame.returned), {k: [*v] for k, v in frame.jumps.items()}
        result = run_pass()
        widened = {
            cell: entry
            for cell, (before, after) in m.heap.journal.values_at([start], and_now=True).items()
            if before is not None and after is not before and widenings[cell] < _MOST_WIDENINGS
            if (entry := _widened(m, cell, before, after, start)) is not None
        }
        if not widened:
            return result
        widenings.update(widened.keys())
        m.forget(start)
        m.budget.refund(counted)
        frame.returned[returned:], frame.jumps = [], jumps
        for cell, entry in widened.items():
            m.heap.set(cell, entry)


def _widened(
    m: Machine, cell: Cell, before: Value, after: Value | None, start: Mark
) -> Value | None:
    """What the cell must hold as a pass starts, or None if its earlier value will do."""
    if isinstance(before, Contents):
        is_stale = cell.relied_on_at >= start.time and not before.is_loose
        return before.loosened() if is_stale else None
    if after is not None and not isinstance(after.base, SCALARS):
        known = {option.base for option in options(before)}
        # A later pass may call or change these through the cell, as in `a, b = b, a`.
        others = [
            base
            for option in options(after)
            if _has_identity(base := option.base) and base.born < start.time and base not in known
        ]
        if others and len(known) < WIDENING_LIMIT and _was_read(m, cell, before, start):
            return Carried(m.now, join([before, *others], m.now))
    is_stale = cell.relied_on_at >= start.time and not before.is_carried
    return Carried(m.now, before) if is_stale else None


def _has_identity(value: Value) -> bool:
    is_plain_object = isinstance(value, Object) and not value.types
    return is_plain_object or isinstance(value, (Collection, Function))


def _was_read(m: Machine, cell: Cell, value: Value, start: Mark) -> bool:
    for read in reversed(m.reads):
        if m.start <= read.time < start.time:
            break
        if read.cell is cell and read.value is value:
            return True
    return cell.relied_on_at >= start.time


def _loads_of_option(value: Value) -> Iterator[Loaded]:
    """The reads that gave it, or gave a union of which it is an alternative."""
    for alias in aliases(value):
        if isinstance(alias, Loaded):
            yield alias
        elif isinstance(alias, Part) and isinstance(alias.holder.base, Union):
            yield from _loads_of_option(alias.holder)


def leave_loop(m: Machine, start: Mark) -> None:
    """A value may come from any pass: one that read other objects, or on which tests differed."""
    changed = {cell: None for cell, _ in m.heap.journal[start.position :]}
    for cell in changed:
        if (value := cell.value) is None:
            continue
        objects = [] if value.is_carried else [x for x in options(value) if _has_identity(x.base)]
        read = [load for one in objects for load in _loads_of_option(one)]
        sources = {load.cell: None for load in read if load.born > start.time}
        later = [one.value for one in sources if one in changed and one.name != CONTENTS]
        if others := [one for one in later if one and one.base is not value.base]:
            m.heap.set(cell, Carried(m.now, join([value, *others], m.now)))
        union = value.base
        if isinstance(union, Union) and union.born >= start.time and any(union.assumptions):
            union.assumptions = tuple(
                tuple([one for one in assumed if one.subject.born < start.time])
                for assumed in union.assumptions
            )
