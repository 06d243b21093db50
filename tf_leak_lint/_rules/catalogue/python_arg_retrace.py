from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.repetition import Repetition
from tf_leak_lint._analysis.values import Value, views
from tf_leak_lint._analysis.variety import Variety
from tf_leak_lint._knowledge.vocabulary import Mark
from tf_leak_lint._rules import traces
from tf_leak_lint._rules.problem import Problem, called, quote
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.repairs.tensor_argument import pass_as_tensors
from tf_leak_lint._rules.thresholds import KEPT


@rule("TFL101", "python-arg-retrace", run_kinds=("retraces", "traces"))
def python_arg_retrace(program: Program) -> Iterator[Problem]:
    """A Python number, string or list that takes many values is passed to a `tf.function`.

    A Python value is part of the key under which a trace is cached. Each new value traces the
    whole function again, and the function keeps every graph for as long as it lives.

    Tensors, NumPy arrays and NumPy scalars, bools, values from a small set and calls with an
    `input_signature` do not keep retracing, and are not reported.

    Instead: pass a tensor, as in `tf.constant(rate)`, or give the function an `input_signature`.
    `reduce_retracing=True` does not help with Python values.
    """
    for call, repeats in traces.repeated_calls(program):
        variety = Variety(program, repeats.loops)
        changing = [
            (value, node)
            for value, node in traces.written_arguments(call)
            if variety.python_values(value) >= KEPT and not _is_small_index(value, repeats)
        ]
        if changing:
            node = changing[0][1]
            written = "value" if node is None else call.site.unit.text(node)
            yield Problem(
                call,
                repeats.loops,
                f"{called(call)} is traced again for each value of "
                f"{traces.argument_name(call, node)}, which is a Python value",
                f"pass a tensor: {quote(f'tf.constant({written})')}",
                pass_as_tensors(call, changing),
            )


def _is_small_index(value: Value, repeats: Repetition) -> bool:
    """It picks from a Python list, so it has no more values than that list has items."""
    counted_by = [view.loop for view in views(value) if view.loop is not None]
    return bool(value.base.marks & Mark.INDEXES) and not any(loop.known for loop in counted_by)
