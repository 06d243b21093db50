"""Bottle."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, decorator

library = Library("bottle")
library.function("bottle.{route,get,post,put,patch,delete}")(decorator(REQUEST))
library.method("bottle.{Bottle,default_app}.{route,get,post,put,patch,delete}")(decorator(REQUEST))
