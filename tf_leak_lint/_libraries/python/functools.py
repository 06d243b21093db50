"""`functools`, and other caches of a function's results."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.conditions import Fixed
from tf_leak_lint._analysis.domain.objects import Descriptor, Partial, Role, Wrapper
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("functools")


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
