from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._libraries.keras.values import Model, Optimizer
from tf_leak_lint._libraries.tensorflow.events import CallsCompiled, MakesCompiled
from tf_leak_lint._libraries.tensorflow.values import Tensor, Variable
from tf_leak_lint._queries import traces
from tf_leak_lint._queries.events import Change, Mode, Read, Write
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.paths import Loop, Unset, calls_around, can_both_run, conditions_on
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Collection, Plain, Unknown, Value, options
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir

_MEANT_FOR_IT = Link("same-meaning", "the later value is meant for the traced code")


@rule("TFL105", "stale-capture", wrong_result=True)
def stale_capture(program: Program) -> Iterator[Problem]:
    """Traced code reads a global, closure variable or attribute that is rebound between calls.

    The read happens once, while tracing. Later calls run the graph with the first value baked in,
    and give a wrong result with no error.

    The source must show that:

    - the read is traced;
    - the place gets another value between two calls;
    - the second call reuses the first one's graph.

    Instead: pass the value as a tensor argument, or keep it in a `tf.Variable` and `assign` to it.
    """
    for read in program.reads:
        trace = read.context.trace
        if trace is None or read.cell.born >= trace.start or not read.cell.writes:
            continue
        writes = [w for w in _other_values(read, trace.start) if not _traces_anew(program, w)]
        if not writes or not program.is_traced(read):
            continue
        repeats = traces.replays(program, read, where=partial(_rebinds, program, read, writes))
        if repeats or _is_called_again(program, read, writes):
            later = [write for write in writes if write.time > read.time]
            yield Problem(
                read,
                (repeats or ONCE).doubted(
                    _MEANT_FOR_IT, bool(later) and all(_reuses_name(read, w) for w in later)
                ),
                f"{quote(read.site.text)} is read once, while tracing: later values are missed",
                "pass it as a tensor argument, or keep it in a `tf.Variable` and `assign` to it",
            )


def _other_values(read: Read, trace_start: int) -> list[Write]:
    """The untraced writes that may give the place another value than the one that was read."""
    key = read.key and read.key.constant
    writes = [
        write
        for write in read.cell.writes
        if write.change is Change.BIND
        or (key is not None and write.key and write.key.constant == key)
    ]
    if any(trace_start <= write.time <= read.time for write in writes):
        return []  # the traced code has set it itself
    return [
        write
        for write in writes
        if write.context.mode is Mode.EAGER and _differs(write.value, read.value)
        if not any(
            isinstance(one, Unset) and read.cell in one.cells for one in conditions_on(write.path)
        )
    ]


def _traces_anew(program: Program, write: Write) -> bool:
    """Whether a setter goes on to make the `tf.function` again, which drops the old traces."""
    return any(
        can_both_run(made.path, write.path)
        for setter in calls_around(write.path)[:1]
        if setter.function.name != "__init__" and not setter.function.has_loop
        for made in program.between(write.time, setter.end, MakesCompiled)
    )


def _reuses_name(read: Read, write: Write) -> bool:
    """Unpacking gives the name something of another kind, which was never meant for the trace."""
    old, new = read.value.base, write.value.base
    is_other_kind = isinstance(old, Unknown) and isinstance(new, (Collection, Tensor))
    is_variable = isinstance(read.site.node, ir.Name)
    targets = write.statement.targets if isinstance(write.statement, ir.Assign) else []
    return is_other_kind and is_variable and any(isinstance(t, ir.Display) for t in targets)


def _differs(new: Value, old: Value) -> bool:
    if isinstance(old.base, Variable) and isinstance(new.base, Tensor):
        return False  # `v = v.assign_add(1)` is still that variable
    if new.base is old.base:
        return new.constant is None
    return new.constant is None or new.constant != old.base.constant


def _rebinds(program: Program, read: Read, writes: list[Write], loop: Loop) -> bool:
    return not program.recurs(read.cell.born, loop) and any(
        program.recurs(write.time, loop) and _changes(program, write.value, read.value, loop)
        for write in writes
    )


def _changes(program: Program, new: Value, old: Value, loop: Loop) -> bool:
    if program.varies(new, loop):
        return True
    if any(option.base is new.base for option in options(old)):
        return isinstance(new.base, (Model, Optimizer, Variable)) and loop.holds(new.base.born)
    return new.constant is not None


def _is_called_again(program: Program, read: Read, writes: list[Write]) -> bool:
    """With no loop around all three: a call, a new value, and a call with the same key."""
    first, entry = read.context.trace and read.context.trace.call, entry_of(read)
    if not isinstance(first, CallsCompiled) or entry is None or program.is_in_test(read):
        return False
    later = [w for w in writes if w.time >= first.end and w.value.base is not read.value.base]
    return bool(later) and any(
        _key(call) == _key(first) and can_both_run(call.path, first.path)
        for call in program.between(later[0].time, entry.end, CallsCompiled)
    )


def _key(call: CallsCompiled) -> list[object]:
    return [
        (type(value.base), value.constant) if isinstance(value.base, Plain) else value.base
        for value in (*call.owners, *call.arguments.values())
    ]
