"""Hands a use of a library to its hook, and says what happens when there is none."""

from __future__ import annotations

import sys

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.events import CallsLibrary, CallsUnknown
from tf_leak_lint._analysis.domain.objects import External, class_of
from tf_leak_lint._analysis.domain.values import Member, NoneValue, Unknown, Value, Why, unknown
from tf_leak_lint._analysis.interpreter import callbacks, generators
from tf_leak_lint._analysis.interpreter.hooks import UNSEEN, Call, Hook
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.name_table import NameTable
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._analysis.interpreter.registry import hook_for
from tf_leak_lint._source import ir


def declared_name(meaning: Declared) -> str:
    """The name under which a library registers what a setting may declare."""
    return f"<declared>.{meaning.name.lower()}"


def call_function(m: Machine, callee: External, arguments: Arguments, node: ir.Node) -> Value:
    call, functions = Call(m, node, callee.name, callee, arguments), m.registry.functions
    if m.is_repeated:
        call.record(CallsLibrary)
    if m.undrained and callee.name not in m.registry.lazy_functions:
        generators.drain(m, arguments.values())
    declared = m.project.declared(callee.spelling)
    hook = (declared and functions.get(declared_name(declared))) or functions.get(callee.name)
    root, dot, _ = callee.name.partition(".")
    hook = hook or m.registry.fallbacks.get(root)
    if hook is not None and (result := hook(call)) is not None:
        return result
    is_standard = not dot or root in sys.stdlib_module_names
    # With nothing to work on, as in `get_frame()`, it must take its result from outside.
    result = call.unknown(fresh=all(value.constant is not None for value in call.inputs))
    if not is_standard:
        call.record(CallsUnknown).result = result
    return result


def use(table: NameTable[Hook], call: Call, guessed: str) -> Value | None:
    """Run the hook for a method, attribute or setter: its type's, or else a guess by its name."""
    m, subject = call.machine, call.subject
    hook = hook_for(table, subject, call.name)
    if hook is not None and (result := hook(call)) is not None:
        return result
    guesses = m.registry.guesses.get(guessed)
    if guesses and _has_unknown_type(m, subject):
        for needs, hook in guesses:
            is_apt = not needs or m.project.imports_any(m.frame.unit.path, needs)
            if is_apt and (result := hook(call)) is not None:
                return result
    return None


def _has_unknown_type(m: Machine, value: Value) -> bool:
    if (owner := class_of(value)) is not None:
        bases = [name for name in owner.library_bases if not m.registry.is_foreign_name(name)]
        return not value.base.types and (owner.has_unknown_base or bool(bases))
    # What was last seen as None has been set by the time that it is used.
    return isinstance(value.base, (Unknown, NoneValue)) and not m.registry.is_foreign(value)


def call_method(
    m: Machine, receiver: Value, name: str, arguments: Arguments, node: ir.Node
) -> Value | None:
    if m.undrained:
        generators.drain(m, arguments.values())
    return use(m.registry.methods, Call(m, node, name, receiver, arguments), name)


def call_opaque(m: Machine, callee: Value, arguments: Arguments, node: ir.Node) -> Value:
    """Call something that neither the project nor a library defines."""
    base = callee.base
    if (result := call_method(m, callee, "__call__", arguments, node)) is not None:
        return result
    callbacks.hand_over(m, arguments.values(), UNSEEN)
    name = base.name if isinstance(base, Unknown) else ""
    result = unknown(m.now, Why.OPAQUE_CALL, callee, *arguments.values(), fresh=True, name=name)
    method = base.key if isinstance(base, Member) else ""
    m.record(CallsUnknown, node, callee, arguments, method).result = result
    return result
