"""What a library's hook is given, and how a library says that it runs a function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, LoopKind
from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import NO_LAYOUT, Layout, Unknown, Value, Why
from tf_leak_lint._source import ir

if TYPE_CHECKING:
    from tf_leak_lint._analysis.interpreter.machine import Machine

E = TypeVar("E", bound=Event)


class Call(NamedTuple):
    """One use of a library: a call, an attribute, an operator, a `with` or a base class."""

    machine: Machine
    node: ir.Node
    name: str  # qualified for a function; bare for a method, an attribute or an operator
    subject: Value  # the receiver, or else what is called
    arguments: Arguments

    @property
    def now(self) -> int:
        return self.machine.now

    @property
    def inputs(self) -> tuple[Value, ...]:
        """What the result is made from."""
        if isinstance(self.subject, External):
            return self.arguments.values()
        return (self.subject, *self.arguments.values())

    def argument(self, position: int | None, *names: str) -> Value | None:
        return self.arguments.get(position, *names)

    def number(self, position: int | None, *names: str) -> float | None:
        """An argument's certain or likely value."""
        value = self.arguments.get(position, *names)
        return None if value is None else value.estimate

    def record(self, kind: type[E]) -> E:
        return self.machine.record(kind, self.node, self.subject, self.arguments, self.name)

    def unknown(self, layout: Layout = NO_LAYOUT, *, fresh: bool = False) -> Unknown:
        base = self.subject.base
        name = base.name if isinstance(base, (External, Unknown)) else ""
        if name and not isinstance(base, External):
            name = longer_name(name, self.name)
        return Unknown(self.now, self.inputs, layout, fresh, "", UNCOUNTED, Why.LIBRARY, name)


Hook = Callable[[Call], Value | None]  # None declines, and leaves the use to the next in line
_MAX_NAME = 120


def longer_name(name: str, attribute: str) -> str:
    """A qualified name goes on through calls: `flask.Flask("a").route` is `flask.Flask.route`."""
    return f"{name}.{attribute}" if name and len(name) < _MAX_NAME else name


class Invocation(NamedTuple):
    """How a library runs a function of the project."""

    mode: Mode | None = None  # None: as its caller runs
    loop: str = ""  # says what repeats it; empty if it is run once
    over: LoopKind = LoopKind.FRAMEWORK
    passes: float | None = None
    tracer: str = ""  # if the mode is traced
    is_isolated: bool = False  # in a process of its own, which takes its memory with it
    is_start_up: bool = False  # it sets what the library's other handlers read


ONCE = Invocation()
UNSEEN = Invocation(Mode.OPAQUE)
