"""Takes items out of anything that can be iterated, and puts them into collections."""

from __future__ import annotations

import math

from tf_leak_lint._analysis.domain.aliases import Likely, is_one_of_several, part_of, rely_on
from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS
from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import (
    MAX_LISTED,
    NO_ENTRIES,
    Collection,
    Contents,
    Series,
    Stream,
    Table,
    alike,
    listed,
)
from tf_leak_lint._analysis.domain.heap import CONTENTS, Cell, Change
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.objects import Class, class_of
from tf_leak_lint._analysis.domain.paths import Entry, Loop, repeats_since
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    MIN_WHOLE_ROWS,
    NO_LAYOUT,
    SCALARS,
    UNPACKED,
    Constant,
    Data,
    Layout,
    Member,
    Number,
    Rows,
    String,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._analysis.interpreter import accumulators, flow, generators
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import hook_for
from tf_leak_lint._source import ir


def measure(m: Machine, iterable: Value) -> Cardinality:
    base = iterable.base
    if isinstance(base, Union):
        every = [measure(m, option) for option in m.options(iterable)]
        return max(every, key=lambda one: (one.size is None, one.size, one.over.value))
    if isinstance(base, Collection):
        counted = m.heap.contents(base).cardinality
        # Nobody loops over what stays empty: it is filled out of sight.
        return counted if counted.size != 0 else Cardinality(None, counted.over)
    if isinstance(base, Class):  # an enum
        members = len(m.heap.cells(base.frame)) - len(base.methods)
        return Cardinality(members or None, LoopKind.SETTINGS)
    counted = base.layout.length if base.cardinality is UNCOUNTED else base.cardinality
    is_data_set = counted == UNCOUNTED and base.layout.rows is Rows.WHOLE
    return Cardinality(None, LoopKind.RECORDS) if is_data_set else counted


def iterator_of(m: Machine, iterable: Value, node: ir.Node) -> Value:
    """What the project's own `__iter__` gives, or else the iterable itself."""
    owner = class_of(iterable)
    if owner is None or not owner.defines("__iter__"):
        return iterable
    return m.call_method(iterable, "__iter__", NO_ARGUMENTS, node)


def relied_on(m: Machine, seen: Value, collection: Collection) -> Contents:
    """Its contents, for a conclusion that a change by a later pass of a loop would upset."""
    contents = m.heap.contents(collection)
    rely_on(seen, m.now)
    if seen.is_carried:
        return contents.loosened()
    if isinstance(collection, Series) and collection.is_frozen:
        return contents
    if m.may_be_changed_by_consumer(collection.born):
        return contents.loosened()
    if m.loop is not None and type(m.loop) is not Entry and collection.born < m.loop.start:
        m.heap.cell(collection, CONTENTS).relied_on_at = m.now
    return contents


def known_items(m: Machine, value: Value) -> list[Value] | None:
    base = value.base
    if not isinstance(base, Series) or m.heap.contents(base).items is None:
        return None
    items = relied_on(m, value, base).items
    return None if items is None else [part_of(value, item, m.now) for item in items]


def any_member(m: Machine, collection: Collection) -> Value | None:
    """Any one of a series' items or a table's values."""
    members = m.heap.contents(collection).members()
    if len(members) == 1 and members[0].exact and isinstance(members[0].base, SCALARS):
        members = relied_on(m, collection, collection).members()
    if len(members) <= 1:
        return members[0] if members else None
    return Likely(m.now, join(members, m.heap.contents(collection).born))


def any_key(m: Machine, table: Value) -> Value:
    base = table.base
    contents = m.heap.contents(base) if isinstance(base, Table) else None
    if contents and contents.entries and all(isinstance(key, str) for key in contents.entries):
        is_listed = isinstance(base, Table) and not relied_on(m, table, base).may_lack_keys
        keys = contents.entries if is_listed and contents.typical is None else ()
        return String(m.now, (table,), among=frozenset(map(str, keys)))
    return m.unknown(table)


