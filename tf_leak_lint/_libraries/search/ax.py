"""Ax."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("ax")
library.function("ax.optimize ax.*.optimize")(
    searches(1, "evaluation_function", count="total_trials")
)
