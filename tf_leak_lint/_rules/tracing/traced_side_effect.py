from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._queries import effects, links, syntax, traces
from tf_leak_lint._queries.events import Change, Write
from tf_leak_lint._queries.paths import calls_around, calls_since
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.values import Number, String
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._rules.registry import rule

_WHAT = {
    Change.BIND: ("counts only while tracing", "keep it in a `tf.Variable` and `assign_add` to it"),
    Change.INSERT: ("adds an item only while tracing", "return the value, and keep it outside"),
    Change.ADVANCE: (
        "takes an item only while tracing, and every call reuses it",
        "take the item outside and pass it in, or use a `tf.data` iterator",
    ),
}


@rule("TFL109", "traced-side-effect", wrong_result=True, supersedes=("stale-capture",))
def traced_side_effect(program: Program) -> Iterator[Problem]:
    """Traced code that runs many times changes Python state that outlives it.

    Python runs only while tracing. A counter stays at its first value, an outer list gets one
    symbolic tensor, and `next` on a Python iterator gives every call the same item.

    Local lists, a `tf.Variable`, a `tf.data` iterator, lazy set-up, a counter that numbers names
    and `print` are not reported. A counter that a test or an assertion looks at may be meant to
    count traces, and has low confidence.

    The source must show that:

    - the statement is traced, and changes state from outside the trace;
    - running it twice differs from running it once;
    - the graph runs again with no new trace.

    Instead: count in a `tf.Variable`, return what is to be kept, and pass in the next item.
    """
    for write in effects.traced_writes(program):
        trace = write.context.trace
        if trace is None or not effects.piles_up(program, write) or _is_meant(write, trace.start):
            continue
        fresh = partial(program.recurs, write.cell.born)
        repeats = traces.replays(program, write, where=lambda loop: not fresh(loop))  # noqa: B023
        if repeats is not None and not _names_something(program, write):
            what, advice = _WHAT[Change.BIND if write.change is Change.REPLACE else write.change]
            # Tests count traces this way, and layers number their ops.
            is_tested = program.is_in_test(write) or _is_asserted(program, write)
            repeats = repeats.doubted(links.OUTSIDE_TESTS, is_tested)
            yield Problem(write, repeats, f"{quote(write.site.text)} {what}", advice)


def _is_meant(write: Write, trace_start: int) -> bool:
    """Set-up, or working state that each run starts afresh or puts back."""
    if effects.is_lazy_set_up(write, trace_start) or traces.is_in_set_up(write):
        return True
    if any(call.function.name == "__enter__" for call in calls_since(write.path, trace_start)):
        return True  # its `__exit__` may not have been followed
    others = [
        other for other in write.cell.writes if other.time >= trace_start and other is not write
    ]
    return any(
        other.context.trace is write.context.trace
        and (
            other.change is Change.REMOVE
            or other.value.constant is not None
            or _undoes(other, write)
        )
        and other.change is not Change.INSERT
        for other in others
    )


def _undoes(one: Write, other: Write) -> bool:
    """`depth += 1` and `depth -= 1`"""
    return {getattr(write.statement, "operator", "") for write in (one, other)} == {
        "Add",
        "Subtract",
    }


def _names_something(program: Program, write: Write) -> bool:
    """Whether the function that counts puts the count in a string."""
    calls, count = calls_around(write.path), write.value.base
    counts = {count, *[source.base for source in count.sources[:1]]}
    return isinstance(count, Number) and any(
        isinstance(value, String) and any(source.base in counts for source in value.sources)
        for time, _, value in program.record.results
        if calls and calls[0].holds(time)
    )


def _is_asserted(program: Program, write: Write) -> bool:
    """Whether the checked file asserts that the count equals something, as in `traces == 1`."""
    return any(
        write.cell.name in (getattr(node, "id", None), getattr(node, "name", None))
        for node, place in syntax.places(program.unit, program.unit.module.body).items()
        if getattr(place.parent, "operator", "") == "Equal" and syntax.is_assertion(place.site)
    )
