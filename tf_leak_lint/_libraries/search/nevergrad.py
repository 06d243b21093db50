"""Nevergrad."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("nevergrad")
library.guess("minimize", needs="nevergrad")(searches(0, "objective_function"))
