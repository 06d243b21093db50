"""Tensors, variables and the ops on them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import series_of
from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.objects import Partial, Wrapper
from tf_leak_lint._analysis.domain.values import (
    BATCH,
    SHAPE,
    Layout,
    NoneValue,
    Number,
    String,
    Unknown,
    Value,
    Why,
)
from tf_leak_lint._analysis.interpreter import branches, callbacks, type_tests
from tf_leak_lint._analysis.interpreter.hooks import ONCE, UNSEEN, Call, Hook, Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.making import making_of
from tf_leak_lint._libraries.members import STRUCTURE, member
from tf_leak_lint._libraries.numpy import Array, note_indices
from tf_leak_lint._libraries.python import files, iteration
from tf_leak_lint._libraries.tensorflow import events
from tf_leak_lint._libraries.tensorflow.names import op_table
from tf_leak_lint._libraries.tensorflow.values import OpMaker, Tensor, Variable, is_symbolic

library = Library("tensorflow.ops")
library.type_names |= {"tf.Tensor", "tf.Variable", "tf.RaggedTensor", "tf.SparseTensor"}


def op(
    shaper: layouts.Shaper = layouts.unrelated,
    kind: type[Event] = events.AddsOp,
    *,
    single: bool = False,
    runs: Invocation | None = None,
) -> Hook:
    """`runs` says how it runs the functions among its arguments."""

    def add(call: Call) -> Value:
        m, event = call.machine, call.record(kind)
        given = call.inputs
        for function in callbacks.functions_among(m, call.arguments.values()) if runs else ():
            given += (callbacks.invoke(m, function, runs or ONCE, UNSEEN_ARGUMENTS, call.node),)
        is_random, symbolic = issubclass(kind, events.DrawsInTensorFlow), is_symbolic(given)
        event.end = m.now
        event.result = Tensor(
            m.now,
            given,
            shaper(call),
            is_random,
            making=making_of(call),
            symbolic=symbolic,
            single=single,
        )
        return event.result

    return add


any_op = op()
random_op = op(kind=events.DrawsInTensorFlow)


@library.fallback("tf")
def unlisted(call: Call) -> Value:
    if call.name.removeprefix("tf.") in op_table("adds_nodes"):
        return any_op(call) or call.unknown()
    callbacks.hand_over(call.machine, call.inputs, UNSEEN)
    return call.unknown(fresh=all(value.constant is not None for value in call.inputs))


for _names, _shaper in (
    ("tf.{constant,convert_to_tensor,cast,identity,stack}", layouts.same),
    ("tf.{zeros,ones,fill}", layouts.given_as(0, "shape", "dims")),
    ("tf.reshape", layouts.reshaped),
    ("tf.image.resize", layouts.resized),
    ("tf.expand_dims", layouts.expanded),
    ("tf.concat", layouts.joined),
    # Any other op may give a list, and indexing a list adds no node.
    (
        "tf.{squeeze,transpose,gather} tf.{,math.}{matmul,add,multiply,argmax,argmin,reduce_*}"
        " tf.{,math.}{sigmoid,tanh,exp,log} tf.nn.{softmax,log_softmax,sigmoid,tanh,relu,bias_add}"
        " tf.layers.{dense,conv1d,conv2d,conv3d}",
        layouts.unrelated,
    ),
):
    library.function(_names)(op(_shaper, single=True))

library.function("tf.random{.,_}{normal,uniform} tf.{,random.}truncated_normal")(
    op(layouts.given_as(0, "shape"), events.DrawsInTensorFlow)
)
library.function(
    "tf.random{.,_}{gamma,poisson,shuffle,categorical,multinomial,crop} tf.{nn.dropout,multinomial}"
    " tf.image.{random_*,sample_distorted_bounding_box}"
)(random_op)
library.function("tf.summary.{merge,merge_all}")(any_op)
library.function("tf.{cond,case,switch_case,while_loop,map_fn,scan,foldl,foldr}")(op(runs=ONCE))


@dataclass(eq=False, repr=False)
class _InPython(Wrapper):
    """A function under `@tf.py_function(Tout=...)`."""

    wrapper: str

    types = ("tf.InPython",)


@library.function("tf.{py_function,numpy_function,py_func}")
def _run_in_python(call: Call) -> Value | None:
    function = call.argument(0, "func")
    if function is None:
        return Partial(call.now, (), call.subject, call.arguments)
    if call.argument(1, "inp") is None and not call.arguments.is_open:
        return _InPython(call.now, (function,), function, call.name)
    kind = events.WrapsPython if call.name == "tf.py_function" else events.AddsOp
    return op(kind=kind, runs=UNSEEN)(call)


@library.method("tf.InPython.__call__")
def _call_in_python(call: Call) -> Value | None:
    wrapped = call.subject.base
    if not isinstance(wrapped, _InPython):
        return None
    given = Arguments([wrapped.function, call.machine.unknown(*call.arguments.values())])
    return _run_in_python(call._replace(name=wrapped.wrapper, arguments=given))


library.function("tf.{assign,assign_add,assign_sub,scatter_update}")(op(kind=events.Assigns))
_assign = op(kind=events.Assigns)
library.method("tf.Variable.{assign,assign_add,assign_sub}")(_assign)


@library.guess("{assign,assign_add,assign_sub}")
def _assign_to_unknown(call: Call) -> Value | None:
    """A data frame's `assign` takes only keywords."""
    return _assign(call) if call.arguments.positional else None


