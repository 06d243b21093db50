"""One call in the source, on all the paths to it."""

from __future__ import annotations

from collections.abc import Sequence

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, known, unknown
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir

_MAX_PATHS = 24
MAX_WORK = 4000  # expressions
TOO_MUCH = unknown("runs more code than can be judged")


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


def on_every_path(program: Program, event: Event) -> tuple[list[Event], list[Obstacle]]:
    """The same event each time that its expression is evaluated, and what says that is not all."""
    process, node = program.ask(Process), event.site.node
    same = program.at_node(node, type(event))
    evaluated = {process.results.since(each.time, node) for each in same}
    obstacles = process.obstacles(event.path)
    if evaluated != set(process.results.of(node)):
        obstacles.append(Obstacle(event.site, known("does something else on another path")))
    return same, obstacles


def runs_of(tracer: Tracer, events: Sequence[Event]) -> dict[Event, Run]:
    """Nothing, unless there is one for each."""
    runs = {event: tracer.run_of_call(event) for event in events[:_MAX_PATHS]}
    found = {event: run for event, run in runs.items() if run is not None}
    is_small = sum(map(len, found.values())) <= MAX_WORK
    return found if len(found) == len(events) and is_small else {}
