"""Litestar."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, START_UP, decorator, registers

library = Library("litestar")
library.function("litestar.{route,get,post,put,patch,delete}")(decorator(REQUEST))
library.function("litestar.Litestar")(registers(START_UP, None, "on_startup", "lifespan"))
