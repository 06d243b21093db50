"""Tells a sample or a minibatch from a whole data set, by how the value was made."""

from __future__ import annotations

from collections.abc import Iterable

from tf_leak_lint._analysis.domain.aliases import Alias, Loaded, LoopItem, Picked
from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.paths import Loop, Step
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    JOINED,
    SHAPE,
    SLICED,
    Data,
    Number,
    Rows,
    String,
    Union,
    Unknown,
    Value,
    Why,
)
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._queries import variance
from tf_leak_lint._queries.timeline import Timeline

_DATA = (Data, Collection, Union)
_SMALL = frozenset({Rows.ONE, Rows.BATCH})


def is_data(value: Value) -> bool:
    return isinstance(value.base, _DATA)


def rows_of(value: Value) -> set[Rows]:
    """What the nearest values that it was made from say of their size."""
    found: set[Rows] = set()
    pending = [(value, False)]
    seen = set(pending)
    while pending:
        value, is_item = pending.pop()
        rows = Rows.WHOLE if isinstance(value, Dataset) else value.layout.rows
        parts = value.sources
        if rows is not Rows.UNKNOWN:
            found |= {rows} if rows in _SMALL or not is_item else set()
            continue
        if isinstance(value, Alias):
            is_item |= isinstance(value, (LoopItem, Picked)) and value.base.operator == INDEXED
            parts = parts if isinstance(value, Picked) else parts[:1]
        elif not isinstance(value, _DATA) or value.operator == SHAPE:
            continue
        elif isinstance(value, Series) and value.initial.items is None:
            continue  # as many as were collected
        elif value.operator == INDEXED and len(parts) > 1:
            # It is not as large as its container, but is as large as an array of indices.
            pending += [(index, is_item) for index in parts[1:]]
            parts, is_item = parts[:1], True
        for part in parts:
            if (part, is_item) not in seen:
                seen.add((part, is_item))
                pending.append((part, is_item))
    return found


def is_small(value: Value) -> bool:
    return not _SMALL.isdisjoint(rows_of(value))


def is_one_row(timeline: Timeline, value: Value) -> bool:
    """Whichever branches made it."""

    def is_unsized(part: Value) -> bool:
        return is_data(part) and part.layout.rows is Rows.UNKNOWN

    parts = timeline.ancestry([value], is_unsized)
    choices = [part for part in parts if isinstance(part, Union) or part.operator == JOINED]
    sides = [value, *[side for choice in choices for side in choice.sources if is_data(side)]]
    return all(rows_of(side) == {Rows.ONE} for side in sides)


def is_whole(value: Value) -> bool:
    rows = rows_of(value)
    return Rows.WHOLE in rows and _SMALL.isdisjoint(rows)


def is_chunk(timeline: Timeline, value: Value) -> bool:
    parts = timeline.ancestry([value], is_data)
    return not is_small(value) and any(part.layout.rows is Rows.CHUNK for part in parts)


def is_next_input(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether each pass brings other data, and not the same data in another form."""

    def enters(part: Value) -> bool:
        return not isinstance(part.base, Number) and loop.holds(part.born)

    return any(
        isinstance(part.base, (*_DATA, String)) and _brings_data(timeline, part, loop)
        for part in timeline.ancestry([value], enters)
    )


def _brings_data(timeline: Timeline, part: Value, loop: Loop) -> bool:
    if not loop.holds(part.born):
        is_filled = any(loop.holds(write.time) for write in timeline.insertions(part))
        return isinstance(part, Series) and is_filled
    if not isinstance(part, Alias):
        is_cut = part.operator == INDEXED or part.layout.window
        return _is_source(part) or (is_cut and variance.varies(timeline, part, loop))
    if variance.is_picked(timeline, part, loop):
        return True
    carried = variance.rebindings(timeline, part, loop) if isinstance(part, Loaded) else []
    parts = timeline.ancestry([w.value for w in carried], lambda value: loop.holds(value.born))
    return any(loop.holds(value.born) and _is_source(value) for value in parts)


def _is_source(value: Value) -> bool:
    """Whether it comes from outside, as `camera.read()` does and `augment(x, y)` does not."""
    if not value.fresh or not isinstance(value, Data):
        return False
    given = [source.base for source in value.sources if is_data(source)]
    if not isinstance(value, Unknown):
        return all(isinstance(source, Series) for source in given)  # a shape
    # The first is the object that is asked, and one more may be a batch size.
    return len(given) <= 2 and all(
        isinstance(source, Unknown) and source.layout.rows is not Rows.WHOLE for source in given
    )


def is_fed_back(timeline: Timeline, value: Value, output: Value, loop: Loop) -> bool:
    """Whether one pass's output goes into the next pass's input, as in a forecast."""
    carried = []
    for part in timeline.ancestry([value], lambda part: is_data(part) and loop.holds(part.born)):
        rebound = variance.rebindings(timeline, part, loop) if isinstance(part, Loaded) else []
        carried += [w.value for w in (*rebound, *timeline.insertions(part)) if loop.holds(w.time)]
    return output in timeline.ancestry(carried, lambda part: loop.holds(part.born))


def is_drawn_within(timeline: Timeline, values: Iterable[Value], step: Step) -> bool:
    """Whether the values hold a random choice of rows that was made within the step."""
    for part in timeline.ancestry(values, lambda value: step.holds(value.born)):
        is_noise = part.fresh and bool(part.types) and not isinstance(part, Series)
        if part.layout.sampled and step.holds(part.born) and not is_noise:
            return True
    return False


def is_loaded_within(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether every data set behind the value is read inside the loop, as one file of many."""
    parts = timeline.ancestry([value], lambda p: is_data(p) and p.layout.rows is not Rows.WHOLE)
    return all(loop.holds(part.born) for part in parts if part.layout.rows is Rows.WHOLE)


def is_minibatch_of(timeline: Timeline, value: Value, loop: Loop) -> bool:
    """Whether the loop cuts or draws it from a larger array."""
    parts = timeline.ancestry([value], lambda part: is_data(part) and loop.holds(part.born))
    return any(part.layout.window and loop.holds(part.born) for part in parts)


def comes_from_caller(timeline: Timeline, values: Iterable[Value], entry: Loop) -> bool:
    """Whether they are made from an argument of the function that has no caller in sight."""
    given_at = entry.start - 1

    def enters(part: Value) -> bool:
        # The argument may only say which of the object's own rows to take.
        is_own_row = part.operator in (INDEXED, SLICED) and part.sources[0].base.born < given_at
        return (part.born >= given_at or bool(part.types)) and not is_own_row

    return any(
        isinstance(part, Unknown) and part.why is Why.PARAMETER and part.born == given_at
        for part in timeline.ancestry(values, enters)
    )
