"""Tornado."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import HTTP_VERBS, MESSAGE, REQUEST, TICK, registers

library = Library("tornado")
library.calls_overrides(
    "tornado.web.RequestHandler", dict.fromkeys((*HTTP_VERBS, "initialize", "prepare"), REQUEST)
)
library.calls_overrides("tornado.websocket.WebSocketHandler", {"on_message": MESSAGE})
library.function("tornado.ioloop.PeriodicCallback")(registers(TICK, 0, "callback"))