def any_item(m: Machine, iterable: Value, node: ir.Node, drawn: float | Loop = math.inf) -> Value:
    """Stands for each of the items that are `drawn`: so many, or one on each pass of a loop."""
    base = iterable.base
    if isinstance(base, Union):
        return join([any_item(m, option, node, drawn) for option in m.options(iterable)], m.now)
    if m.undrained and drawn:
        generators.draw(m, iterable, drawn)
    if isinstance(base, Table):
        return any_key(m, iterable)
    if isinstance(base, Series) and (member := any_member(m, base)) is not None:
        return part_of(iterable, member, m.now)
    if (owner := class_of(base)) is not None and owner.defines("__next__"):
        return m.call_method(iterable, "__next__", NO_ARGUMENTS, node)
    hook = None if isinstance(base, Series) else hook_for(m.registry.methods, base, "__next__")
    if hook is not None and (item := hook(Call(m, node, "__next__", iterable, NO_ARGUMENTS))):
        return item
    return piece_of(m, iterable, INDEXED, NO_LAYOUT)


def piece_of(m: Machine, whole: Value, operator: str, layout: Layout, *chosen_by: Value) -> Value:
    """Some of a value whose contents are not known one by one."""
    base, sources = whole.base, (whole, *chosen_by)
    if isinstance(base, Data):
        return base.derived(m.now, sources, layout, operator)
    if isinstance(base, String):
        return String(m.now, sources, None, operator)
    return Unknown(m.now, sources, layout, False, operator)


def unpack(m: Machine, value: Value, count: int, node: ir.Node) -> list[Value]:
    if isinstance(value.base, Union):
        columns = zip(*[unpack(m, option, count, node) for option in m.options(value)], strict=True)
        return [join(column, m.now) for column in columns]
    known = known_items(m, value)
    if known is not None and len(known) == count:
        return known
    if isinstance(value.base, Series):
        return [any_item(m, value, node) for _ in range(count)]
    ragged = value.base.layout.ragged
    return [piece_of(m, value, UNPACKED, Layout(ragged=ragged, item=n)) for n in range(count)]


def storage(m: Machine, container: Value) -> Cell:
    """The cell that notes changes to a container. An unknown item shares that of its own."""
    base = container.base
    while isinstance(base, Unknown) and base.sources and is_item(base):
        base = base.sources[0].base
    return m.heap.cell(base, CONTENTS)


def is_item(value: Value) -> bool:
    return value.operator == INDEXED or (isinstance(value, Member) and value.key.startswith("["))


def insert(m: Machine, container: Value, item: Value) -> None:
    """Put one more item in, each time that the current statement runs."""
    cell = note_kept(m, container, item)
    if isinstance(base := container.base, Collection):
        _change(m, container, cell, _with_item(m, base, item))


def _change(m: Machine, container: Value, cell: Cell, after: Contents) -> None:
    before = cell.value
    m.heap.set(cell, after)
    if is_one_of_several(container):
        flow.merge(m, cell, [before, after])


def note_kept(m: Machine, container: Value, item: Value) -> Cell:
    cell = storage(m, container)
    m.log_change(cell, item, Change.INSERT)
    return cell


def _with_item(m: Machine, collection: Collection, item: Value) -> Contents:
    before = m.heap.contents(collection)
    added, size = repeats_since(m.path, collection.born), before.cardinality.size
    items = before.items
    if not added.filled_by and items is not None and len(items) < MAX_LISTED:
        return Contents(m.now, (), (*items, item), NO_ENTRIES, None, Cardinality(len(items) + 1))
    total = None if size is None or added.size is None else size + added.size
    over = added.over if size == 0 else before.cardinality.over
    counted = Cardinality(total, over, added.filled_by or before.cardinality.filled_by)
    rest = [*(items or ()), *([before.typical] if before.typical else []), item]
    return Contents(
        m.now, (), None, before.entries, join(rest, m.now), counted, before.may_lack_keys
    )


