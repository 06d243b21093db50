"""Whether the shapes of an argument could keep a function retracing."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._analysis.domain.values import Data, Rows, Union, Unknown, Value
from tf_leak_lint._libraries.tensorflow.values import Dataset, DatasetIterator
from tf_leak_lint._queries.distinct import Distinct
from tf_leak_lint._queries.program import Program

_OF_ANY_SHAPE = ("from_generator", "padded_batch", "bucket_by_sequence_length", "ragged_batch")


def has_few_shapes(program: Program, value: Value, loops: list[Loop]) -> bool:
    """As the batches of a pipeline have, or a fixed number of rows that are drawn from a table."""
    if not loops:
        return True

    def is_decided(part: Value) -> bool:
        is_old = not any(loop.holds(part.born) for loop in loops) and not program.changes(part)
        layout = part.layout
        is_cut = layout.window or layout.sampled or (layout.rows is Rows.ONE and not layout.extent)
        return is_old or is_cut or not isinstance(part.base, (Data, Collection, Union))

    for part in program.ancestry([value], lambda part: not is_decided(part)):
        pipeline = part.dataset if isinstance(part, DatasetIterator) else part
        if isinstance(pipeline, Dataset):
            if any(stage.stage.endswith(_OF_ANY_SHAPE) for stage in pipeline.stages()):
                return False
        elif not is_decided(part) and _may_take_any_shape(program, part):
            return False
    by_start = tuple(sorted(loops, key=lambda loop: -loop.start))
    return Distinct(program, by_start).shapes(value) == 1


def _may_take_any_shape(program: Program, part: Value) -> bool:
    if part.layout.ragged or (isinstance(part, Unknown) and part.fresh):
        return True
    return isinstance(part, Series) and (part.initial.items is None or bool(program.changes(part)))
