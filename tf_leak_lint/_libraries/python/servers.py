"""The servers of Python's own library."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import HTTP_VERBS, REQUEST, decorator, registers

library = Library("servers")
library.calls_overrides("socketserver.*Handler", {"handle": REQUEST})
library.calls_overrides(
    "{http.server,BaseHTTPServer}.*Handler", {f"do_{verb.upper()}": REQUEST for verb in HTTP_VERBS}
)
library.function("wsgiref.simple_server.make_server")(registers(REQUEST, 2, "app"))
library.method("xmlrpc.server.*.register_function")(decorator(REQUEST))
