"""Runs the functions that a program hands to a library, in the loop that the library owns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.conditions import Fixed
from tf_leak_lint._analysis.domain.events import Mode, Trace
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    Function,
    Partial,
    Wrapper,
    class_of,
    definition_of,
)
from tf_leak_lint._analysis.domain.paths import Guard, Loop, Step, loops_around
from tf_leak_lint._analysis.domain.values import Member, Plain, Value
from tf_leak_lint._analysis.interpreter.agenda import Handler
from tf_leak_lint._analysis.interpreter.hooks import Invocation
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import hook_for
from tf_leak_lint._source import ir

FUNCTIONS = (Function, BoundMethod, Partial, Wrapper)


def is_function(m: Machine, value: Value) -> bool:
    base = value.base
    if isinstance(base, Member):  # a method that was taken off a library's object
        holder = base.sources[0]
        return bool(holder.types) and hook_for(m.registry.methods, holder, base.key) is not None
    owner = class_of(base)
    return isinstance(base, FUNCTIONS) or (owner is not None and owner.defines("__call__"))


def flattened(m: Machine, values: Iterable[Value | None], depth: int = 2) -> list[Value]:
    """The values, or what is in them if they are collections or unions."""
    found: list[Value] = []
    for value in values:
        for option in m.options(value) if value is not None else ():
            if isinstance(base := option.base, Collection) and depth:
                found += flattened(m, m.heap.contents(base).members(), depth - 1)
            else:
                found.append(option)
    return found


def functions_among(m: Machine, values: Iterable[Value | None]) -> list[Value]:
    return [value for value in flattened(m, values, 1) if is_function(m, value)]


def hand_over(m: Machine, values: Iterable[Value], invocation: Invocation) -> None:
    """Remember how functions that leave our sight are run, for when they are explored."""
    for value in flattened(m, [one for one in values if not isinstance(one.base, Plain)], 1):
        if (function := definition_of(value)) is not None:
            m.agenda.handed_over.setdefault(function.definition, invocation)


def defer(m: Machine, function: Value, invocation: Invocation, node: ir.Node) -> None:
    """Run it once the current entry point has finished."""
    definition = definition_of(function)
    if m.frame.defining is not None and definition is not None:  # a method has no instance yet
        m.agenda.handed_over[definition.definition] = invocation
    # A handler that registers itself again is still one handler.
    elif not m.in_prologue and all(loop.site.node is not node for loop in loops_around(m.path)):
        m.agenda.handlers.append(Handler(function, invocation, m.site(node)))


def is_running(m: Machine, function: Value) -> bool:
    definition = definition_of(function)
    return definition is not None and m.running[definition.definition] > 0


@contextmanager
def invoking(
    m: Machine, function: Value, invocation: Invocation, node: ir.Node, owners: Sequence[Value] = ()
) -> Iterator[None]:
    """The loop and the mode of one run. A trace that it makes lives as long as its `owners`."""
    step: Step | None = None
    if invocation.is_isolated:
        step = Guard((Fixed.ONCE,))
    elif invocation.loop:
        step = Loop(m.site(node), Cardinality(invocation.passes, invocation.over), invocation.loop)
    context = m.context
    if invocation.mode is Mode.TRACED and context.mode is not Mode.TRACED:
        trace = Trace(m.now + 1, invocation.tracer, tuple(owners) or (function,), None)
        context = context._replace(trace=trace)
    with m.within(step, context._replace(mode=invocation.mode or context.mode)):
        m.now += 1
        yield


def invoke(
    m: Machine,
    function: Value,
    invocation: Invocation,
    arguments: Arguments,
    node: ir.Node,
    owners: Sequence[Value] = (),
) -> Value:
    with invoking(m, function, invocation, node, owners):
        return m.call(function, arguments, node)
