"""Matplotlib: a window that waits for a person, and animations."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.events import Waits
from tf_leak_lint._libraries.handlers import FRAME

library = Library("matplotlib")


@library.function("matplotlib.pyplot.{show,subplot,subplots,figure,savefig}")
@library.method("matplotlib.pyplot.{subplots,figure}.{imshow,add_subplot,savefig}")
def _show(call: Call) -> Value:
    call.record(Waits)
    return call.unknown()


@library.function("matplotlib.animation.FuncAnimation")
def _animation(call: Call) -> Value:
    for function in callbacks.functions_among(call.machine, [call.argument(1, "func")]):
        invocation = FRAME._replace(passes=call.number(2, "frames"))
        callbacks.defer(call.machine, function, invocation, call.node)
    return call.unknown()
