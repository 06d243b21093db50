from __future__ import annotations

import math
from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.events import AddsNode
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.events import TracesLoop
from tf_leak_lint._queries.paths import Loop, LoopKind, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import UNROLLED
from tf_leak_lint._queries.values import Plain, Series, Value
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL107", "unrolled-loop")
def unrolled_loop(program: Program) -> Iterator[Problem]:
    """A long Python loop is traced.

    Tracing runs the loop and copies its body into the graph once for each pass. The graph gets
    large, and the first call takes long.

    It is reported from about 100 passes, and only where the code shows their number. From 1,000
    it is a warning.

    The source must show that:

    - the loop is traced, and goes over Python values;
    - it makes about 100 passes or more, and adds nodes.

    Instead: loop over `tf.range(n)`, a tensor or a dataset, which AutoGraph turns into one graph
    loop.
    """
    for event in program.events(TracesLoop):
        loop, trace = event.path, event.context.trace
        if not isinstance(loop, Loop) or trace is None or not _is_unrolled(loop):
            continue
        if not program.within(loop, AddsNode) or not program.is_traced(event):
            continue
        if _holds_objects(program, event.subject):
            continue
        around = [step for step in loops_around(loop.parent) if step.start > trace.start]
        outer = math.prod(step.passes for step in around if _is_unrolled(step))
        # The loop that takes the count over the line is the cause, not those inside it.
        if outer < UNROLLED <= outer * loop.passes:
            yield Problem(
                event,
                Repetition(outer * loop.passes, {}),
                f"this Python loop is unrolled into {outer * loop.passes:,.0f} copies in the graph",
                "loop over `tf.range(...)`, a tensor or a dataset",
            )


def _is_unrolled(loop: Loop) -> bool:
    is_tensor = loop.iterable is not None and isinstance(loop.iterable.base, Tensor)
    return (
        loop.known
        and not is_tensor
        and loop.over in (LoopKind.COUNT, LoopKind.STRIDE, LoopKind.UNKNOWN)
    )


def _holds_objects(program: Program, iterable: Value) -> bool:
    """No graph loop can go through a list of layers."""
    series = iterable.base
    members = program.heap.contents(series).members() if isinstance(series, Series) else []
    return any(not isinstance(member.base, (Plain, Series)) for member in members)
