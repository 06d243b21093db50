"""`os.environ`."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.values import NoneValue, Value
from tf_leak_lint._analysis.interpreter import indexing
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("environment")


class SetsEnvironment(Event):
    """Its arguments are the variable's name and its value."""

    outlasts_import = True


@library.function("os.{environ.setdefault,putenv}")
@library.method("os.environ.__setitem__")
def _set(call: Call) -> Value:
    call.record(SetsEnvironment)
    return NoneValue(call.now, ())


@library.function("os.{getenv,environ.get}")
def _get(call: Call) -> Value | None:
    m, name, default = call.machine, call.argument(0, "key"), call.argument(1, "default")
    if default is not None and default.estimate is not None:
        return Likely(m.now, default)
    return name and indexing.item_at(m, m.external("os.environ"), name, call.node)
