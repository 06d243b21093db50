"""Judges calls as if their callee were one compiled function."""

from __future__ import annotations

from collections.abc import Sequence

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._source import ir

_MAX_PATHS = 24
_MAX_WORK = 4000  # expressions


def arguments_of(call: ir.Call) -> list[ir.Node]:
    return [*call.arguments, *[value for _, value in call.keywords]]


def is_spread(call: ir.Call) -> bool:
    has_star = any(isinstance(each, ir.Starred) for each in call.arguments)
    return has_star or any(keyword is None for keyword, _ in call.keywords)


def is_discarded(event: Event) -> bool:
    """Its result is dropped, or goes to a name that nothing reads, such as `_`."""
    unit, statement, node = event.site
    match statement:
        case ir.Assign(targets=[ir.Name(id=name)], value=value) if value is node:
            return name == "_" or (bool(statement.scope) and name not in unit.module.referenced)
    return isinstance(statement, ir.Evaluate) and statement.values == [node]


def on_every_path(tracer: Tracer, event: Event) -> list[Event]:
    """The same event each time that its expression is evaluated, or nothing if that is not so."""
    unit, statement, node = event.site
    if tracer.has_unseen_caller(unit, statement.scope):
        return []
    same = tracer.program.at_node(node, type(event))
    evaluated = [tracer.results.since(each.time, node) for each in same]
    return same if set(evaluated) == set(tracer.results.of(node)) else []


def runs_of(tracer: Tracer, events: Sequence[Event]) -> dict[Event, Run]:
    """Nothing, unless there is one for each."""
    runs = {event: tracer.run_of_call(event) for event in events[:_MAX_PATHS]}
    found = {event: run for event, run in runs.items() if run is not None}
    is_small = sum(map(len, found.values())) <= _MAX_WORK
    return found if len(found) == len(events) and is_small else {}
