"""The ways in which frameworks run a program's functions, as hooks for their modules to use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.collections import Table
from tf_leak_lint._analysis.domain.conditions import Exits
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.objects import Partial, definition_of
from tf_leak_lint._analysis.domain.paths import Guard, loops_around
from tf_leak_lint._analysis.domain.values import Constant, Value
from tf_leak_lint._analysis.interpreter import attributes, callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Call, Hook, Invocation
from tf_leak_lint._analysis.interpreter.registry import EntryHook, Library
from tf_leak_lint._source import ir

library = Library("handlers")

REQUEST = Invocation(Mode.EAGER, "it runs for every request")
MESSAGE = Invocation(Mode.EAGER, "it runs for every message")
TICK = Invocation(Mode.EAGER, "a timer runs it again and again")
FRAME = Invocation(Mode.EAGER, "it runs for every frame")
TRIAL = Invocation(Mode.EAGER, "the search runs it for every trial")
# A person acts too seldom for lost time to matter, but what each act leaves behind adds up.
USER_ACTION = Invocation(Mode.EAGER, "it runs whenever the user acts", passes=20)
START_UP = Invocation(Mode.EAGER, is_start_up=True)
ISOLATED = Invocation(Mode.EAGER, is_isolated=True)
HTTP_VERBS = ("get", "post", "put", "patch", "delete")


@dataclass(eq=False, repr=False)
class Registrar(Value):
    """A decorator that makes a handler of its function, as `app.route("/")` does."""

    invocation: Invocation

    types = ("<handlers>.Registrar",)


@library.method("<handlers>.Registrar.__call__")
def _register(call: Call) -> Value | None:
    registrar, decorated = call.subject.base, call.argument(0)
    assert isinstance(registrar, Registrar)
    _defer(call, [decorated], registrar.invocation)
    return decorated


def _defer(call: Call, values: Sequence[Value | None], invocation: Invocation) -> bool:
    functions = callbacks.functions_among(call.machine, values)
    for function in functions:
        callbacks.defer(call.machine, function, invocation, call.node)
    return bool(functions)


def registers(invocation: Invocation, position: int | None = None, *names: str) -> Hook:
    """The function in this argument becomes a handler. If none is named, any argument will do."""

    def hook(call: Call) -> Value | None:
        is_named = position is not None or bool(names)
        given = [call.argument(position, *names)] if is_named else call.arguments.values()
        return call.unknown() if _defer(call, given, invocation) else None

    return hook


def decorator(invocation: Invocation) -> Hook:
    """Makes a handler as `@task`, as `@task(retries=3)` or as `on("frame", handle)`."""

    def hook(call: Call) -> Value:
        functions = callbacks.functions_among(call.machine, call.arguments.positional[:2])
        if _defer(call, functions, invocation):
            return functions[0]
        return Registrar(call.now, (), invocation)

    return hook


def is_decorator(call: Call) -> bool:
    statement = call.machine.statement
    return isinstance(statement, ir.Define) and any(
        node is call.node for node in statement.decorators
    )


def decorator_guess(invocation: Invocation) -> Hook:
    """As `decorator`, for a receiver of unknown type: the call must stand after an `@`."""
    hook = decorator(invocation)
    return lambda call: hook(call) if is_decorator(call) else None


def takes_first(*names: str, invocation: Invocation) -> EntryHook:
    """Knows a handler by the parameters that its framework's documentation gives it."""
    return lambda _, parameters: invocation if tuple(parameters[: len(names)]) == names else None


def runs_once(position: int | None, *names: str) -> Hook:
    def hook(call: Call) -> Value:
        for function in callbacks.functions_among(call.machine, [call.argument(position, *names)]):
            callbacks.invoke(call.machine, function, ONCE, UNSEEN_ARGUMENTS, call.node)
        return call.unknown()

    return hook


def searches(
    position: int | None,
    *names: str,
    count: str = "",
    count_at: int | None = None,
    each: Invocation = TRIAL,
) -> Hook:
    """Runs the objective in this argument at once, as often as the argument `count` says."""

    def hook(call: Call) -> Value | None:
        objectives = callbacks.functions_among(call.machine, [call.argument(position, *names)])
        invocation = each._replace(passes=call.number(count_at, count))
        for objective in objectives:
            callbacks.invoke(call.machine, objective, invocation, UNSEEN_ARGUMENTS, call.node)
        return call.unknown(fresh=True) if objectives else None

    return hook


def schedules_once(position: int) -> Hook:
    """A one-shot timer, which passes its later arguments on."""

    def hook(call: Call) -> Value | None:
        functions = callbacks.functions_among(call.machine, [call.argument(position)])
        for function in functions:
            schedule_once(call, function, Arguments(call.arguments.positional[position + 1 :]))
        return call.unknown() if functions else None

    return hook


def schedule_once(call: Call, function: Value, arguments: Arguments) -> None:
    """Runs a one-shot timer's function. One that schedules itself again counts as a loop."""
    m, defined = call.machine, definition_of(function)
    task = Partial(call.now, (), function, arguments)
    if callbacks.is_running(m, function):
        callbacks.defer(m, task, TICK, call.node)
    elif m.is_repeated:
        m.call(task, UNSEEN_ARGUMENTS, call.node)
    # Two functions that schedule each other must come to an end.
    elif defined is None or defined.definition not in m.agenda.visited:
        callbacks.defer(m, task, ONCE, call.node)


def repeats_task(position: int, *names: str) -> Hook:
    """A periodic timer, which passes its later arguments on."""

    def hook(call: Call) -> Value | None:
        m, given = call.machine, Arguments(call.arguments.positional[position + 1 :])
        functions = callbacks.functions_among(m, [call.argument(position, *names)])
        for function in functions:
            callbacks.defer(m, Partial(call.now, (), function, given), TICK, call.node)
        return call.unknown() if functions else None

    return hook


def arguments_after(call: Call, position: int) -> Arguments:
    """What `submit(function, *args, **kwargs)` passes on."""
    return call.arguments._replace(positional=call.arguments.positional[position + 1 :])


def packed_arguments(call: Call, positional: Value | None, keywords: Value | None) -> Arguments:
    """What `args=(...), kwargs={...}` stand for."""
    m = call.machine
    known = [] if positional is None else containers.known_items(m, positional)
    entries: Mapping[Constant, Value] = {}
    if keywords is not None and isinstance(keywords.base, Table):
        entries = m.heap.contents(keywords.base).entries
    named = {str(name): value for name, value in entries.items()}
    return Arguments(known or (), named, known is None or keywords is not None)


@contextmanager
def run_in_worker(call: Call, worker: Value) -> Iterator[None]:
    """Runs a block as another process would.

    A loop that starts a new process on each pass repeats nothing in any one of them.
    """
    m = call.machine
    renewing = tuple([loop for loop in loops_around(m.path) if loop.holds(worker.base.born)])
    with m.within(Guard((Exits(renewing),), decided=True) if renewing else None):
        yield


def shared_member(call: Call, holder: str, name: str) -> Value:
    """A framework's global object, which is the same however a handler reaches it."""
    return attributes.unknown_member(call.machine, call.machine.external(holder), name)
