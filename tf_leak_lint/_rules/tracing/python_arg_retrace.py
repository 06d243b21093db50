from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._queries import traces
from tf_leak_lint._queries.distinct import Distinct
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.values import LoopItem, Value, aliases
from tf_leak_lint._rules.problem import Problem, argument_name, called
from tf_leak_lint._rules.registry import rule


@rule("TFL101", "python-arg-retrace", run_kinds=("retraces", "traces"))
def python_arg_retrace(program: Program) -> Iterator[Problem]:
    """A Python number, string or list that takes many values is passed to a `tf.function`.

    A Python value is part of the key under which a trace is cached. Each new value traces the
    whole function again, and the function keeps every graph for as long as it lives.

    Tensors, NumPy arrays and NumPy scalars, bools, values from a small set and calls with an
    `input_signature` do not keep retracing, and are not reported.

    The source must show that:

    - one `tf.function` is called in a hot loop, outside any trace;
    - an argument is a Python value, and takes ten values or more there;
    - the function has no `input_signature`.

    Instead: pass a tensor, as in `tf.constant(rate)`, or give the function an `input_signature`.
    `reduce_retracing=True` does not help with Python values.
    """
    for call, compiled, repeats in program.ask(traces.repeated_calls):
        if compiled.has_signature:
            continue
        for value, node in traces.written_arguments(call):
            varied = traces.varied(program, repeats, partial(Distinct.python_values, value=value))
            if varied and not _is_small_index(program, call, value):
                yield Problem(
                    call,
                    varied,
                    f"{called(call)} is traced again for each value of "
                    f"{argument_name(call, node)}, which is a Python value",
                    "pass a tensor, with the dtype of the tensors that it meets",
                    culprit=value,
                    written=node,
                )


def _is_small_index(program: Program, call: Event, value: Value) -> bool:
    """It picks from a Python list, so it has no more values than that list has items."""
    is_counted = any(isinstance(one, LoopItem) and one.loop.known for one in aliases(value))
    return not is_counted and traces.is_needed_in_python(program, call, value)
