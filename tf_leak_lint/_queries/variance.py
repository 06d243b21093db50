"""What changes between the passes of a loop, and what lives across them."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Loaded, LoopItem, Part, Picked, aliases, loads
from tf_leak_lint._analysis.domain.heap import Change, Write
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._analysis.domain.values import INDEXED, NoneValue, Union, Unknown, Value
from tf_leak_lint._queries.timeline import Timeline


def rebindings(timeline: Timeline, load: Loaded, loop: Loop) -> list[Write]:
    """The loop's writes to the place that the value was read from."""
    key = load.key and load.key.constant
    return [
        write
        for write in timeline.rewrites(load.cell, loop)
        if write.change in (Change.BIND, Change.REPLACE)
        and (key is None or write.key is None or write.key.constant in (None, key))
    ]


def accumulates(timeline: Timeline, write: Write, loop: Loop | None = None) -> bool:
    """Whether the new value is computed from the old one, as in `rate *= 0.9`."""
    if any(load.cell is write.cell for load in loads(write.value)):
        return False
    since = loop.start if loop else write.path.start if write.path else 0
    parts = timeline.ancestry([write.value], lambda value: value.born >= since)
    return any(isinstance(part, Loaded) and part.cell is write.cell for part in parts)


def is_fixed(value: Value) -> bool:
    """A constant is the same whichever object of a loop holds it."""
    return value.base.constant is not None and not loads(value)


def varies(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether it may hold something else on the next pass."""
    pending, seen = [value], {value}
    while pending:
        value = pending.pop()
        if is_fixed(value):
            continue
        if isinstance(value, LoopItem) and value.loop is loop:
            return True
        inserted = timeline.insertions(value) if value.base is value else []
        if not timeline.recurs(value.born, loop):
            if any(timeline.recurs(write.time, loop) for write in inserted):
                return True
            continue
        if value.fresh:
            return True
        parts = [*value.sources, *[write.value for write in inserted]]
        for write in rebindings(timeline, value, loop) if isinstance(value, Loaded) else ():
            if accumulates(timeline, write, loop):
                return True
            parts.append(write.value)
        for part in parts:
            if part not in seen:
                seen.add(part)
                pending.append(part)
    return False


def is_picked(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether the loop goes through several such things, one on each pass."""
    for alias in aliases(value):
        if isinstance(alias, LoopItem) and alias.loop is loop:
            return True
        if isinstance(alias, Picked) and varies(timeline, alias.index, loop):
            return True
        is_part = isinstance(alias, Part) and is_picked(timeline, alias.holder, loop)
        if is_part and isinstance(alias, Part) and not _is_shared(timeline, alias):
            return True
    return False


def _is_shared(timeline: Timeline, part: Part) -> bool:
    """Whether a loop gave one older object to each of the holders that it made."""
    holder = part.holder.base
    if isinstance(holder, (Union, Unknown)):
        return False
    making = timeline.loops_at(holder.born)
    return bool(making) and not making[-1].holds(part.base.born)


def is_new(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether it is another object on each pass."""
    base = value.base
    if is_picked(timeline, value, loop):
        return True
    if timeline.recurs(base.born, loop):
        # An item of what is not known is no newer than its container and its index are.
        is_item = base.operator == INDEXED and not base.fresh and not base.types
        return not is_item or varies(timeline, base, loop)
    return any(
        write.value.base is not base
        and not isinstance(write.value.base, NoneValue)
        and not any(option.base is base for option in options(write.value))
        for load in loads(value)
        for write in rebindings(timeline, load, loop)
    )


def outlives(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether it is the same object on every pass."""
    return not any(is_new(timeline, option, loop) for option in options(value))
