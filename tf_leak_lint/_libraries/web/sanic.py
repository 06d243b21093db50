"""Sanic."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import HTTP_VERBS, REQUEST, START_UP, decorator, takes_first

library = Library("sanic")

_APP = "sanic.{Sanic,Sanic.get_app,Blueprint}"
library.method(_APP + ".{route,add_route,get,post,put,patch,delete,websocket}")(decorator(REQUEST))
library.method(_APP + ".{listener,before_server_start,after_server_start}")(decorator(START_UP))
library.calls_overrides("sanic.views.HTTPMethodView", dict.fromkeys(HTTP_VERBS, REQUEST))
library.entry(needs="sanic")(takes_first("request", invocation=REQUEST))
