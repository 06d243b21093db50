"""Gradio's interfaces and events."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, TICK, decorator_guess, registers

library = Library("gradio")

_EVENTS = (
    "{click,submit,change,input,select,upload,stream,release,load,blur,edit,clear,like,"
    "stop_recording,then,success}"
)


def _listener(position: int) -> Hook:
    handle, decorate = registers(REQUEST, position, "fn"), decorator_guess(REQUEST)
    return lambda call: handle(call) or decorate(call)


library.function("gradio.{Interface,ChatInterface}")(registers(REQUEST, 0, "fn"))
library.function("gradio.on")(_listener(1))
library.method(f"gradio.*.{_EVENTS}")(_listener(0))
library.method("gradio.Timer.tick")(registers(TICK, 0, "fn"))


@library.guess(_EVENTS, needs="gradio")
def _event(call: Call) -> Value | None:
    """Registers an event's handler. Only a call with components counts, unlike an executor's."""
    return call.argument(None, "inputs", "outputs") and _listener(0)(call)
