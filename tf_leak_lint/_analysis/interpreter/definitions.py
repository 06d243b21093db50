"""`def`, `lambda` and `class`, with their decorators."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import (
    Class,
    Descriptor,
    External,
    Frame,
    Function,
    class_of,
)
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._analysis.interpreter import callbacks, names
from tf_leak_lint._analysis.interpreter.hooks import UNSEEN
from tf_leak_lint._analysis.interpreter.library_calls import declared_name
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._source import ir


def make_function(m: Machine, function: ir.Function) -> Function:
    frame = m.frame
    defaults = {
        parameter.name: m.evaluate(parameter.default)
        for parameter in function.positional + function.keyword_only
        if parameter.default is not None
    }
    # A method does not see the names of its class's body.
    outer = frame.parent if frame.defining is not None and frame.parent else frame
    outer.capture()
    owner = frame.defining or frame.method_of
    return Function(m.now, (), function, outer, m.site(function), defaults, owner)


def define_function(m: Machine, statement: ir.Define) -> None:
    function = statement.function
    value: Value = make_function(m, function)
    for node in reversed(statement.decorators):
        if isinstance(node, ir.Attribute) and node.name in ("setter", "deleter"):
            return
        value = _decorate(m, value, function, node)
    if m.frame is m.module:
        m.write(m.heap.cell_to_define(m.module, function.name), value)
    else:
        names.store(m, function.name, value)
    if m.frame.defining is not None:
        m.frame.defining.methods[function.name] = function
    elif m.frame.unit is m.unit and not m.in_prologue:
        m.agenda.definitions.setdefault(function, (value, m.site(function)))


def _decorate(m: Machine, value: Value, function: ir.Function, node: ir.Node) -> Value:
    """Apply a decorator. One that cannot be followed is taken to leave the function as it is."""
    was_handed_over = function in m.agenda.handed_over
    if isinstance(node, ir.Attribute):
        decorated = m.call_method(m.evaluate(node.value), node.name, Arguments([value]), node)
    else:
        decorated = m.call(m.evaluate(node), Arguments([value]), node)
    if all(
        callbacks.is_function(m, option) or isinstance(option.base, Descriptor)
        for option in options(decorated)
    ):
        return decorated
    if not was_handed_over and m.agenda.handed_over.get(function) is UNSEEN:
        del m.agenda.handed_over[function]
    return value


def define_class(m: Machine, statement: ir.Class) -> None:
    bases = [m.evaluate(node) for node in statement.bases]
    outer = m.frame
    frame = Frame(outer.unit, outer, m.now)
    defined = frame.defining = Class(m.now, (), m.site(statement), statement.name, frame)
    defined.order.append(defined)
    if m.project.declared(statement.name, outer.unit.path) is Declared.MODEL:
        defined.library_bases.append(declared_name(Declared.MODEL))
    for base in bases:
        choices = [option.base for option in m.options(base)]
        # Where a project has its own stand-in for a library's class, it is one or the other.
        for choice in [one for one in choices if isinstance(one, External)] or choices:
            _inherit(m, defined, choice)
    with m.in_frame(frame):
        m.execute(statement.body)
    value: Value = defined
    for node in reversed(statement.decorators):
        decorator = m.evaluate(node)
        if isinstance(base := decorator.base, (External, Unknown)):
            defined.decorators.append(base.name)
        decorated = m.call(decorator, Arguments([value]), node)  # it may put it in a registry
        if decorated.base.types and class_of(decorated) is None:  # a library's stand-in for it
            value = decorated if not callbacks.is_function(m, decorated) else value
    names.store(m, statement.name, value)
    if outer.unit is m.unit and not m.in_prologue:
        m.agenda.definitions.setdefault(statement, (defined, defined.site))


def _inherit(m: Machine, defined: Class, base: Value) -> None:
    inherited: list[str] = []
    if isinstance(base, Class):
        # Keeping the last of each class puts a shared base after all that derive from it.
        again = set(base.order)
        defined.order[:] = [*(owner for owner in defined.order if owner not in again), *base.order]
        defined.has_unknown_base |= base.has_unknown_base
        defined.fields += [name for name in base.fields if name not in defined.fields]
        inherited = base.library_bases
    elif isinstance(base, External):
        is_declared = m.project.declared(base.spelling) is Declared.MODEL
        inherited = [declared_name(Declared.MODEL) if is_declared else base.name]
    elif not (isinstance(base, Unknown) and base.name in m.registry.neutral_bases):
        defined.has_unknown_base = True
    known = {*defined.library_bases, *m.registry.neutral_bases}
    defined.library_bases += [name for name in inherited if name not in known]
