"""`range`, `zip`, `next`, `itertools` and the other functions that make or wrap an iterable."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from tf_leak_lint._analysis.domain.aliases import Picked
from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import ENDLESS, UNCOUNTED, Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import Series, Stream, alike, listed, series_of
from tf_leak_lint._analysis.domain.events import Mode, NeedsPythonValue
from tf_leak_lint._analysis.domain.heap import Change
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.objects import Object
from tf_leak_lint._analysis.domain.paths import CallStep, repeats_since
from tf_leak_lint._analysis.domain.values import BATCH, Number, Unknown, Value
from tf_leak_lint._analysis.interpreter import (
    callbacks,
    containers,
    generators,
    library_calls,
    loops,
)
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.events import DrawsInput

COLUMN = "column"  # the operator of what `zip(*rows)` hands out
library = Library("iteration")
library.unbound_names["xrange"] = "range"
library.respell(r"(six\.moves|builtins|past\.builtins)\.x?range", "range")
library.respell(r"(six\.moves|builtins)\.(zip|map|filter|next|input|open)", r"\2")
library.lazy_functions |= {"next", "iter", "enumerate", "zip", "itertools.islice"}

EACH_ITEM = Invocation(None, "it runs for every item")
_NEVER_ENDS = Cardinality(None, LoopKind.ENDLESS)


def counter(call: Call) -> Number:
    return Number(call.now, (), counts=True)


def range_cardinality(given: Sequence[Value]) -> Cardinality:
    if not given:
        return UNCOUNTED
    numbers = [value.estimate for value in given[:3]]
    start, stop, step = ([0, *numbers, 1] if len(given) == 1 else [*numbers, 1])[:3]
    size: float | None = None
    if start is not None and stop is not None and step:
        size = math.ceil(min((stop - start) / step, ENDLESS))
    if size is not None and size <= 0:
        size = 1 if all(value.constant is not None for value in given) else None
    counted = given[min(len(given), 2) - 1].base.cardinality  # `range(len(rows))`
    if step not in (1, -1):
        return Cardinality(size, LoopKind.STRIDE)
    is_told = counted.over is not LoopKind.UNKNOWN or counted.filled_by
    return counted._replace(size=size) if is_told else Cardinality(size, LoopKind.COUNT)


@library.function("range")
def make_range(call: Call) -> Value:
    m, given = call.machine, call.arguments.positional[:3]
    counted = range_cardinality(given)
    if m.context.mode is Mode.TRACED:
        for value in given:
            m.record(NeedsPythonValue, call.node, value)
        if any("tf.Tensor" in value.base.types for value in given):
            counted = Cardinality(None, LoopKind.SYMBOLIC)
    made = series_of(call.now, counter(call), counted, *given)
    bounds = [bound for value in given if isinstance(bound := value.constant, int)]
    if bounds and len(bounds) == len(given) and not call.arguments.is_open and bounds[2:] != [0]:
        made.is_frozen, made.length = True, len(range(*bounds))
    return made


def _stream(call: Call, item: Value, counted: Cardinality) -> Stream:
    return Stream(call.now, call.inputs, alike(call.now, item, counted))


def items_of(call: Call, iterable: Value, drawn: float = math.inf) -> tuple[Value, Cardinality]:
    m = call.machine
    iterable = containers.iterator_of(m, iterable, call.node)
    return containers.any_item(m, iterable, call.node, drawn), containers.measure(m, iterable)


def _wrapping(made: Series, *iterables: Value) -> Series:
    """It takes an item from each of these only as it hands one out."""
    made.draws_from = tuple([one for value in iterables for one in generators.sources_of(value)])
    if any(value.exact and getattr(value.base, "length", None) == 0 for value in iterables):
        made.length = 0
    return made


@library.function("itertools.count")
def _count(call: Call) -> Value:
    return _stream(call, counter(call), _NEVER_ENDS)


@library.function("itertools.cycle")
def _cycle(call: Call) -> Value | None:
    given = call.argument(0)
    return given and _stream(call, items_of(call, given)[0], _NEVER_ENDS)


@library.function("itertools.repeat")
def _repeat(call: Call) -> Value | None:
    item, times = call.argument(0, "object"), call.argument(1, "times")
    return item and _stream(call, item, Cardinality(times.estimate) if times else _NEVER_ENDS)


@library.function("enumerate")
def make_enumerate(call: Call) -> Value | None:
    if (iterable := call.argument(0, "iterable")) is None:
        return None
    item, counted = items_of(call, iterable, 0)
    pair = listed(call.now, [counter(call), item])
    return _wrapping(series_of(call.now, pair, counted, iterable), iterable)


def combine(call: Call, given: Sequence[Value], total: Callable[[list[float]], float]) -> Series:
    parts = [items_of(call, iterable, 0) for iterable in given]
    measures = [counted for _, counted in parts]
    size = total([math.inf if one.size is None else one.size for one in measures] or [math.inf])
    # The one that says the most of what the items are: a model's parts before all else.
    told = max(
        measures or [UNCOUNTED],
        key=lambda one: (
            one.over is LoopKind.STRUCTURE,
            one.over not in (LoopKind.UNKNOWN, LoopKind.COUNT, LoopKind.ENDLESS),
            bool(one.filled_by),
        ),
    )
    if told.over is LoopKind.ENDLESS and any(one.over is not LoopKind.ENDLESS for one in measures):
        told = UNCOUNTED
    counted = told._replace(size=None if size == math.inf else size)
    return series_of(call.now, listed(call.now, [item for item, _ in parts]), counted, *given)


@library.function("zip itertools.{zip_longest,izip}")
def make_zip(call: Call) -> Value:
    given = call.arguments.positional
    if call.arguments.is_open:  # `zip(*rows)`: as many columns as a row is long
        column = Unknown(call.now, tuple(given), operator=COLUMN)
        return series_of(call.now, column, UNCOUNTED, *given)
    made = combine(call, given, min)
    if call.name == "itertools.zip_longest":
        return made
    lengths = [base.length for one in given if one.exact and isinstance(base := one.base, Series)]
    if shortest := min(filter(None, lengths), default=0):
        for iterable in given:
            generators.draw(call.machine, iterable, shortest)
        return made
    return _wrapping(made, *given)


@library.function("itertools.product")
def _product(call: Call) -> Value | None:
    return None if call.arguments.is_open else combine(call, call.arguments.positional, math.prod)


@library.function("itertools.chain")
def _chain(call: Call) -> Value | None:
    if call.arguments.is_open or not call.arguments.positional:
        return None
    together = call.machine.heap.contents(combine(call, call.arguments.positional, sum))
    items = together.typical.sources if together.typical else ()
    return _stream(call, join(items, call.now), together.cardinality)


@library.function("itertools.islice")
def _islice(call: Call) -> Value | None:
    if len(call.arguments.positional) != 2:
        generators.drain(call.machine, call.inputs)
        return None
    iterable, stop = call.arguments.positional
    item, counted = items_of(call, iterable, stop.estimate or math.inf)
    over = LoopKind.COUNT if counted.over is LoopKind.ENDLESS else counted.over
    return _stream(call, item, Cardinality(stop.estimate, over))


def same(call: Call) -> Value | None:
    return call.argument(0, "iterable")


@library.function("reversed")
def _reversed(call: Call) -> Value | None:
    m, given = call.machine, call.argument(0)
    if given is None or not isinstance(base := given.base, Series):
        return given
    known = containers.known_items(m, given)
    return (
        given
        if known is None
        else Series(m.now, (given,), listed(m.now, known[::-1]).initial, base.layout)
    )


@library.function("copy.{copy,deepcopy}")
def _copy(call: Call) -> Value | None:
    given = call.argument(0)
    if given is not None and isinstance(original := given.base, Object):
        heap, made = call.machine.heap, replace(original, born=call.now)
        heap.populate(made, {cell.name: cell.value for cell in heap.cells(original) if cell.value})
        return made
    return given and (containers.copy_of(call.machine, given) or given)


@library.function("iter")
def _iter(call: Call) -> Value | None:
    m, given = call.machine, call.argument(0)
    if given is None or len(call.arguments.positional) > 1:  # it calls until a sentinel comes
        return _stream(call, call.unknown(BATCH, fresh=True), _NEVER_ENDS)
    if isinstance(given.base, Series) and not isinstance(given.base, Stream):
        return _wrapping(_stream(call, *items_of(call, given, 0)), given)
    made = library_calls.call_method(m, given, "__iter__", NO_ARGUMENTS, call.node)
    return made or containers.iterator_of(m, given, call.node)


@library.function("next")
def _next(call: Call) -> Value | None:
    iterator = call.argument(0)
    return iterator and next_item(call, iterator)


@library.method("collections.abc.Iterator.{__next__,next,send}")
def _next_method(call: Call) -> Value | None:
    return next_item(call, call.subject)


def next_item(call: Call, iterator: Value) -> Value:
    m, base = call.machine, iterator.base
    item = containers.any_item(m, iterator, call.node, 1)
    drawn = Picked(m.now, item, call.unknown(BATCH, fresh=True))
    if isinstance(base, (Stream, Unknown)):
        m.log_change(containers.storage(m, iterator), item, Change.ADVANCE)
        m.record(DrawsInput, call.node, iterator).result = drawn
    step, size = m.path, containers.measure(m, iterator).size
    is_loop_step = isinstance(step, CallStep) and step.function.name == "__next__"
    if is_loop_step and step and step.parent is m.loop and m.loop and size is not None:
        m.loop.count(Cardinality(size))  # it ends the `for` loop when it runs out
    return drawn


def run_over(
    call: Call, function: Value, iterable: Value, invocation: Invocation = EACH_ITEM
) -> Value:
    """Call the function on each item, and collect the results."""
    m, born = call.machine, call.now
    with m.within(None, m.context._replace(mode=invocation.mode or m.context.mode)):
        _, item = loops.enter_loop(m, iterable, call.node, invocation.loop)
        result = m.call(function, Arguments([item], is_open=True), call.node)
        results = series_of(born, result, repeats_since(m.path, born), iterable)
        containers.note_kept(m, results, result)
    return results


@library.function("map itertools.{starmap,imap}")
def _map(call: Call) -> Value | None:
    function, iterable = call.argument(0), call.argument(1)
    return run_over(call, function, iterable) if function and iterable else None


@library.function("filter")
def _filter(call: Call) -> Value | None:
    function, iterable = call.argument(0), call.argument(1)
    if function is None or iterable is None:
        return None
    if callbacks.is_function(call.machine, function):
        run_over(call, function, iterable)
    return _stream(call, *items_of(call, iterable))


def run_key(call: Call) -> None:
    key, iterable = call.argument(None, "key"), call.argument(0)
    if key is not None and iterable is not None and callbacks.is_function(call.machine, key):
        run_over(call, key, iterable)
