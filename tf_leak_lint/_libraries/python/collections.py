"""Lists, dicts, sets, named tuples and dataclasses."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.aliases import Likely, Loaded, Picked, part_of
from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import (
    Series,
    Table,
    alike,
    listed,
    series_of,
    table,
)
from tf_leak_lint._analysis.domain.objects import Static
from tf_leak_lint._analysis.domain.values import (
    NO_LAYOUT,
    Constant,
    Layout,
    NoneValue,
    Number,
    String,
    Unknown,
    Value,
)
from tf_leak_lint._analysis.interpreter import attributes, containers, indexing
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.python import iteration

library = Library("collections")
library.type_names |= {"list", "tuple", "set", "dict"}


@dataclass(eq=False, repr=False)
class NamedTupleClass(Static):
    fields: list[str]

    types = ("collections.NamedTupleClass",)


@library.function("list tuple set frozenset sorted collections.deque")
def _collect(call: Call) -> Value:
    m, iterable = call.machine, call.argument(0, "iterable")
    is_bounded = call.name == "collections.deque" and call.argument(1, "maxlen") is not None
    known = [] if iterable is None else containers.known_items(m, iterable)
    iteration.run_key(call)
    if iterable is None or (known is not None and call.name in ("list", "tuple")):
        made = listed(m.now, known or [])
        made.is_bounded, made.is_frozen = is_bounded, call.name == "tuple"
        if is_bounded:
            made.initial = alike(m.now, None, made.initial.cardinality)
        return made
    contents = alike(m.now, *iteration.items_of(call, iterable))
    given = iterable.base.layout
    layout = Layout(given.rows, (iterable,), sampled=given.sampled)
    return Series(
        m.now, (iterable,), contents, layout, is_bounded=is_bounded, is_frozen=call.name == "tuple"
    )


@library.function("dict collections.OrderedDict weakref.{WeakKey,WeakValue}Dictionary")
def _dict(call: Call) -> Value:
    entries: dict[Constant, Value] = {}
    typical, given = None, call.argument(0)
    if given is not None and isinstance(given.base, Table):
        contents = containers.relied_on(call.machine, given, given.base)
        entries, typical = dict(contents.entries), contents.typical
    elif given is not None:
        pair = containers.any_item(call.machine, given, call.node)
        typical = containers.unpack(call.machine, pair, 2, call.node)[1]
    entries.update(call.arguments.keywords.items())
    return table(call.now, entries, typical or (call.unknown() if call.arguments.is_open else None))


@library.function("collections.defaultdict")
def _default_dict(call: Call) -> Value:
    factory = call.argument(0)
    return table(call.now, {}, factory and call.machine.call(factory, NO_ARGUMENTS, call.node))


@library.function("len")
def _len(call: Call) -> Value:
    given = call.argument(0) or call.unknown()
    counted = containers.measure(call.machine, given)
    return Number(call.now, (given,), None, counted.size, operator="len", cardinality=counted)


@library.method("{list,collections.abc.Iterator}.{append,appendleft,add,insert}")
@library.guess("append")
def _append(call: Call) -> Value | None:
    if not call.arguments.positional:
        return None
    containers.insert(call.machine, call.subject, call.arguments.positional[-1])
    if call.name != "append":
        containers.shuffle(call.machine, call.subject)
    # A data frame's returns a new one.
    return NoneValue(call.now, ()) if isinstance(call.subject.base, Series) else call.unknown()


@library.method("list.{extend,update}")
def _extend(call: Call) -> Value:
    for more in call.arguments.positional:
        containers.extend(call.machine, call.subject, more, call.node)
    return NoneValue(call.now, ())


@library.method("list.{pop,popleft,clear,remove,discard} dict.{clear,popitem}")
def _pop(call: Call) -> Value:
    m = call.machine
    item = containers.any_item(m, call.subject, call.node)
    containers.remove(m, call.subject)
    return Picked(m.now, item, m.unknown(fresh=True))


@library.method("{list,dict}.copy")
def _copy(call: Call) -> Value | None:
    return containers.copy_of(call.machine, call.subject)


@library.method("list.{sort,reverse,index,count}")
def _in_place(call: Call) -> Value:
    if call.name in ("sort", "reverse"):
        containers.shuffle(call.machine, call.subject)
    return call.unknown()


@library.method("dict.{get,pop}")
@library.guess("get")
def _get(call: Call) -> Value | None:
    m, key, default = call.machine, call.argument(0), call.argument(1)
    if key is None or (isinstance(call.subject.base, Unknown) and call.arguments.keywords):
        return None
    found = indexing.item_at(m, call.subject, key, call.node)
    base = call.subject.base
    if default is not None and isinstance(found.base, Unknown):
        is_absent = isinstance(base, Table) and m.heap.contents(base).typical is None
        is_absent = is_absent and key.constant is not None
        found = default if is_absent or default.estimate is not None else found
    if call.name == "pop":
        containers.remove(m, call.subject, key)
    return Loaded(m.now, found, containers.storage(m, call.subject), key)


@library.method("dict.setdefault")
def _set_default(call: Call) -> Value | None:
    m, key, default = call.machine, call.argument(0), call.argument(1)
    if key is None or default is None:
        return None
    held = indexing.item_at(m, call.subject, key, call.node)
    if not isinstance(held.base, Unknown):
        return held
    containers.replace(m, call.subject, key, default)
    return Likely(m.now, default)


@library.method("dict.update")
def _update(call: Call) -> Value:
    m = call.machine
    added = m.heap.contents(given) if isinstance(given := _dict(call), Table) else None
    for name, value in added.entries.items() if added else ():
        key = String(m.now, (), name) if isinstance(name, str) else Number(m.now, (), name, name)
        containers.replace(m, call.subject, key, value)
    if added and added.typical:
        containers.replace(m, call.subject, m.unknown(), added.typical)
    return NoneValue(m.now, ())


@library.method("dict.{values,items,keys}")
def _view(call: Call) -> Value | None:
    m, base = call.machine, call.subject.base
    if not isinstance(base, Table):
        return None
    held = part_of(call.subject, containers.any_member(m, base) or m.unknown(base), m.now)
    key = containers.any_key(m, call.subject)
    item = {"values": held, "keys": key}.get(call.name) or listed(m.now, [key, held])
    counted = Cardinality(containers.measure(m, base).size, LoopKind.SETTINGS)
    return series_of(m.now, item, counted, call.subject)


@library.guess("{values,items,keys}")
def _view_of_unknown(call: Call) -> Value | None:
    if call.inputs[1:]:
        return None
    counted = Cardinality(None, LoopKind.SETTINGS)
    return Unknown(call.now, call.inputs, NO_LAYOUT, False, "", counted)


@library.function("collections.namedtuple")
def _named_tuple_class(call: Call) -> Value | None:
    fields = call.argument(1, "field_names")
    if fields is None:
        return None
    parts = containers.known_items(call.machine, fields) or [fields]
    names = " ".join(str(part.constant) for part in parts).replace(",", " ").split()
    return NamedTupleClass(call.now, (), names)


@library.method("collections.NamedTupleClass.__call__")
def _named_tuple(call: Call) -> Value:
    m, made_by = call.machine, call.subject.base
    names = made_by.fields if isinstance(made_by, NamedTupleClass) else []
    held = {**dict(zip(names, call.arguments.positional, strict=False)), **call.arguments.keywords}
    if call.arguments.is_open or held.keys() != set(names):
        return m.unknown(*call.arguments.values())
    made = listed(m.now, [held[name] for name in names])
    m.heap.populate(made, held)
    return made


@library.function("types.SimpleNamespace argparse.Namespace")
def _namespace(call: Call) -> Value:
    made = call.machine.unknown(*call.inputs)
    for name, value in call.arguments.keywords.items():
        attributes.put(call.machine, made, name, value, call.node)
    return made


@library.function("dataclasses.field attr.{ib,field} attrs.field pydantic.{PrivateAttr,Field}")
def _field(call: Call) -> Value | None:
    if (factory := call.argument(None, "default_factory", "factory")) is not None:
        return call.machine.call(factory, NO_ARGUMENTS, call.node)
    return call.argument(None, "default")


@library.function("sum")
def _sum(call: Call) -> Value | None:
    if (iterable := call.argument(0)) is None:
        return None
    item = iteration.items_of(call, iterable)[0]
    if isinstance(item.base, Number):
        return Number(call.now, (iterable,), is_float=item.base.is_float)
    return containers.piece_of(call.machine, item, "Add", NO_LAYOUT, iterable)
