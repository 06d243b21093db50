"""NumPy: arrays, their shapes and random draws."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, Cardinality
from tf_leak_lint._analysis.domain.collections import series_of
from tf_leak_lint._analysis.domain.values import (
    BATCH,
    NO_LAYOUT,
    WHOLE,
    Layout,
    NoneValue,
    Number,
    Rows,
    Value,
)
from tf_leak_lint._analysis.interpreter import callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.events import PicksClass
from tf_leak_lint._libraries.making import Made, making_of, unknown_from
from tf_leak_lint._libraries.python import iteration, random
from tf_leak_lint._libraries.tensorflow.events import LeavesTensorFlow
from tf_leak_lint._libraries.tensorflow.values import Tensor

library = Library("numpy")
library.unbound_names["np"] = "numpy"
library.type_names.add("numpy.ndarray")
_DEFAULT_GRID = 50


@dataclass(eq=False, repr=False)
class Array(Made):
    """A NumPy scalar is one too."""

    types = ("numpy.ndarray",)


def array(shaper: layouts.Shaper = layouts.unrelated, *, fresh: bool = False) -> Hook:
    return lambda call: Array(call.now, call.inputs, shaper(call), fresh, making=making_of(call))


def _converting(shaper: layouts.Shaper) -> Hook:
    """NumPy's functions turn a tensor into an array."""

    def convert(call: Call) -> Value:
        m = call.machine
        result = Array(call.now, call.inputs, shaper(call), making=making_of(call))
        if (out := call.argument(None, "out")) is not None:
            containers.replace(m, out, None, result)
        if m.context.scopes:
            given = callbacks.flattened(m, call.arguments.positional, 1)
            for tensor in [value for value in given if isinstance(value.base, Tensor)][:1]:
                m.record(LeavesTensorFlow, call.node, tensor, name=call.name).result = result
        return result

    return convert


for _names, _shaper in (
    ("numpy.[a-z]*", layouts.unrelated),
    ("numpy.{array,asarray,asanyarray,float32,float64,stack,copy,clip}", layouts.same),
    ("numpy.{zeros,ones,empty,full}", layouts.given_as(0, "shape")),
    ("numpy.reshape", layouts.reshaped),
    ("numpy.expand_dims", layouts.expanded),
    ("numpy.{concatenate,append,vstack,hstack}", layouts.joined),
    ("numpy.atleast_2d", layouts.batch),
):
    library.function(_names)(_converting(_shaper))

library.method("numpy.ndarray.{astype,copy,clip,round}")(array(layouts.same))
library.method("numpy.ndarray.reshape")(array(layouts.reshaped))
library.method(
    "numpy.ndarray.{flatten,ravel,transpose,squeeze,mean,sum,max,min,argmin,argsort,std,dot}"
)(array())
library.attribute("numpy.ndarray.T")(array())
library.attribute("numpy.newaxis")(lambda call: NoneValue(call.now, ()))
library.function("numpy.{load,loadtxt,genfromtxt,fromfile,memmap}")(
    lambda call: call.unknown(WHOLE)
)
library.guess("{astype,copy,to_numpy,transform,fit_transform,flatten,squeeze}")(
    lambda call: unknown_from(call, layouts.same(call))
)
library.guess("reshape")(lambda call: unknown_from(call, layouts.reshaped(call)))


@library.method("numpy.ndarray.__getitem__")
def _index(call: Call) -> None:
    note_indices(call, call.arguments.positional[0])


def note_indices(call: Call, piece: Value) -> None:
    """The piece, which is new, learns which indices took it."""
    if isinstance(piece, Made):
        piece.making = making_of(call)


@library.function("numpy.argmax")
@library.method("numpy.ndarray.argmax")
def _argmax(call: Call) -> Value | None:
    event = call.record(PicksClass)
    convert = _converting(layouts.unrelated) if call.name == "numpy.argmax" else array()
    event.result = convert(call) or event.result
    return event.result


@library.method("numpy.ndarray.{tolist,item}")
@library.guess("tolist")
def _to_python(call: Call) -> Value:
    return Number(call.now, call.inputs, is_float=True)


@library.function("numpy.arange")
def _arange(call: Call) -> Value:
    counted = iteration.range_cardinality(call.arguments.positional)
    return Array(
        call.now, call.inputs, layouts.counted(call), cardinality=counted, making=making_of(call)
    )


@library.function("numpy.{linspace,logspace,geomspace}")
def _grid(call: Call) -> Value:
    count = call.argument(2, "num")
    size = _DEFAULT_GRID if count is None else count.estimate
    layout = Layout(extent=(count,) if count else ())
    return Array(
        call.now, call.inputs, layout, cardinality=Cardinality(size), making=making_of(call)
    )


@library.function("numpy.{array_split,split}")
def _split(call: Call) -> Value:
    parts = call.number(1, "indices_or_sections")
    counted = UNCOUNTED if parts is None else Cardinality(parts)
    return series_of(call.now, Array(call.now, call.inputs[:1]), counted)


@library.function("numpy.apply_along_axis")
def _apply_along_axis(call: Call) -> Value | None:
    function, rows = call.argument(0, "func1d"), call.argument(2, "arr")
    if function is None or rows is None:
        return None
    return Array(call.now, (iteration.run_over(call, function, rows),))


@library.function("numpy.{vectorize,frompyfunc}")
def _vectorize(call: Call) -> Value:
    for function in callbacks.functions_among(call.machine, call.inputs):
        iteration.run_over(call, function, call.unknown(WHOLE))
    return call.unknown()


def _draw(size_at: int, *, is_float: bool = True, chooses: bool = False) -> Hook:
    """Without a size the result is one of Python's own numbers."""

    def draw(call: Call) -> Value:
        if call.argument(size_at, "size") is None:
            return random.number(call) if is_float else random.whole_number(call)
        layout = layouts.given_as(size_at, "size")(call)
        if chooses and layout.rows is Rows.UNKNOWN:
            layout = layout._replace(rows=Rows.BATCH)
        return _drawn_array(call, layout._replace(sampled=chooses))

    return draw


def _drawn_array(call: Call, layout: Layout = NO_LAYOUT) -> Value:
    return random.drawn(call, Array(call.now, call.inputs, layout, True, making=making_of(call)))


library.function("numpy.random.{random,random_sample,ranf,sample,standard_normal}")(_draw(0))
library.function("numpy.random.{exponential,poisson}")(_draw(1))
library.function("numpy.random.{normal,uniform,beta,gamma,lognormal,laplace}")(_draw(2))
library.function("numpy.random.{randint,integers}")(_draw(2, is_float=False, chooses=True))
library.function("numpy.random.choice")(
    lambda call: _drawn_array(call, BATCH._replace(sampled=True))
)
library.function("numpy.random.permutation")(lambda call: _drawn_array(call, WHOLE))
library.function("numpy.random.[a-z]*")(_drawn_array)
library.function("numpy.random.{seed,get_state,set_state}")(lambda call: call.unknown())


@library.function("numpy.random.{rand,randn}")
def _draw_of_dimensions(call: Call) -> Value:
    sizes = call.arguments.positional
    return _drawn_array(call, layouts.of_dimensions(sizes)) if sizes else random.number(call)


library.function("numpy.random.{default_rng,RandomState}")(random.generator_of("numpy.random"))
