"""Whether what a loop makes is dropped again, or was needed."""

from __future__ import annotations

from collections.abc import Iterable

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Change
from tf_leak_lint._analysis.domain.objects import Frame, Object, Static, Wrapper
from tf_leak_lint._analysis.domain.paths import CallStep, Loop, calls_around
from tf_leak_lint._analysis.domain.values import Plain, Union, Unknown, Value
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._queries.timeline import during

_MAX_DEPTH = 5


def is_kept(program: Program, made: Value, loop: Loop) -> bool:
    """Whether the loop puts it, or something that holds it, in a collection from outside."""
    return any(
        not program.recurs(write.cell.born, loop) and holds(program, write.value, made.base)
        for write in during(program.writes, made.base.born, loop.end)
        if write.change is Change.INSERT
        or (write.change is Change.REPLACE and write.key and write.key.constant is None)
    )


def escapes(program: Program, made: Event) -> bool:
    """Whether it outlives the call of the function that makes it."""
    calls: list[CallStep] = calls_around(made.path)
    if not calls:
        return True
    outermost, value = calls[-1], made.result.base
    if outermost.result is not None and holds(program, outermost.result, value):
        return True
    return any(
        write.cell.born < outermost.start and holds(program, write.value, value)
        for write in during(program.writes, made.time, outermost.end)
    )


def holds(program: Program, holder: Value, made: Value) -> bool:
    level, seen = [holder.base], {holder.base}
    for _ in range(_MAX_DEPTH):
        if made in seen:
            break
        level = [part.base for value in level for part in _parts(program, value)]
        level = [part for part in dict.fromkeys(level) if part not in seen]
        seen.update(level)
    return made in seen


def _parts(program: Program, value: Value) -> list[Value]:
    if isinstance(value, Plain) and not isinstance(value, Unknown):
        return []
    holders: list[Value | Frame] = [value]
    frame = getattr(value, "frame", None) if isinstance(value, Static) else None
    if isinstance(frame, Frame) and frame.function is not None:  # a closure
        holders.append(frame)
    parts = [cell.value for one in holders for cell in program.heap.cells(one) if cell.value]
    if isinstance(value, Collection):
        parts += program.heap.contents(value).members()
    elif isinstance(value, (Union, Object, Wrapper, Static)):
        parts += value.sources
    return parts


def serves_hot_loop(program: Program, made_at: int, uses: Iterable[Event]) -> bool:
    """Set-up is not a leak: what a pass makes, and then uses many times, was needed."""
    return any(
        program.count(use, where=lambda loop: loop.start > made_at, for_time=True).passes >= HOT
        for use in uses
    )
