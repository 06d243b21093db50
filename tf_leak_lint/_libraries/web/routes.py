"""Routes of an application of unknown type, such as a function's parameter."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import HTTP_VERBS, REQUEST, decorator_guess

library = Library("routes")

_route = decorator_guess(REQUEST)


@library.guess("route api_route websocket " + " ".join(HTTP_VERBS))
def _with_a_path(call: Call) -> Value | None:
    path = call.argument(0, "path", "rule")
    return _route(call) if path is not None and str(path.constant).startswith("/") else None
