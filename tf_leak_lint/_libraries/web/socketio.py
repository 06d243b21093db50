"""Socket.IO, alone or in Flask."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, decorator, decorator_guess

library = Library("socketio")

_ENDS = "{socketio.{Server,AsyncServer,Client,AsyncClient},flask_socketio.SocketIO}"
library.method(_ENDS + ".{on,event,on_event}")(decorator(MESSAGE))
library.guess("on", needs="socketio flask_socketio")(decorator_guess(MESSAGE))
