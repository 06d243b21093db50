"""Talos, which clears the session after each trial unless it is told not to."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import runs_once, searches

library = Library("talos")


@library.function("talos.Scan")
def _scan(call: Call) -> Value | None:
    clears = call.argument(None, "clear_session")
    if clears is not None and clears.constant is False:
        return searches(3, "model", count="round_limit")(call)
    return runs_once(3, "model")(call)
