"""`functools`, and other caches of a function's results."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.collections import listed
from tf_leak_lint._analysis.domain.conditions import Fixed
from tf_leak_lint._analysis.domain.objects import Descriptor, Partial, Role, Wrapper
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import attributes, callbacks, type_tests
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("functools")
_OVERLOADS = "<overloads>"


@dataclass(eq=False, repr=False)
class Cached(Wrapper):
    types = ("functools._lru_cache_wrapper",)


@library.function("functools.{lru_cache,cache} cachetools.{cached,cachedmethod,func.*}")
def cached(call: Call) -> Value:
    """Given no function, as in `@lru_cache(maxsize=1)`, it is still to be given one."""
    function = call.argument(0, "func")
    if function is None or not callbacks.is_function(call.machine, function):
        return call.machine.external("functools.cache")
    return Cached(call.now, (), function)


@library.method("functools._lru_cache_wrapper.__call__")
def _call_cached(call: Call) -> Value | None:
    m, wrapper = call.machine, call.subject.base
    if not isinstance(wrapper, Cached):
        return None
    with m.within(Guard((Fixed.ONCE,))):
        return m.call(wrapper.function, call.arguments, call.node)


@library.function("{functools,cached_property,werkzeug.utils}.cached_property")
def _cached_property(call: Call) -> Value | None:
    function = call.argument(0)
    return function and Descriptor(call.now, (), Role.PROPERTY, Cached(call.now, (), function))


@dataclass(eq=False, repr=False)
class _Dispatcher(Wrapper):
    """Its function is the default. Where the type is not known, so is what it calls."""

    types = ("functools.<singledispatch>",)


@library.function("functools.singledispatch")
def _single_dispatch(call: Call) -> Value | None:
    default = call.argument(0)
    return default and _Dispatcher(call.now, (), default)


@library.method("functools.<singledispatch>.register")
def _register(call: Call) -> Value | None:
    m, given = call.machine, call.arguments.positional
    if len(given) == 1 and not callbacks.is_function(m, given[0]):
        register = attributes.unknown_member(m, call.subject, call.name)
        return Partial(m.now, (), register, call.arguments)
    if not given:
        return None
    of_type = given[0] if len(given) > 1 else m.unknown()  # or else an annotation names it
    known = m.heap.value(call.subject.base, _OVERLOADS)
    pairs = [*(known.sources if known else ()), listed(m.now, [of_type, given[-1]])]
    m.heap.set(m.heap.cell(call.subject.base, _OVERLOADS), listed(m.now, pairs))
    return given[-1]


@library.method("functools.<singledispatch>.__call__")
def _dispatch(call: Call) -> Value | None:
    m, dispatcher, first = call.machine, call.subject.base, call.argument(0)
    if not isinstance(dispatcher, _Dispatcher) or first is None:
        return None
    overloads = m.heap.value(dispatcher, _OVERLOADS)
    is_decided = True
    for of_type, function in [pair.sources for pair in overloads.sources] if overloads else ():
        matches = type_tests.is_instance(m, first, [of_type]).truth
        if matches:
            return m.call(function, call.arguments, call.node)
        is_decided &= matches is False
    return m.call(dispatcher.function, call.arguments, call.node) if is_decided else None


@library.function("functools.partial")
def _partial(call: Call) -> Value | None:
    if not call.arguments.positional:
        return None
    function, *leading = call.arguments.positional
    return Partial(call.now, call.inputs, function, call.arguments._replace(positional=leading))


@library.function("{functools,six}.wraps")
def _wraps(call: Call) -> Value:
    return call.machine.external("functools.update_wrapper")


@library.function("functools.update_wrapper contextlib.{,async}contextmanager")
def _same(call: Call) -> Value | None:
    return call.argument(0)
