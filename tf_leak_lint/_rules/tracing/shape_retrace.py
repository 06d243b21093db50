from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._queries import traces
from tf_leak_lint._queries.distinct import Distinct
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.values import Series
from tf_leak_lint._rules.problem import Problem, argument_name, called
from tf_leak_lint._rules.registry import rule

_OPEN_THE_DIMENSION = (
    "give it an `input_signature` with `None` for that dimension, "
    "and read that size with `tf.shape(x)`, since `x.shape` then holds `None`"
)


@rule("TFL103", "shape-retrace", run_kinds=("retraces", "traces"))
def shape_retrace(program: Program) -> Iterator[Problem]:
    """A `tf.function` is given ever-new shapes that nothing absorbs.

    Each shape gets a trace of its own, and the function keeps them all. An `input_signature` or
    `reduce_retracing` absorbs the shapes of tensors, but not the length of a list. Under
    `jit_compile=True` nothing does: XLA compiles for each shape.

    It is reported only where the code shows the shape changing: a size or slice that follows the
    loop, a tensor that grows by `concat`, or batches padded to their longest row. For shapes that
    depend on the data, use `tf-leak-lint run`.

    The source must show that:

    - one `tf.function` is called in a hot loop, outside any trace;
    - an argument takes ten shapes or more there;
    - nothing absorbs them.

    Instead: declare the open dimension with `input_signature=[tf.TensorSpec([None, ...])]`, or pass
    `reduce_retracing=True`. Either makes that static size `None`, so first replace each
    `x.shape[0]` in the traced code by `tf.shape(x)[0]`: `tf.range(0, x.shape[0])` would be empty,
    with no error. Stack a list into one tensor. For XLA, pad to a few fixed shapes.
    """
    for call, compiled, repeats in program.ask(traces.repeated_calls):
        is_absorbed = compiled.has_signature or compiled.relaxes_shapes
        for value, node in traces.written_arguments(call):
            measure, what = Distinct.shapes, "is traced again for each shape"
            case, advice = None, _OPEN_THE_DIMENSION
            if compiled.uses_xla:
                what, case = "is compiled by XLA again for each shape", "xla"
                advice = "pad it to a few fixed shapes, or leave out `jit_compile=True`"
            elif isinstance(value.base, Series) and not compiled.has_signature:
                if is_absorbed:
                    measure, what = Distinct.lengths, "is traced again for each length"
                case = "growing_list" if is_absorbed else None
                advice = f"stack the list into one tensor, and {advice}"
            elif is_absorbed:
                continue
            if varied := traces.varied(program, repeats, partial(measure, value=value)):
                message = f"{called(call)} {what} of {argument_name(call, node)}"
                yield Problem(call, varied, message, advice, case=case)
