"""How a changing value is made a tensor, so that it neither retraces nor changes the result."""

from __future__ import annotations

from collections.abc import Sequence

from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.values import Boolean, Member, NoneValue, Number, Unknown, Value
from tf_leak_lint._fixes.conditions.graph_code import (
    ANY_DTYPE,
    ANY_FLOAT,
    MODEL_INPUT,
    OWN_DTYPE,
)
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS
from tf_leak_lint._fixes.plans import Conversion
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.timeline import Timeline


class NoTensor(Exception):
    """The source does not show how. Its text follows that of the value."""


def is_data(timeline: Timeline, values: Sequence[Value]) -> bool:
    kinds = (Tensor, Array, Number, Boolean, Unknown)
    bases = [leaf.base for value in values for leaf in leaves(timeline, value)]
    given = [base for base in bases if not isinstance(base, NoneValue)]
    return bool(given) and all(isinstance(base, kinds) for base in given)


def conversion(
    timeline: Timeline,
    values: Sequence[Value],
    needs: set[str],
    of_layers: str | None,
    *,
    is_whole: bool,
) -> Conversion | None:
    """None if it can be passed as it is. With `is_whole`, a list is used only as one tensor."""
    bases = [leaf.base for value in values for leaf in leaves(timeline, value)]
    kinds = {Unknown if isinstance(base, Unknown) else type(base) for base in bases}
    nests = [one.base for v in values for one in options(v) if isinstance(one.base, Collection)]
    if any(_is_part_of_a_model(base) for base in bases):
        raise NoTensor("may be a variable")
    kinds.discard(NoneValue)
    if nests and is_whole and needs and Tensor not in kinds:
        return _for_needs({Unknown}, needs, of_layers)
    if any(timeline.changes(nest) or _is_open(nest) for nest in nests):
        raise NoTensor("is a list that changes")
    found = _for_needs(kinds, needs, of_layers)
    if nests and found is not None:
        raise NoTensor("holds values that would have to be converted one by one")
    return found


def _for_needs(kinds: set[type], needs: set[str], of_layers: str | None) -> Conversion | None:
    dtypes: set[str | None] = set(needs - {ANY_DTYPE, ANY_FLOAT, MODEL_INPUT, OWN_DTYPE})
    if ANY_FLOAT in needs and not dtypes:
        dtypes = {of_layers if needs & {ANY_DTYPE, MODEL_INPUT} else None}
    if dtypes:
        dtype = dtypes.pop()
        if dtype is None or dtypes or OWN_DTYPE in needs:
            raise NoTensor("has no one dtype that would suit all its uses")
        return Conversion("constant" if kinds == {Number} else "cast", dtype)
    if kinds <= {Tensor, Array} or (MODEL_INPUT in needs and kinds <= {Tensor, Array, Unknown}):
        return None
    if not needs:
        raise NoTensor("is not known to be a tensor or an array")
    return Conversion("convert_to_tensor")


def likeliest_conversion(timeline: Timeline, values: Sequence[Value]) -> Conversion | None:
    """For a trial, where `conversion` cannot tell."""
    bases = [one.base for value in values for one in options(value)]
    are_lists = all(isinstance(base, Series) and timeline.changes(base) for base in bases)
    is_needed = are_lists or all(isinstance(base, Number) for base in bases)
    return Conversion("convert_to_tensor") if is_needed else None


def _is_open(nest: Collection) -> bool:
    return nest.initial.typical is not None


def _is_part_of_a_model(value: Value) -> bool:
    while isinstance(value, Unknown) and value.sources:
        if not isinstance(value, Member) and value.operator != "index":
            return False
        value = value.sources[0].base
        if isinstance(value, KERAS_OBJECTS):
            return True
    return False
