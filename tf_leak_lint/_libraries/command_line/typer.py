"""Typer."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.values import Number, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import runs_once

library = Library("typer")
library.function("typer.run")(runs_once(0, "function"))


@library.function("typer.{Option,Argument}")
def _option(call: Call) -> Value | None:
    default = call.argument(0, "default")
    return Likely(call.now, default) if default and isinstance(default.base, Number) else None
