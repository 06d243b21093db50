"""Tells the loop of a cross-validation, whether a splitter makes its folds or the program does."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._analysis.domain.values import INDEXED, SLICED, Value
from tf_leak_lint._libraries.sklearn import FOLD, FORWARD_FOLD
from tf_leak_lint._queries.fitting.origins import inputs_of
from tf_leak_lint._queries.fitting.stages import GATHER, SPLIT, Lineage, Stage, making_of
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir


def is_over_folds(program: Program, loop: Loop, data: Value) -> bool:
    """Whether each pass trains on `data` that earlier passes held out, and the other way round."""
    if loop.over is LoopKind.FOLDS:
        splits = program.ancestry(filter(None, [loop.iterable]), lambda value: True)
        is_forward = any((made := making_of(one)) and made.name == FORWARD_FOLD for one in splits)
        return not is_forward and program.varies(data, loop)
    lineages = inputs_of(program, data)
    return all(_leaves_a_fold_out(program, loop, lineage, lineages) for lineage in lineages)


def _leaves_a_fold_out(
    program: Program, loop: Loop, lineage: Lineage, every: list[Lineage]
) -> bool:
    own = [stage for stage in lineage if loop.holds(stage.value.born)]
    if not own or len(own) == len(lineage):  # each pass has data of its own
        return False
    first = own[0]
    if first.name == GATHER and len(own) > 1 and own[1].name in ("concatenate", "concat", "vstack"):
        return _is_all_but_one(program, loop, first.value)
    if not program.outlives(first.value.sources[0] if first.value.sources else first.value, loop):
        return False
    if first.name == SPLIT and first.made and first.qualified:
        seed, shuffle = (first.arguments.get(None, name) for name in ("random_state", "shuffle"))
        is_random = seed is None or program.varies(seed, loop)
        return is_random and (shuffle is None or shuffle.constant is True)
    if not any(program.varies(index, loop) for index in first.arguments.values()):
        return False
    if first.name == SPLIT or first.qualified == "numpy.delete":
        return getattr(first.made, "name", FOLD) != FORWARD_FOLD
    if first.name == SLICED:  # what lies before the fold and what lies behind it
        return len(every) == 2 and [stage.name for stage in own[1:3]] == [GATHER, "concatenate"]
    return first.name == INDEXED and _is_complement(program, first)


def _is_all_but_one(program: Program, loop: Loop, parts: Value) -> bool:
    """`parts[:k] + parts[k + 1 :]`, or `[part for n, part in enumerate(parts) if n != k]`"""
    if parts.operator == "Add":
        forms = [side.base.layout.item for side in parts.sources]
        return forms == [":stop", "start:"] and program.varies(parts, loop)
    return any(
        isinstance(test, ir.Test) and test.operator == "NotEqual"
        for _, node, value in program.record.results
        if value is parts and isinstance(node, ir.Comprehension)
        for clause in node.clauses
        for test in clause.conditions
    )


def _is_complement(program: Program, stage: Stage) -> bool:
    """`x[~held]` or `x[fold != k]`"""
    index = stage.arguments.positional[0].base
    return index.operator == "BitInvert" or any(
        value is index and isinstance(node, ir.Test) and node.operator == "NotEqual"
        for _, node, value in program.record.results
    )
