"""Reads and writes attributes: of instances, classes, modules and library objects."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Carried, Loaded, is_one_of_several, part_of
from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.heap import CONTENTS, Cell, Change
from tf_leak_lint._analysis.domain.join import join, options
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    Class,
    Descriptor,
    External,
    Function,
    Module,
    Object,
    Role,
    Static,
    Super,
    Wrapper,
    class_of,
)
from tf_leak_lint._analysis.domain.values import (
    SCALARS,
    Data,
    Member,
    NoneValue,
    String,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._analysis.interpreter import accumulators, flow, library_calls, names
from tf_leak_lint._analysis.interpreter.callbacks import FUNCTIONS
from tf_leak_lint._analysis.interpreter.hooks import Call, longer_name
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir


def get(m: Machine, holder: Value, name: str, node: ir.Node) -> Value:
    if isinstance(holder.base, Union):
        choices = m.alternatives(holder)
        found = [get(m, option, name, node) for option, _ in choices]
        return join(found, m.now, [assumptions for _, assumptions in choices])
    return find(m, holder, name, node) or get_undefined(m, holder, name, node)


def get_undefined(m: Machine, holder: Value, name: str, node: ir.Node) -> Value:
    """An attribute that `find` did not find."""
    if isinstance(holder.base, Super):
        holder = holder.base.instance
    owner = class_of(holder)
    if owner is not None and not owner.library_bases and owner.defines("__getattr__"):
        return m.call_method(holder, "__getattr__", Arguments([String(m.now, (), name)]), node)
    call = Call(m, node, name, holder, NO_ARGUMENTS)
    found = library_calls.use(m.registry.attributes, call, "." + name)
    return found or unknown_member(m, holder, name)


def find(m: Machine, holder: Value, name: str, node: ir.Node) -> Value | None:
    """The attribute, if the project's own code defines it or it is a name in a library."""
    base = holder.base
    if isinstance(base, Static):
        if isinstance(base, Module):
            return names.member(m, base, name, node)
        if isinstance(base, Class):
            return _from_class(m, holder, base, name, node)
        if isinstance(base, Super):
            instance = base.instance.base
            owner = instance if isinstance(instance, Class) else class_of(instance) or base.after
            return _from_class(m, base.instance, owner, name, node, base.after)
        if isinstance(base, External) and m.heap.value(base, name) is None:
            return names.library_member(m, base, name, node)
    owner_class = base.of_class if isinstance(base, Object) else None
    cell = m.heap.find(base, name)
    has_setter = owner_class is not None and name in owner_class.setters
    if owner_class is not None and has_setter and _is_unset(cell):
        _run_setter(m, base, owner_class, name)
        cell = m.heap.find(base, name)
    if cell is not None and cell.value is not None:
        may_change = has_setter or names.is_rebound_attribute(m, name)
        return part_of(holder, names.read(m, cell, node, may_change=may_change), m.now)
    if owner_class is None:
        return None
    default = _from_class(m, holder, owner_class, name, node)
    if default is None or isinstance(default, Static):
        return default
    if has_setter or names.is_rebound_attribute(m, name):
        cell = m.heap.cell(base, name)  # where a method will put its own value
        if m.is_repeated:
            m.log_read(cell, default, node)
        return Loaded(m.now, default, cell)
    return part_of(holder, default, m.now) if isinstance(default.base, SCALARS) else default


def find_method(m: Machine, holder: Value, name: str, node: ir.Node) -> Value | None:
    found = find(m, holder, name, node)
    return found if found is not None and isinstance(found.base, FUNCTIONS) else None


def _is_unset(cell: Cell | None) -> bool:
    return cell is None or cell.value is None or isinstance(cell.value.base, NoneValue)


def _run_setter(m: Machine, instance: Value, owner: Class, name: str) -> None:
    """Before a method with no caller reads `self.model`, run the one that sets it."""
    if m.entry is None or m.entry.function is None or m.entry.holds(instance.born):
        return
    for function in owner.setters[name]:
        if not m.running[function] and (instance, function) not in m.agenda.setters_run:
            m.agenda.setters_run.add((instance, function))
            with m.prologue():
                m.call_method(instance, function.name, UNSEEN_ARGUMENTS, m.statement)
            return


def class_cell(m: Machine, owner: Class, name: str, after: Class | None = None) -> Cell | None:
    order = owner.order
    if after is not None and after in order:
        order = order[order.index(after) + 1 :]
    for candidate in order:
        if (cell := m.heap.find(candidate.frame, name)) is not None and cell.value is not None:
            return cell
    return None


