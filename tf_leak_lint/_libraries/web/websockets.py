"""The websockets server, and websocket-client."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, registers

library = Library("websockets")
library.function("websockets.serve websockets.*.serve")(registers(MESSAGE, 0, "handler"))
library.function("websocket.WebSocketApp")(registers(MESSAGE, None, "on_message", "on_data"))
