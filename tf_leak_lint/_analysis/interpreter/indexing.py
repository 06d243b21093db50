"""Indexes and slices collections, and anything that behaves as an array does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tf_leak_lint._analysis.domain.aliases import Carried, Likely, Loaded, Picked, part_of
from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality
from tf_leak_lint._analysis.domain.collections import Collection, Contents, Series, Table, alike
from tf_leak_lint._analysis.domain.events import Mode, NeedsPythonValue
from tf_leak_lint._analysis.domain.heap import CONTENTS
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.objects import Class, External, Function, Static, class_of
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    MAX_BATCH_ROWS,
    MIN_WHOLE_ROWS,
    SCALARS,
    SLICED,
    Boolean,
    Constant,
    Layout,
    NoneValue,
    Number,
    Rows,
    Unknown,
    Value,
)
from tf_leak_lint._analysis.interpreter import attributes, containers
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import hook_for
from tf_leak_lint._source import ir


class _Slice(NamedTuple):
    lower: Value | None
    upper: Value | None
    has_step: bool

    @property
    def bounds(self) -> tuple[Value, ...]:
        return tuple([bound for bound in (self.lower, self.upper) if bound is not None])


def _indices(m: Machine, node: ir.Subscript) -> list[Value | _Slice]:
    def bound(part: ir.Node | None) -> Value | None:
        return None if part is None else m.evaluate(part)

    return [
        _Slice(bound(index.lower), bound(index.upper), index.step is not None)
        if isinstance(index, ir.Slice)
        else m.evaluate(index)
        for index in node.indices
    ]


def subscript(m: Machine, node: ir.Subscript) -> Value:
    container = m.evaluate(node.value)
    indices = _indices(m, node)
    return join([_subscript(m, option, indices, node) for option in m.options(container)], m.now)


def _subscript(m: Machine, container: Value, indices: list[Value | _Slice], node: ir.Node) -> Value:
    first, base = indices[0], container.base
    if isinstance(base, Class):  # `Box[int]`
        return container
    plain = [index for index in indices if isinstance(index, Value)]
    if (owner := class_of(base)) is not None and owner.defines("__getitem__"):
        return m.call_method(container, "__getitem__", Arguments(plain[:1] or [m.unknown()]), node)
    later = [index.bounds for index in indices[1:] if isinstance(index, _Slice) and index.bounds]
    if isinstance(first, _Slice):
        result = _slice(m, container, first, later)
    elif isinstance(first.base, NoneValue) and first.exact and not isinstance(base, Table):
        result = containers.piece_of(m, container, SLICED, Layout(Rows.ONE, (container,)))
    else:
        result = item_at(m, container, first, node)
    if (hook := hook_for(m.registry.methods, base, "__getitem__")) is not None:
        # The hook is given what Python's own semantics make of it, and then the indices.
        given = Arguments([result, *plain], is_open=len(plain) < len(indices))
        return hook(Call(m, node, "__getitem__", container, given)) or result
    return result


def _slice(m: Machine, container: Value, first: _Slice, later: list[tuple[Value, ...]]) -> Value:
    lower, upper, has_step = first
    bounds, length = first.bounds, None
    is_window = len(bounds) == 2 and all(bound.constant is None for bound in bounds)
    if lower is not None and upper is not None and is_window:
        length = _window_length(lower, upper)
    elif upper is not None and upper.estimate is not None and upper.estimate > 0:
        length = max(upper.estimate - ((lower.estimate or 0) if lower else 0), 1)
    rows = Rows.UNKNOWN
    if is_window and (length or 0) >= MIN_WHOLE_ROWS:
        rows = Rows.CHUNK
    elif is_window or (length is not None and length <= MAX_BATCH_ROWS):
        rows = Rows.BATCH
    extent = () if is_window or has_step else bounds or (container,)
    for others in later:
        extent = others if len(others) == 1 else ()
    form = "{}:{}".format("start" * (lower is not None), "stop" * (upper is not None))
    layout = Layout(rows, extent, window=is_window, item=form)
    chosen_by = (*bounds, *[bound for others in later for bound in others])
    counted, base = containers.measure(m, container), container.base
    counted = counted if length is None else Cardinality(length, counted.over)
    if isinstance(base, Series):
        member = containers.any_member(m, base)
        contents = alike(m.now, member and part_of(container, member, m.now), counted)
        sources = (container, *chosen_by)
        return Series(m.now, sources, contents, layout, SLICED, is_frozen=base.is_frozen)
    if isinstance(base, Unknown):
        sources = (container, *chosen_by)
        return Unknown(m.now, sources, layout, False, SLICED, counted, name=base.name)
    return containers.piece_of(m, container, SLICED, layout, *chosen_by)


def _window_length(lower: Value, upper: Value) -> float | None:
    """`n` for `i : i + n`, `i * n : (i + 1) * n` and `i : min(i + n, end)`."""
    start = lower.base
    for bound in (upper.base, *[source.base for source in upper.base.sources]):
        if len(bound.sources) != 2:
            continue
        for part, other in (bound.sources, bound.sources[::-1]):
            is_offset = bound.operator == "Add" and other.base is start
            is_factor = bound.operator == start.operator == "Multiply" and any(
                factor.estimate == part.estimate for factor in start.sources
            )
            if part.estimate is not None and (is_offset or is_factor):
                return part.estimate
    return None


def item_at(m: Machine, container: Value, index: Value, node: ir.Node) -> Value:
    base, key = container.base, index.constant
    if m.context.mode is Mode.TRACED and isinstance(base, (Collection, Unknown)) and key is None:
        m.record(NeedsPythonValue, node, index)
    if isinstance(base, Collection) and (item := _held(m, container, base, index, node)):
        return item
    if isinstance(base, (Unknown, External, Table)) and key is not None:
        if (stored := m.heap.value(base, f"[{key!r}]")) is not None:
            return Likely(m.now, stored)
        return attributes.unknown_member(m, container, f"[{key!r}]")
    layout = Layout(ragged=base.layout.ragged and key is not None, item=key)
    if index.base.layout.sampled and not isinstance(index.base, Number):
        layout = Layout(index.base.layout.rows, sampled=True, window=True)
    return containers.piece_of(m, container, INDEXED, layout, *([index] if key is None else []))


def _held(m: Machine, seen: Value, base: Collection, index: Value, node: ir.Node) -> Value | None:
    contents, key = m.heap.contents(base), index.constant
    item = _at(contents, key)
    if item is not None and item.exact and isinstance(item.base, (*SCALARS, Collection, Function)):
        is_slot = contents.items and _are_slots(contents.items)
        contents = contents if is_slot else containers.relied_on(m, seen, base)
        item = _at(contents, key)
    items = contents.items
    if item is not None:
        if isinstance(base, Table) and not isinstance(item.base, Static):
            if m.is_repeated:
                m.log_read(m.heap.cell(base, CONTENTS), item, node, index)
            if isinstance(item, (Likely, Carried)) or isinstance(item.base, NoneValue):
                item = Loaded(m.now, item, m.heap.cell(base, CONTENTS), index)
        elif items and _are_slots(items):
            item = Loaded(m.now, item, m.heap.cell(base, CONTENTS), index)
        return part_of(seen, item, m.now)
    if key is not None and contents.typical is None:
        return None
    if (item := contents.typical if key is not None else containers.any_member(m, base)) is None:
        return None
    item = part_of(seen, item, m.now)
    # A cache hands out the same thing whatever the key, as far as the analysis can tell.
    is_cache = isinstance(base, Table) and not contents.entries and not base.initial.typical
    if is_cache or (key is not None and isinstance(base, Table)):
        return Likely(m.now, item)
    return Picked(m.now, item, index, contents.cardinality.size)


def _at(contents: Contents, key: Constant | None) -> Value | None:
    items = contents.items
    if items and isinstance(key, int) and -len(items) <= key < len(items):
        return items[key]
    return None if key is None else contents.entries.get(key)


def _are_slots(items: Sequence[Value]) -> bool:
    """Whether the list is like `[None]` or `[False]`, which a closure sets later."""
    return all(isinstance(item, (NoneValue, Boolean)) for item in items)


def delete_item(m: Machine, target: ir.Subscript) -> None:
    holder = m.evaluate(target.value)
    index = _indices(m, target)[0]
    for container in m.options(holder):
        containers.remove(m, container, index if isinstance(index, Value) else None)


def store_item(m: Machine, target: ir.Subscript, value: Value) -> None:
    holder = m.evaluate(target.value)
    index = _indices(m, target)[0]
    key = index if isinstance(index, Value) else None
    if (owner := attributes.owner_of_dict(holder)) is not None:
        attributes.put_under_unknown_name(m, owner)
    choices = m.options(holder)
    for container in choices:
        # Only one of several alternatives is changed.
        seen = Picked(m.now, container, holder) if len(choices) > 1 else container
        containers.replace(m, seen, key, value)
        hook = hook_for(m.registry.methods, container, "__setitem__")
        if hook is not None and key is not None:
            hook(Call(m, target, "__setitem__", container, Arguments([key, value])))
