"""`super`, `getattr`, `isinstance`, `property` and their kin, and `typing`."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Loaded
from tf_leak_lint._analysis.domain.objects import (
    Annotation,
    Descriptor,
    Role,
    Super,
    class_of,
)
from tf_leak_lint._analysis.domain.values import Member, NoneValue, String, Unknown, Value
from tf_leak_lint._analysis.interpreter import (
    attributes,
    branches,
    callbacks,
    comparisons,
    type_hints,
    type_tests,
)
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("objects")
library.neutral_bases |= {"object", "abc.ABC", "typing.Generic", "typing.Protocol"}
library.swallowing_managers |= {"contextlib.suppress"}
library.lazy_functions |= {"isinstance", "type"}
library.respell("typing_extensions", "typing")


@library.function("super")
def _super(call: Call) -> Value:
    m = call.machine
    frame = m.frame
    while frame.function is None and frame.parent is not None:
        frame = frame.parent
    parameters = frame.function.positional if frame.function else []
    instance = call.argument(1) or (m.heap.value(frame, parameters[0].name) if parameters else None)
    if frame.method_of is None or instance is None:
        return m.unknown()
    return Super(m.now, (), frame.method_of, instance)


def _named_attribute(call: Call) -> tuple[Value, str] | None:
    holder, name = call.argument(0), call.argument(1)
    if holder is None or name is None:
        return None
    # A computed name is not known, but it is the same name wherever that string is used.
    return holder, str(name.constant) if name.constant else f"<{name.base.born}>"


@library.function("getattr")
def _getattr(call: Call) -> Value | None:
    if (named := _named_attribute(call)) is None:
        return None
    m, (holder, name), default = call.machine, named, call.argument(2)
    found = attributes.get(m, holder, name, call.node)
    if isinstance(found.base, Member) and default is not None and default.estimate is not None:
        found = default
    is_computed = name.startswith("<")
    if default is None and not is_computed:
        return found
    if is_computed and isinstance(found.base, Member):  # it may be another one on each pass
        found = m.unknown(*call.inputs)
    for text in sorted(comparisons.possible_texts(call.arguments.positional[1])):
        found = Loaded(m.now, found, m.heap.cell(holder.base, text))
    return Loaded(m.now, found, m.heap.cell(holder.base, name))


@library.function("setattr")
def _setattr(call: Call) -> Value:
    if (named := _named_attribute(call)) and (value := call.argument(2)):
        if named[1].startswith("<"):
            attributes.put_under_unknown_name(call.machine, named[0])
        attributes.put(call.machine, *named, value, call.node)
    return NoneValue(call.now, ())


@library.guess("update")
def _update_attributes(call: Call) -> None:
    if (owner := attributes.owner_of_dict(call.subject)) is not None:
        attributes.put_under_unknown_name(call.machine, owner)


@library.method("globals.{update,__setitem__}")
def _update_globals(call: Call) -> None:
    m, namespace = call.machine, call.subject.base
    for cell in (
        m.heap.cells(namespace.frame) if isinstance(namespace, comparisons.Namespace) else ()
    ):
        if cell.value is not None:
            attributes.loosen(m, cell, cell.value)


@library.function("hasattr")
def _hasattr(call: Call) -> Value | None:
    named = _named_attribute(call)
    return named and branches.boolean(call.machine, type_tests.has_attribute(call.machine, *named))


@library.function("isinstance")
def _isinstance(call: Call) -> Value | None:
    m, value = call.machine, call.argument(0)
    if value is None:
        return None
    types = callbacks.flattened(m, [call.argument(1)])
    if len(types) == 1:
        type_hints.taken_for_tested(m, value, types[0], call.node)
    return branches.boolean(m, type_tests.is_instance(m, value, types), value)


@library.function("type")
def _type(call: Call) -> Value | None:
    given = call.argument(0)
    if given is None:
        return None
    return class_of(given) or Unknown(call.now, (given,), operator=type_tests.TYPE_OF)


@library.function("globals")
def _globals(call: Call) -> Value:
    return comparisons.Namespace(call)


@library.attribute("{type,types.FunctionType}.{__name__,__qualname__}")
def _name(call: Call) -> Value:
    return String(call.now, ())


def descriptor(role: Role) -> Hook:
    return lambda call: Descriptor(call.now, (), role, call.argument(0, "fget") or call.unknown())


library.function("property abc.abstractproperty")(descriptor(Role.PROPERTY))
library.function("staticmethod")(descriptor(Role.STATIC_METHOD))
library.function("classmethod")(descriptor(Role.CLASS_METHOD))


@library.function("typing.cast")
def _cast(call: Call) -> Value | None:
    of_type, value = call.argument(0), call.argument(1)
    if of_type is None or value is None:
        return None
    return type_hints.taken_for(call.machine, value, [of_type.base], call.node)


@library.method("typing.{Optional,Union,Annotated,Final,ClassVar}.__getitem__")
def _annotation(call: Call) -> Value:
    return Annotation(call.now, tuple(call.arguments.positional[1:]))
