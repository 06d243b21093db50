"""Calls any value: the project's functions and classes, and whatever a library has made."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    Class,
    External,
    Function,
    Object,
    Partial,
    Super,
    class_of,
    is_traced,
)
from tf_leak_lint._analysis.domain.values import Member, NoneValue, Union, Unknown, Value
from tf_leak_lint._analysis.interpreter import (
    attributes,
    branches,
    callbacks,
    functions,
    library_calls,
    type_hints,
)
from tf_leak_lint._analysis.interpreter.hooks import UNSEEN, Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._source import ir


def call(m: Machine, callee: Value, arguments: Arguments, node: ir.Node) -> Value:
    base = callee.base
    if isinstance(base, External):
        return library_calls.call_function(m, base, arguments, node)
    if isinstance(base, BoundMethod):
        return call(m, base.function, arguments.bound_to(base.receiver), node)
    if isinstance(base, Function):
        return _call_function(m, base, arguments, node)
    if isinstance(base, Class):
        return instantiate(m, base, arguments, node)
    if isinstance(base, Partial):
        return call(m, base.function, arguments.after(base.leading), node)
    if isinstance(base, Union):
        return _for_each(m, callee, lambda option: call(m, option, arguments, node), arguments)
    if isinstance(base, Member) and base.sources[0].types:  # `predict = model.predict`
        result = library_calls.call_method(m, base.sources[0], base.key, arguments, node)
        if result is not None:
            return result
    if class_of(base) is not None and (method := attributes.find(m, callee, "__call__", node)):
        is_function = isinstance(method.base, (*callbacks.FUNCTIONS, Union))
        return call(m, method, arguments, node) if is_function else m.unknown()
    return library_calls.call_opaque(m, callee, arguments, node)


def _for_each(
    m: Machine, union: Value, run: Callable[[Value], Value], arguments: Arguments = NO_ARGUMENTS
) -> Value:
    choices = m.alternatives(union)
    # A call that would raise `TypeError` shows that the callee is one of the others.
    choices = [choice for choice in choices if _accepts(choice[0], arguments)] or choices
    # After `if fast: step = tf.function(step)` it is not established that the plain one runs.
    may_be_traced = m.context.mode is Mode.EAGER and any(is_traced(one) for one, _ in choices)
    context = m.context._replace(mode=Mode.OPAQUE) if may_be_traced else None

    def run_one(option: Value) -> Value:
        with m.within(None, None if context and is_traced(option) else context):
            return run(option)

    return branches.choose(m, [(assumed, partial(run_one, option)) for option, assumed in choices])


def _accepts(callee: Value, arguments: Arguments) -> bool:
    base = callee.base.function.base if isinstance(callee.base, BoundMethod) else callee.base
    if not isinstance(base, Function) or base.definition.double_star is not None:
        return True
    parameters = base.definition.positional + base.definition.keyword_only
    return arguments.keywords.keys() <= {parameter.name for parameter in parameters}


def _call_function(m: Machine, callee: Function, arguments: Arguments, node: ir.Node) -> Value:
    declared = m.project.declared(callee.definition.qualified_name, callee.frame.unit.path)
    if declared is None:
        return functions.run(m, callee, arguments, node)
    stand_in = m.external(library_calls.declared_name(declared))
    if declared is Declared.WRAPPER:
        return library_calls.call_function(m, stand_in, arguments, node)
    result = functions.run(m, callee, arguments, node)
    is_unknown = isinstance(result.base, Unknown)
    return type_hints.taken_for(m, result, [stand_in], node) if is_unknown else result


def call_method(
    m: Machine, receiver: Value, name: str, arguments: Arguments, node: ir.Node
) -> Value:
    base = receiver.base
    if isinstance(base, Union):
        return _for_each(m, receiver, lambda one: call_method(m, one, name, arguments, node))
    written = node.function if isinstance(node, ir.Call) else node
    if (method := attributes.find(m, receiver, name, written)) is not None:
        return call(m, method, arguments, node)
    if isinstance(base, Super):
        receiver = base.instance
        if name == "__new__" and isinstance(owner := receiver.base, Class):
            return _allocate(m, owner, arguments, node)
    if (result := library_calls.call_method(m, receiver, name, arguments, node)) is not None:
        return result
    if name == "__init__":
        callbacks.hand_over(m, arguments.values(), UNSEEN)
        return NoneValue(m.now, ())
    if name == "__call__" and not isinstance(base, Super):
        return call(m, receiver, arguments, node)
    return call(m, attributes.get_undefined(m, receiver, name, written), arguments, node)


def _allocate(m: Machine, defined: Class, arguments: Arguments, node: ir.Node) -> Value:
    for name in defined.library_bases:
        hook = m.registry.subclasses.get(name)
        if hook is not None and (made := hook(Call(m, node, name, defined, arguments))):
            return made
    return Object(m.now, (), defined)


def instantiate(m: Machine, defined: Class, arguments: Arguments, node: ir.Node) -> Value:
    instance = None
    if defined.defines("__new__"):  # a singleton hands out the one that it has
        made = call_method(m, defined, "__new__", arguments.bound_to(defined), node)
        instance = next((one for one in m.options(made) if class_of(one) is not None), None)
    instance = instance or _allocate(m, defined, arguments, node)
    if not m.in_prologue:
        m.agenda.instances[defined] = instance
    if defined.defines("__init__") or (defined.library_bases and not defined.fields):
        call_method(m, instance, "__init__", arguments, node)
        return instance
    given = zip(defined.fields, arguments.positional, strict=False)
    for name, value in (*given, *arguments.keywords.items()):
        attributes.put(m, instance, name, value, node)
    if defined.defines("__post_init__"):
        call_method(m, instance, "__post_init__", NO_ARGUMENTS, node)
    return instance
