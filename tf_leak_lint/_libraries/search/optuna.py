"""Optuna."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Number, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("optuna")

_optimize = searches(0, "func", count="n_trials", count_at=1)
library.method("optuna.*.optimize")(_optimize)
library.guess("optimize")(_optimize)


@library.guess("suggest_int", needs="optuna")
def _suggest_int(call: Call) -> Value:
    return Number(call.now, (call.subject,), None, call.number(2, "high"), fresh=True)