def replace(m: Machine, container: Value, key: Value | None, item: Value) -> None:
    """`container[key] = item`, with no key for a slice."""
    base, cell = container.base, storage(m, container)
    item = accumulators.widened(m, cell, item)
    m.log_change(cell, item, Change.REPLACE, key)
    constant = None if key is None else key.constant
    if not isinstance(base, Collection):
        if constant is not None:  # `app.config["model"]`
            m.heap.set(m.heap.cell(base, f"[{constant!r}]"), item)
        return
    before = m.heap.contents(base)
    if isinstance(base, Series):
        after = alike(m.now, join([*before.members(), item], m.now), before.cardinality)
    elif constant is None:
        after = _with_item(m, base, item)
        after.entries = {
            name: _or_replaced(m, held, item) if _may_be(key, name) else held
            for name, held in before.entries.items()
        }
    else:
        entries = {**before.entries, constant: Likely(m.now, item)}
        counted = (
            before.cardinality if before.typical else Cardinality(len(entries), LoopKind.SETTINGS)
        )
        after = Contents(m.now, (), None, entries, before.typical, counted, before.may_lack_keys)
    _change(m, container, cell, after)


def _may_be(key: Value | None, name: Constant) -> bool:
    if key is None or not key.exact:
        return True
    if key.constant is not None:
        return key.constant == name
    return not isinstance(key.base, String) or not key.base.among or name in key.base.among


def _or_replaced(m: Machine, held: Value, item: Value) -> Value:
    is_array = isinstance(held.base, Data) and type(held.base) is type(item.base)
    return _inexact(m, join([held, item], m.now) if is_array and held.base.types else held)


def _inexact(m: Machine, value: Value) -> Value:
    return Likely(m.now, value) if value.exact else value


def remove(m: Machine, container: Value, key: Value | None = None) -> None:
    """With no key, any items may go."""
    base, cell = container.base, storage(m, container)
    m.log_change(cell, container, Change.REMOVE)
    if isinstance(base, Table):
        before = m.heap.contents(base)
        entries = {
            name: _inexact(m, held) if _may_be(key, name) else held
            for name, held in before.entries.items()
        }
        m.heap.set(
            cell, Contents(m.now, (), None, entries, before.typical, before.cardinality, True)
        )
    else:
        shuffle(m, container)


def shuffle(m: Machine, container: Value) -> None:
    """Forget where in a list each item is."""
    if isinstance(base := container.base, Series) and m.heap.contents(base).items is not None:
        m.heap.set(storage(m, base), unordered(m, base))


def unordered(m: Machine, series: Series) -> Contents:
    contents = m.heap.contents(series)
    members = contents.members()
    typical = members[0] if len(members) == 1 else members and Likely(m.now, join(members, m.now))
    return alike(m.now, typical or None, contents.cardinality)


def extend(m: Machine, container: Value, more: Value, node: ir.Node) -> None:
    known = known_items(m, more)
    for item in [any_item(m, more, node)] if known is None else known:
        insert(m, container, item)
    if known is None and isinstance(base := container.base, Series):
        counted = measure(m, more)._replace(size=None)
        m.heap.set(storage(m, base), alike(m.now, unordered(m, base).typical, counted))


def copy_of(m: Machine, value: Value) -> Collection | None:
    base = value.base
    if not isinstance(base, Collection) or isinstance(base, Stream):
        return None
    return type(base)(m.now, (value,), relied_on(m, value, base), base.layout)


def concatenate(m: Machine, operator: str, left: Value, right: Value, node: ir.Node) -> Value:
    """`[a] + [b]` and `[a] * n`."""
    first, second = known_items(m, left), known_items(m, right)
    if first is not None and second is not None:
        contents = listed(m.now, first + second).initial
    else:
        parts = [part for part in (left, right) if not isinstance(part.base, Number)]
        one, other = [part.estimate or measure(m, part).size for part in (left, right)]
        size = None
        if one is not None and other is not None:
            size = one + other if operator == "Add" else min(one * other, MIN_WHOLE_ROWS)
        overs = [measure(m, part).over for part in parts]
        counted = Cardinality(size, max(overs, key=lambda over: over.value))
        contents = alike(m.now, join([any_item(m, part, node) for part in parts], m.now), counted)
    layout = Layout(extent=(left, right), joined=operator == "Add")
    is_frozen = any(isinstance(one.base, Series) and one.base.is_frozen for one in (left, right))
    return Series(m.now, (left, right), contents, layout, operator, is_frozen=is_frozen)
