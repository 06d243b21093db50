"""aiohttp's server."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import (
    HTTP_VERBS,
    REQUEST,
    START_UP,
    decorator,
    registers,
    takes_first,
)

library = Library("aiohttp")

_VERBS = "{route,get,post,put,patch,delete}"
library.method(f"aiohttp.web.RouteTableDef.{_VERBS}")(decorator(REQUEST))
library.function(f"aiohttp.web.{_VERBS}")(registers(REQUEST))
library.guess(f"add_{_VERBS}", needs="aiohttp")(registers(REQUEST))
library.method("aiohttp.web.Application.{on_startup,cleanup_ctx}.append")(registers(START_UP))
library.calls_overrides("aiohttp.web.View", dict.fromkeys(HTTP_VERBS, REQUEST))
library.entry(needs="aiohttp")(takes_first("request", invocation=REQUEST))
