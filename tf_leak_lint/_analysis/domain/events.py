"""What the evaluator records: this call, on this value, along this path, in this mode."""

from __future__ import annotations

from enum import Enum, auto
from typing import ClassVar, NamedTuple

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.paths import Site, Step
from tf_leak_lint._analysis.domain.values import Value


class Mode(Enum):
    EAGER = auto()
    TRACED = auto()
    OPAQUE = auto()  # cannot be told, or is already accounted for by the caller


class Trace(NamedTuple):
    """Code that a tracer runs once to make a graph."""

    start: int
    tracer: str  # its qualified name
    owners: tuple[Value, ...]  # the graph is reused for as long as all of these live
    call: Event | None  # whose arguments are the cache key; None if a library makes the calls


class Context(NamedTuple):
    mode: Mode = Mode.EAGER
    trace: Trace | None = None
    scopes: tuple[Event, ...] = ()  # what is open around the code, outermost first


class Event:
    """Each library derives the kinds of event that it records."""

    # Whether it sets something for the whole process, and so matters to a module's importers.
    outlasts_import: ClassVar[bool] = False

    def __init__(
        self,
        site: Site,
        path: Step | None,
        time: int,
        context: Context,
        subject: Value,
        arguments: Arguments,
        name: str,
    ) -> None:
        self.site = site
        self.path = path
        self.time = time
        self.end = time  # later, for an event with a body: a tape, a traced call
        self.context = context
        self.subject = subject  # the receiver, or else what is called
        self.arguments = arguments
        self.name = name  # qualified for a function, bare for a method
        self.result = subject

    @property
    def start(self) -> int:
        return self.time

    def holds(self, time: int) -> bool:
        return self.time <= time <= self.end


class CallsUnknown(Event):
    """Something is called of which nothing is known."""


class CallsLibrary(Event):
    """A library's function is called in repeated code, and has no event of its own."""


class NotFollowed(Event):
    """The budget cut a call of the project's own function, which is the subject."""

    is_repeat = False  # the function has been followed on like arguments, in a like context


class TracesLoop(Event):
    """A Python loop begins in traced code. The loop is the last step of the path."""


class NeedsPythonValue(Event):
    """Traced code uses the subject where only a Python value will do, such as a list's index."""