@library.function("tf.range")
def _range(call: Call) -> Value:
    counted = iteration.range_cardinality(call.arguments.positional)
    if call.machine.context.mode is Mode.TRACED:
        counted = Cardinality(counted.size, LoopKind.SYMBOLIC)
    result = Tensor(call.now, call.inputs, layouts.counted(call), cardinality=counted)
    call.record(events.AddsOp).result = result
    return result


@library.method("tf.Tensor.__operator__")
def _operate(call: Call) -> Value:
    operands = tuple(call.arguments.positional)
    bases = [operand.base for operand in operands]
    layout = Layout(extent=tuple([one for one in operands if not isinstance(one.base, Number)]))
    single = any(isinstance(base, Tensor) and base.single for base in bases)
    event = call.record(events.AddsOp)
    event.result = Tensor(
        call.now, operands, layout, False, call.name, symbolic=is_symbolic(bases), single=single
    )
    return event.result


@library.method("tf.Tensor.__getitem__")
def _index(call: Call) -> Value:
    base, piece = call.subject.base, call.arguments.positional[0]
    if isinstance(piece, Unknown):
        piece = Tensor(piece.born, piece.sources, piece.layout, False, piece.operator)
    note_indices(call, piece)
    if isinstance(base, Variable) or (isinstance(base, Tensor) and base.single):
        call.machine.record(events.AddsOp, call.node, call.subject).result = piece
    return piece


@library.function("tf.{Variable,get_variable} keras.{Variable,backend.variable}")
@library.method("keras.layers.Layer.{add_weight,add_variable}")
@library.method("keras.metrics.Metric.{add_weight,add_variable}")
def _variable(call: Call) -> Value:
    event = call.record(events.MakesVariable)
    event.result = Variable(call.now, call.arguments.values())
    return event.result


library.function("tf.train.get_{,or_create_}global_step")(
    lambda call: Variable(call.now, (), counts=True)
)


@library.function("tf.{{trainable,global,local,model,all}_variables,get_collection{,_ref}}")
def _variables(call: Call) -> Value:
    return series_of(call.now, None, STRUCTURE)


library.function("tf.train.list_variables")(_variables)
library.function("tf.{,io.}gfile.{Glob,glob,listdir,ListDirectory}")(files.names_or_lines)


def leave(call: Call, tensor: Value, result: Value) -> Value:
    event = call.machine.record(events.LeavesTensorFlow, call.node, tensor, name=call.name)
    event.result = result
    return result


@library.method("tf.Tensor.numpy")
@library.guess("numpy")
def _to_numpy(call: Call) -> Value:
    sources = call.inputs
    if isinstance(variable := call.subject.base, Variable) and variable.counts:
        sources = (Number(call.now, (), counts=True, fresh=True),)
    result = Array(call.now, sources, layouts.same(call), making=making_of(call))
    return leave(call, call.subject, result)


@library.method("tf.Tensor.{__float__,__int__}")
def _to_number(call: Call) -> Value:
    is_float, base = call.name == "__float__", call.subject.base
    counts = isinstance(base, Variable) and base.counts
    number = Number(call.now, call.inputs, is_float=is_float, counts=counts, fresh=counts)
    return leave(call, call.subject, number if is_float or counts else replace(number, distinct=0))


@library.method("numpy.ndarray.__int__")
def _count_of_steps(call: Call) -> Value | None:
    """`int(optimizer.iterations.numpy())`"""
    sources = call.subject.base.sources
    return sources[0] if sources and isinstance(sources[0], Number) and sources[0].counts else None


@library.attribute("{tf.Tensor,numpy.ndarray}.{shape,dtype,ndim,size}")
def _shape(call: Call) -> Value:
    """It says nothing of the values, and has no gradient."""
    return Unknown(call.now, (call.subject,), operator=SHAPE, why=Why.LIBRARY)


library.attribute("tf.Tensor.name")(member(String))


@library.function("tf.{is_tensor,framework.tensor_util.is_tensor}")
def _is_tensor(call: Call) -> Value | None:
    m, value = call.machine, call.argument(0, "x")
    tensor = m.external("tensorflow.Tensor")
    return value and branches.boolean(m, type_tests.is_instance(m, value, [tensor]), value)


@library.annotation("tf.Tensor")
def _annotated_tensor(call: Call) -> Value:
    given = call.subject.base
    return Tensor(given.born, (call.subject,), given.layout, given.fresh)


@library.function("tf.{*Queue,train.ExponentialMovingAverage} tf.{,contrib.}distributions.[A-Z]*")
def _op_maker(call: Call) -> Value:
    return OpMaker(call.now, call.inputs)


library.method("tf.OpMaker.{enqueue,enqueue_many,dequeue,dequeue_many,size,apply}")(any_op)
library.method("tf.OpMaker.{prob,log_prob,entropy}")(any_op)
library.method("tf.OpMaker.sample")(op(lambda call: BATCH, events.DrawsInTensorFlow))
library.attribute("tf.newaxis")(lambda call: NoneValue(call.now, ()))