def _from_class(
    m: Machine, holder: Value, owner: Class, name: str, node: ir.Node, after: Class | None = None
) -> Value | None:
    if (cell := class_cell(m, owner, name, after)) is None:
        return None
    value = names.read(m, cell, node, may_change=names.is_rebound_attribute(m, name))
    if not isinstance(value.base, Union):
        return _bind(m, holder, owner, value, node)
    return join([_bind(m, holder, owner, option, node) for option in options(value)], m.now)


def _bind(m: Machine, holder: Value, owner: Class, value: Value, node: ir.Node) -> Value:
    base, is_class = value.base, isinstance(holder.base, Class)
    if isinstance(base, Descriptor):
        if base.role is Role.STATIC_METHOD:
            return base.function
        if base.role is Role.CLASS_METHOD:
            return BoundMethod(m.now, (owner,), base.function, owner)
        return value if is_class else m.call(base.function, NO_ARGUMENTS.bound_to(holder), node)
    if isinstance(base, (Function, Wrapper)) and not is_class:
        return BoundMethod(m.now, (holder,), value, holder)
    return value


def unknown_member(m: Machine, holder: Value, key: str) -> Value:
    """The value of an attribute or key that nothing has set: the same on each read."""
    base = holder.base
    memo = m.heap.cell(base, "." + key)
    if memo.value is None:
        name = base.name if isinstance(base, (Unknown, External)) else ""
        name = name if key.startswith("[") else longer_name(name, key)
        memo.value = Member(memo.born, (base,), name=name, key=key)
    seen = part_of(holder, memo.value, m.now)
    if names.is_rebound_attribute(m, key):
        return Loaded(m.now, seen, m.heap.cell(base, key))
    return seen


def put(m: Machine, target: Value, name: str, value: Value, node: ir.Node) -> None:
    holders = m.options(target)
    for holder in holders:
        base, cell = holder.base, _cell_of(m, holder, name)
        before = cell.value
        m.write(cell, accumulators.widened(m, cell, value))
        if len(holders) > 1 or is_one_of_several(holder):
            flow.merge(m, cell, [before, cell.value])
        if cell.holder is base:
            if isinstance(base, (Unknown, External)):  # `"model" not in state` asks for it
                m.log_change(m.heap.cell(base, CONTENTS), value, Change.REPLACE)
            call = Call(m, node, name, holder, Arguments([value]))
            library_calls.use(m.registry.setters, call, name + "=")


def put_under_unknown_name(m: Machine, target: Value) -> None:
    """After `setattr(target, name, value)` or the like, any of its data may have been replaced."""
    for holder in m.options(target):
        base = holder.base
        owner = base if isinstance(base, Class) else class_of(base)
        own = m.heap.cells(_cell_of(m, holder, "__dict__").holder)
        defaults = [
            cell for one in (owner.order if owner else ()) for cell in m.heap.cells(one.frame)
        ]
        for name, value in {c.name: c.value for c in [*defaults[::-1], *own] if c.value}.items():
            if name.isidentifier():
                loosen(m, _cell_of(m, holder, name), value)


def loosen(m: Machine, cell: Cell, value: Value) -> None:
    """A number stays a likely default. Functions, models and other objects are taken to stay."""
    if isinstance(value.base, Data) and value.base.types:
        m.heap.set(cell, m.unknown(value))
    elif isinstance(value.base, (*SCALARS, Collection)) and not value.is_carried:
        m.heap.set(cell, Carried(m.now, value))


def owner_of_dict(value: Value) -> Value | None:
    """The object, if the value is its `__dict__` or `vars`."""
    base = value.base
    is_attribute = isinstance(base, Member) and base.key == "__dict__"
    is_call = isinstance(base, Unknown) and base.name == "vars" and len(base.sources) == 1
    return base.sources[0] if is_attribute or is_call else None


def delete(m: Machine, target: Value, name: str) -> None:
    holders = m.options(target)
    for holder in holders:
        cell = _cell_of(m, holder, name)
        before = cell.value
        names.delete(m, cell)
        if len(holders) > 1 or is_one_of_several(holder):
            flow.merge(m, cell, [before, None])


def _cell_of(m: Machine, holder: Value, name: str) -> Cell:
    base = holder.base
    if isinstance(base, Class):
        return m.heap.cell(base.frame, name)
    frame = m.module_frame(base) if isinstance(base, Module) else None
    return m.heap.cell(frame or base, name)


def is_property(value: Value) -> bool:
    return isinstance(value.base, Descriptor) and value.base.role is Role.PROPERTY
