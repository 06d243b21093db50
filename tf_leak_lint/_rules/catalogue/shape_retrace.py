from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.variety import Variety
from tf_leak_lint._knowledge.tensorflow import RELAXES_SHAPES
from tf_leak_lint._rules import traces
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import KEPT


@rule("TFL103", "shape-retrace", run_kinds=("retraces", "traces"))
def shape_retrace(program: Program) -> Iterator[Problem]:
    """A `tf.function` is given ever-new shapes, with no `input_signature` or `reduce_retracing`.

    Each shape gets a trace of its own, and the function keeps them all.

    It is reported only where the code shows the shape changing: a size or slice that follows the
    loop, a tensor that grows by `concat`, or batches padded to their longest row. For shapes that
    depend on the data, use `tf-leak-lint run`.

    Instead: declare the open dimension with `input_signature=[tf.TensorSpec([None, ...])]`, or pass
    `reduce_retracing=True`.
    """
    for call, repeats in traces.repeated_calls(program):
        if traces.has_setting(call, None, *RELAXES_SHAPES):
            continue
        variety = Variety(program, repeats.loops)
        for value, node in traces.written_arguments(call):
            if variety.shapes(value) >= KEPT:
                yield Problem(
                    call,
                    repeats.loops,
                    f"{called(call)} is traced again for each shape of "
                    f"{traces.argument_name(call, node)}",
                    "give it an `input_signature` with `None` for that dimension, "
                    "or `reduce_retracing=True`",
                )
                break
