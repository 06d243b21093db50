"""Values that are parts of others, so that a change to one is a change to both."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.values import INDEXED, SLICED, Member, Unknown, Value
from tf_leak_lint._libraries.keras.values import Layer, Loss, Metric, Optimizer
from tf_leak_lint._libraries.tensorflow.values import Variable

KERAS_OBJECTS = (Layer, Optimizer, Metric, Loss)


def viewed_by(value: Value) -> Iterator[Value]:
    """The value, and what it is a slice, an item, a weight or an unknown attribute of."""
    yield value
    while value.sources and (
        value.operator in (INDEXED, SLICED) or isinstance(value, Member) or _is_of_layer(value)
    ):
        value = value.sources[0].base
        yield value


def _is_of_layer(value: Value) -> bool:
    """The list of its layers or weights, or one of those."""
    holder = value.sources[0].base
    if isinstance(value, Unknown) and isinstance(holder, Collection):
        return bool(holder.sources) and _is_of_layer(holder)
    return isinstance(value, (Collection, Variable)) and isinstance(holder, Layer)
