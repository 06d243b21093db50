"""`tf.function`, the tracer, and the calls that trace by themselves."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import MAX_NESTING, Series, Table, listed
from tf_leak_lint._analysis.domain.events import Mode, Trace
from tf_leak_lint._analysis.domain.objects import BoundMethod, Object, Partial
from tf_leak_lint._analysis.domain.values import Boolean, Number, String, Unknown, Value
from tf_leak_lint._analysis.interpreter import callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._analysis.interpreter.library_calls import declared_name
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import events
from tf_leak_lint._libraries.tensorflow.ops import op
from tf_leak_lint._libraries.tensorflow.values import Compiled, Tensor

library = Library("tensorflow.function")
TRACER = "tf.function"
TRACED_ONCE = Invocation(Mode.TRACED, tracer=TRACER)


@library.function(f"tf.{{function,defun}} {declared_name(Declared.WRAPPER)}")
def compile_function(call: Call) -> Value:
    m, function = call.machine, call.argument(0, "func", "fn")
    if function is None:  # `tf.function(jit_compile=True)` is a decorator
        return Partial(m.now, (), call.subject, call.arguments)
    callbacks.hand_over(m, [function], TRACED_ONCE)
    event = m.record(events.MakesCompiled, call.node, function, call.arguments)
    event.result = Compiled(m.now, (function,), function, call.arguments)
    return event.result


@library.method("tf.types.experimental.GenericFunction.__call__")
def _call(call: Call) -> Value | None:
    return _run(call, call.subject, call.arguments, events.CallsCompiled)


@library.method("{tf.types.experimental.GenericFunction,types.MethodType}.get_concrete_function")
def _concrete(call: Call) -> Value | None:
    compiled, arguments = call.subject, call.arguments
    if isinstance(bound := compiled.base, BoundMethod):
        compiled, arguments = bound.function, arguments.bound_to(bound.receiver)
    traced = _run(call, compiled, arguments._replace(is_open=True), events.TracesConcrete)
    return traced and Object(call.now, (call.subject,))


def _run(
    call: Call, subject: Value, arguments: Arguments, kind: type[events.RunsCompiled]
) -> Value | None:
    m, compiled = call.machine, subject.base
    if not isinstance(compiled, Compiled):
        return None
    receiver = list(arguments.positional[:1]) if arguments.is_bound else []
    given = Arguments(arguments.positional[len(receiver) :], arguments.keywords, arguments.is_open)
    event = m.record(kind, call.node, subject, given)
    event.owners = (subject, *receiver)  # a decorated method has a cache for each instance
    has_signature = compiled.has_signature and not compiled.settings.is_open
    inner = arguments._replace(
        positional=[*receiver, *[_traced(m, one, has_signature) for one in given.positional]],
        keywords={name: _traced(m, one, has_signature) for name, one in given.keywords.items()},
    )
    trace = m.context.trace if m.context.mode is Mode.TRACED else None
    trace = trace or Trace(m.now, TRACER, event.owners, event)
    with m.within(None, m.context._replace(mode=Mode.TRACED, trace=trace)):
        result = m.call(compiled.function, inner, call.node)
    event.end = m.now
    event.result = _as_tensors(m, result, given.values())
    return event.result


def _traced(m: Machine, value: Value, converts_all: bool) -> Value:
    if isinstance(value.base, Table):  # its entries are part of the key, and are not captured
        return Table(m.now, (value,), m.heap.contents(value.base))
    is_python = isinstance(value.base, (Number, Boolean, String, Unknown))
    if isinstance(value.base, Array) or (converts_all and is_python):
        return Tensor(m.now, (value,))
    return value


def _as_tensors(
    m: Machine, result: Value, sources: tuple[Value, ...], depth: int = MAX_NESTING
) -> Value:
    items = containers.known_items(m, result) if isinstance(result.base, Series) and depth else None
    if items is not None:
        return listed(m.now, [_as_tensors(m, item, sources, depth - 1) for item in items])
    return Tensor(m.now, (result, *sources), fresh=True)


library.function("tf.vectorized_map")(op(kind=events.TracesItself, runs=TRACED_ONCE))


@library.method("tf.init_scope.__enter__")
def _leave_trace(call: Call) -> Value:
    """What runs here is meant to run once, outside the graph."""
    call.machine.context = call.machine.context._replace(mode=Mode.OPAQUE, trace=None)
    return call.subject


@library.function("tf.{custom_gradient,recompute_grad,autograph.experimental.do_not_convert}")
def _same(call: Call) -> Value | None:
    return call.argument(0) if call.inputs else call.subject
