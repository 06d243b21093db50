"""How the shape of an array follows from the arguments of the function that makes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality
from tf_leak_lint._analysis.domain.collections import Series
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import (
    BATCH,
    NO_LAYOUT,
    WHOLE,
    Layout,
    NoneValue,
    Number,
    Rows,
    Value,
    rows_for,
)
from tf_leak_lint._analysis.interpreter import containers
from tf_leak_lint._analysis.interpreter.hooks import Call

Shaper = Callable[[Call], Layout]


def operands(call: Call) -> Arguments:
    """A method's receiver counts as its first argument."""
    if isinstance(call.subject, External):
        return call.arguments
    return call.arguments.bound_to(call.subject)


def unrelated(call: Call) -> Layout:
    return NO_LAYOUT


def batch(call: Call) -> Layout:
    return BATCH


def whole(call: Call) -> Layout:
    return WHOLE


def same(call: Call) -> Layout:
    given = operands(call).get(0)
    if given is None or isinstance(given.base, Number):
        return NO_LAYOUT
    items = containers.known_items(call.machine, given) or []
    rows = Rows.UNKNOWN
    if len(items) == 1:  # `np.array([state])`
        rows = Rows.ONE
    elif items and all(isinstance(item.base, (Series, Number)) for item in items):
        rows = Rows.BATCH
    return Layout(rows, (given,), length=containers.measure(call.machine, given))


def joined(call: Call) -> Layout:
    given = operands(call).positional
    parts = (containers.known_items(call.machine, given[0]) if given else None) or given[:2]
    extent = tuple([part for part in parts if not isinstance(part.base, Number)])
    return Layout(extent=extent, joined=True)


def expanded(call: Call) -> Layout:
    given, axis = operands(call).get(0), operands(call).get(1, "axis")
    extent = () if given is None or isinstance(given.base, Number) else (given,)
    return Layout(Rows.ONE if axis is not None and axis.estimate == 0 else Rows.UNKNOWN, extent)


def reshaped(call: Call) -> Layout:
    given = operands(call)
    sizes = _dimensions(call, given.positional[1:] or list(given.keywords.values())[:1])
    return Layout(Rows.ONE) if sizes and sizes[0].estimate == 1 else NO_LAYOUT


def resized(call: Call) -> Layout:
    size = call.argument(1, "size")
    return Layout(extent=_numbers(_dimensions(call, [size]))) if size else NO_LAYOUT


def padded(call: Call) -> Layout:
    """To the longest row, unless a length is given."""
    length = call.argument(1, "maxlen")
    if length is None:
        return Layout(ragged=not call.arguments.is_open)
    return Layout(ragged=isinstance(length.base, NoneValue) and length.exact)


def given_as(position: int, *names: str) -> Shaper:
    """One argument is the shape."""

    def shape(call: Call) -> Layout:
        size = call.argument(position, *names)
        return of_dimensions(_dimensions(call, [size])) if size else NO_LAYOUT

    return shape


def counted(call: Call) -> Layout:
    """`arange(n)`. With a start that moves it is a window of one size."""
    given = call.arguments.positional
    is_window = len(given) > 1 and given[0].constant is None
    return NO_LAYOUT if is_window else Layout(extent=_numbers(given))


def of_dimensions(sizes: Sequence[Value]) -> Layout:
    rows = sizes[0].estimate if sizes else None
    if rows is None or rows < 1:
        return Layout(extent=_numbers(sizes))
    return Layout(rows_for(rows), _numbers(sizes), length=Cardinality(rows))


def _numbers(values: Sequence[Value]) -> tuple[Value, ...]:
    return tuple([value for value in values if isinstance(value.base, Number)])


def _dimensions(call: Call, given: Sequence[Value]) -> Sequence[Value]:
    if len(given) != 1 or not isinstance(shape := given[0].base, Series):
        return given
    parts = containers.known_items(call.machine, given[0])
    if parts is None and shape.layout.joined:  # `(1,) + image.shape`
        parts = containers.known_items(call.machine, shape.sources[0])
    return parts or []
