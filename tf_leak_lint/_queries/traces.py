"""Calls of a `tf.function`, and code that a tracer runs once for many calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from tf_leak_lint._analysis.domain.events import Event, Mode, NeedsPythonValue
from tf_leak_lint._analysis.domain.paths import CallStep, Loop, outward
from tf_leak_lint._analysis.domain.values import Boolean, Number, String, Value
from tf_leak_lint._libraries.tensorflow.events import CallsCompiled
from tf_leak_lint._libraries.tensorflow.values import Compiled
from tf_leak_lint._queries import links
from tf_leak_lint._queries.distinct import Distinct
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._source import ir

PYTHON_VALUES = (Number, String, Boolean)
_SET_UP = ("__init__", "build")


def repeated_calls(program: Program) -> list[tuple[CallsCompiled, Compiled, Repetition]]:
    """Calls that share one cache of traces."""
    found = []
    for call in program.events(CallsCompiled) if not program.is_eager_by_choice else ():
        compiled = call.subject.base
        if call.context.mode is not Mode.TRACED and isinstance(compiled, Compiled):  # noqa: SIM102
            if repeats := program.repeats(call, *call.owners, at_least=MANY):
                found.append((call, compiled, repeats))
    return found


def varied(
    program: Program, repeats: Repetition, count: Callable[[Distinct], float]
) -> Repetition | None:
    """The repetition, if it brings many distinct values. Loops with no evidence leave a doubt."""
    if count(Distinct(program, repeats.loops)) < MANY:
        return None
    shown = tuple(filter(program.heat.is_shown, repeats.loops))
    return repeats.doubted(links.HOT_LOOP, not shown or count(Distinct(program, shown)) < MANY)


def is_needed_in_python(program: Program, call: Event, value: Value) -> bool:
    """Whether the traced code uses it where a tensor would not do."""
    return any(use.subject.base is value.base for use in program.within(call, NeedsPythonValue))


def written_arguments(call: Event) -> Iterator[tuple[Value, ir.Node | None]]:
    """Each argument, with its source if that can be told."""
    node = call.site.node
    nodes = node.arguments if isinstance(node, ir.Call) else []
    keywords = dict(node.keywords) if isinstance(node, ir.Call) else {}
    positional = call.arguments.positional
    is_plain = len(nodes) == len(positional) and not any(isinstance(n, ir.Starred) for n in nodes)
    for index, value in enumerate(positional):
        yield value, nodes[index] if is_plain else None
    for name, value in call.arguments.keywords.items():
        yield value, keywords.get(name)


def replays(
    program: Program, moment: Moment, where: Callable[[Loop], bool] | None = None
) -> Repetition | None:
    """How often the graph runs that traced code left behind, with no new trace in between."""
    trace = moment.context.trace
    if trace is None or not program.is_traced(moment):
        return None
    given = trace.call.arguments.values() if trace.call else ()
    keys = [value for value in given if isinstance(value.base, PYTHON_VALUES)]

    def reuses_graph(loop: Loop) -> bool:
        is_same_key = loop.start <= trace.start and not any(program.varies(k, loop) for k in keys)
        return is_same_key and (where is None or where(loop))

    return program.repeats_at_all(moment, *trace.owners, where=reuses_graph)


def is_in_set_up(moment: Moment) -> bool:
    """In a constructor or a `build` that traced code calls, which are meant to run once."""
    trace = moment.context.trace
    return any(
        isinstance(step, CallStep) and step.function.name in _SET_UP
        for step in outward(moment.path)
        if trace is None or step.start >= trace.start
    )
