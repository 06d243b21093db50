"""Whether an argument is known to have so few shapes that a trace for each does no harm."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    UNPACKED,
    Boolean,
    NoneValue,
    Number,
    Rows,
    Value,
)
from tf_leak_lint._fixes.conditions.arrays import certain_arrays
from tf_leak_lint._fixes.conditions.dtypes import ARITHMETIC
from tf_leak_lint._fixes.conditions.operands import members
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Dataset, Tensor, dataset_of
from tf_leak_lint._queries.distinct import Distinct
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY

_MAX_DEPTH = 12


def has_few_shapes(program: Program, value: Value, loops: list[Loop], depth: int = 0) -> bool:
    """As the batches of a pipeline have, or a fixed number of rows that are drawn from a table."""

    def all_have(parts: list[Value] | tuple[Value, ...]) -> bool:
        return depth < _MAX_DEPTH and all(
            has_few_shapes(program, p, loops, depth + 1) for p in parts
        )

    base, layout = value.base, value.base.layout
    if isinstance(base, (Number, Boolean, NoneValue)):
        return True
    if len(choices := options(value)) > 1:
        return all_have(choices)
    if isinstance(base, Collection):
        is_fixed = base.initial.typical is None and not program.changes(base)
        return is_fixed and all_have(members(program, base))
    if loops and all(program.outlives(value, loop) for loop in loops):
        return True
    if base.born < min((loop.start for loop in loops), default=base.born):
        return False  # one of several that were made before
    source = base.sources[0] if base.sources else None
    if (pipeline := dataset_of(source)) is not None:
        return _gives_equal_batches(pipeline)
    if layout.window or layout.sampled:
        return program.ask(certain_arrays).most_rows(value) is not None
    if layout.ragged or layout.joined or source is None:
        return False
    if layout.extent:
        sizes = [part for part in layout.extent if isinstance(part.base, Number)]
        is_steady = not any(program.varies(size, loop) for size in sizes for loop in loops)
        return is_steady and bool(loops) and all_have(layout.extent)
    if base.operator in (INDEXED, UNPACKED) and isinstance(source.base, (Array, Tensor)):
        return all(isinstance(i.base, Number) for i in base.sources[1:]) and all_have([source])
    return all_have(base.sources) if base.operator in ARITHMETIC else layout.rows is Rows.ONE


def has_many_shapes(program: Program, value: Value, loops: list[Loop]) -> bool:
    by_start = tuple(sorted(loops, key=lambda loop: -loop.start))
    return bool(loops) and Distinct(program, by_start).shapes(value) >= MANY


def _gives_equal_batches(pipeline: Dataset) -> bool:
    """A batch of several rows can be made only of equal ones."""
    stages = list(pipeline.stages())
    if any(in_graphs.gives_any_shape(stage.stage) for stage in stages):
        return False
    for stage in stages:  # from the last to the first
        size = stage.made and stage.made.arguments.get(0, "batch_size")
        if stage.stage == "batch" and size and size.estimate != 1:
            return True
        if not in_graphs.keeps_shapes(stage.stage):
            return False
    return True
