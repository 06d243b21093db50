"""Values that know which call of a library made them, so that queries can follow data back."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.events import Context
from tf_leak_lint._analysis.domain.paths import Site, Step
from tf_leak_lint._analysis.domain.values import NO_LAYOUT, Data, Layout, Unknown, Value, Why
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._libraries import layouts


class Making(NamedTuple):
    """The call that made a value. Unlike an event, it goes with the value into other files."""

    name: str  # qualified for a function, bare for a method
    operands: Arguments  # a method's receiver comes first
    time: int
    site: Site
    path: Step | None
    context: Context
    state: Value | None = None  # what the receiver held at the time, such as a model's layers


def making_of(call: Call, state: Value | None = None) -> Making:
    m, operands = call.machine, layouts.operands(call)
    return Making(call.name, operands, m.now, m.site(call.node), m.path, m.context, state)


@dataclass(eq=False, repr=False)
class Made(Data):
    making: Making | None = None


@dataclass(eq=False, repr=False)
class MadeUnknown(Unknown):
    """The result of a known call, of a type that is not known."""

    making: Making | None = None

    @property
    def join_key(self) -> Hashable:
        return Unknown.__name__


def unknown_from(call: Call, layout: Layout = NO_LAYOUT, *, is_named: bool = True) -> MadeUnknown:
    """Without `is_named`, its methods are not taken for those of the library that made it."""
    name, why = (call.unknown().name, Why.LIBRARY) if is_named else ("", Why.DERIVED)
    return MadeUnknown(call.now, call.inputs, layout, why=why, name=name, making=making_of(call))


@dataclass(eq=False, repr=False)
class Body(Value):
    """What a function gave when a library ran it on unseen arguments. That is its one source."""

    parameters: tuple[Value, ...]


def run_body(call: Call, function: Value, invocation: Invocation, *owners: Value) -> Body:
    m, before = call.machine, len(call.machine.calls)
    result = callbacks.invoke(m, function, invocation, UNSEEN_ARGUMENTS, call.node, owners)
    given = [value for step in m.calls[before : before + 1] for value in step.parameters.values()]
    unseen = [one for one in given if isinstance(one, Unknown) and one.why is Why.PARAMETER]
    return Body(m.now, (result,), tuple(unseen))
