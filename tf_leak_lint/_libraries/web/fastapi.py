"""FastAPI, and Starlette, on which it is built."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.objects import Partial, Supplied
from tf_leak_lint._analysis.domain.values import Member, Unknown, Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import (
    HTTP_VERBS,
    MESSAGE,
    REQUEST,
    START_UP,
    arguments_after,
    decorator,
    decorator_guess,
    registers,
    shared_member,
    takes_first,
)

library = Library("fastapi")
library.respell(r"fastapi\.(applications|routing|param_functions|params)", "fastapi")
library.respell(r"starlette\.applications\.Starlette", "fastapi.FastAPI")

_APP = "fastapi.{FastAPI,APIRouter}"
_ROUTES = "{route,api_route,get,post,put,patch,delete,middleware}"
library.method(f"{_APP}.{_ROUTES}")(decorator(REQUEST))
library.method(_APP + ".{websocket,websocket_route}")(decorator(MESSAGE))
library.guess(_ROUTES, needs="fastapi starlette")(decorator_guess(REQUEST))
library.guess("add_api_route add_route", needs="fastapi starlette")(registers(REQUEST))
library.function("starlette.routing.{Route,WebSocketRoute}")(registers(REQUEST, 1, "endpoint"))
library.calls_overrides("starlette.endpoints.HTTPEndpoint", dict.fromkeys(HTTP_VERBS, REQUEST))
library.calls_overrides("starlette.endpoints.WebSocketEndpoint", {"on_receive": MESSAGE})
library.entry(needs="starlette")(takes_first("request", invocation=REQUEST))


@library.function(_APP)
def _application(call: Call) -> Value:
    m, app = call.machine, call.unknown()
    for lifespan in callbacks.functions_among(m, [call.argument(None, "lifespan")]):
        callbacks.defer(m, Partial(call.now, (), lifespan, Arguments([app])), START_UP, call.node)
    registers(START_UP, None, "on_startup")(call)
    return app


@library.method(_APP + ".{on_event,add_event_handler}")
@library.guess("on_event add_event_handler", needs="fastapi starlette")
def _on_event(call: Call) -> Value | None:
    event = call.argument(0, "event_type")
    return decorator(START_UP)(call) if event is not None and event.constant == "startup" else None


@library.annotation("fastapi.FastAPI")
def _given_application(call: Call) -> Value:
    return Unknown(call.subject.base.born, (call.subject,), name=call.name)


@library.attribute("fastapi.FastAPI.state")
def _state(call: Call) -> Value:
    return shared_member(call, "fastapi.FastAPI", "state")


@library.guess(".state", needs="fastapi starlette")
def _state_by_request(call: Call) -> Value | None:
    """`request.app.state`"""
    holder = call.subject.base
    return _state(call) if isinstance(holder, Member) and holder.key == "app" else None


@library.function("fastapi.{Depends,Security}")
def _depends(call: Call) -> Value | None:
    provider = call.argument(0, "dependency")
    return provider and Supplied(call.now, (), provider)


@library.function("{fastapi,starlette}.concurrency.run_in_threadpool")
@library.guess("add_task", needs="fastapi starlette")
def _in_background(call: Call) -> Value | None:
    functions = callbacks.functions_among(call.machine, [call.argument(0)])
    if not functions:
        return None
    return call.machine.call(call.arguments.positional[0], arguments_after(call, 0), call.node)
