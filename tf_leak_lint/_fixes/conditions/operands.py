"""Which values of a run are tensors once it is traced."""

from __future__ import annotations

from collections.abc import Mapping

from tf_leak_lint._analysis.domain.collections import MAX_NESTING, Collection
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.values import (
    SHAPE,
    Member,
    NoneValue,
    Plain,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._libraries.keras.in_graphs import VARIABLES
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Tensor, Variable
from tf_leak_lint._queries.timeline import Timeline

_NONE: frozenset[str] = frozenset()


def members(timeline: Timeline, collection: Value) -> list[Value]:
    """All that it ever holds."""
    base = collection.base
    assert isinstance(base, Collection)
    return [*base.initial.members(), *[write.value for write in timeline.insertions(base)]]


def is_tensor(value: Value) -> bool:
    return all(_is_tensor(option.base) for option in options(value))


def _is_tensor(base: Value) -> bool:
    return isinstance(base, (Tensor, Variable)) or is_of_graph_library(base) or _is_weight(base)


def _is_weight(base: Value) -> bool:
    if not isinstance(base, Member) or not VARIABLES.fullmatch(base.key):
        return False
    return any(isinstance(whole, KERAS_OBJECTS) for whole in viewed_by(base))


def is_of_graph_library(value: Value) -> bool:
    base = value.base
    return isinstance(base, Unknown) and base.name.startswith(in_graphs.GRAPH_LIBRARY)


def leaves(timeline: Timeline, value: Value, depth: int = MAX_NESTING) -> list[Value]:
    """What it may be, or what it holds if it is a list, a tuple or a dict."""
    found = []
    for option in options(value):
        if isinstance(option.base, Collection) and depth:
            held = members(timeline, option)
            found += [leaf for one in held for leaf in leaves(timeline, one, depth - 1)]
        else:
            found.append(option)
    return found


def is_tensors(timeline: Timeline, value: Value, *, or_none: bool = False) -> bool:
    kinds = (Tensor, NoneValue) if or_none else (Tensor,)
    found = leaves(timeline, value)
    return bool(found) and all(isinstance(leaf.base, kinds) for leaf in found)


class Operands:
    """An array or a number that is an argument of the traced function is *converted* to a tensor.

    So is all that Python or NumPy used to compute from it. Each is known by the arguments that it
    comes from.
    """

    def __init__(self, run: Run, converted: Mapping[str, Value]) -> None:
        self._run = run
        self._arguments: dict[Value, frozenset[str]] = {}
        for name, value in converted.items():
            for base in {leaf.base for leaf in leaves(run.timeline, value)}:
                self._arguments[base] = self._arguments.get(base, _NONE) | {name}
        self._symbolic: dict[Value, bool] = {}

    def settle(self, value: Value) -> None:
        """Python knows it while it traces, as it does a shape."""
        self._arguments[value.base], self._symbolic[value.base] = _NONE, False

    def converted_from(self, value: Value) -> frozenset[str]:
        base = value.base
        if base not in self._arguments:
            self._arguments[base] = _NONE
            parts = () if _is_tensor(base) else self._parts(base)
            self._arguments[base] = _NONE.union(*map(self.converted_from, parts))
        return self._arguments[base]

    def is_symbolic(self, value: Value) -> bool:
        """Whether it has, or holds something that has, no value while it is traced."""
        base = value.base
        if base not in self._symbolic:
            self._symbolic[base] = False
            self._symbolic[base] = (
                _is_tensor(base)
                or bool(self.converted_from(base))
                or any(map(self.is_symbolic, self._parts(base)))
            )
        return self._symbolic[base]

    def _parts(self, base: Value) -> list[Value] | tuple[Value, ...]:
        if isinstance(base, Collection):
            return members(self._run.timeline, base)
        is_computed = isinstance(base, Plain) and base.born >= self._run.start
        has_parts = is_computed or isinstance(base, (Union, Member))
        return base.sources if has_parts and base.operator != SHAPE else ()
