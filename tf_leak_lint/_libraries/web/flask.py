"""Flask, its extensions, and Quart, which copies its interface."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import (
    HTTP_VERBS,
    REQUEST,
    START_UP,
    decorator,
    decorator_guess,
    registers,
    shared_member,
)

library = Library("flask")
library.respell(r"quart", "flask")
library.respell(r"flask\.(app|blueprints|globals)", "flask")

_APP = "flask.{Flask,Blueprint}"
library.method(_APP + ".{route,get,post,put,patch,delete,websocket}")(decorator(REQUEST))
library.method(_APP + ".{before_request,after_request}")(decorator(REQUEST))
library.method(_APP + ".{before_first_request,before_app_first_request,before_serving}")(
    decorator(START_UP)
)
library.guess("route", needs="flask quart")(decorator_guess(REQUEST))
library.guess("before_first_request")(decorator_guess(START_UP))
library.guess("add_url_rule")(registers(REQUEST))
library.calls_overrides(
    "flask.views.{View,MethodView} flask_{restful,restx,restplus}.Resource",
    dict.fromkeys((*HTTP_VERBS, "dispatch_request"), REQUEST),
)


@library.attribute("flask.request.{args,data,files,form,json,stream,values}")
def _sent(call: Call) -> Value:
    return call.machine.unknown(fresh=True)


@library.attribute("flask.{Flask,current_app}.config")
def _configuration(call: Call) -> Value:
    return shared_member(call, "flask.Flask", "config")


@library.setter("flask.Flask.*")
def _set_on_app(call: Call) -> None:
    """Stores an attribute of the application where a handler's `current_app` finds it."""
    m = call.machine
    m.heap.set(m.heap.cell(m.external("flask.current_app"), call.name), call.argument(0))
