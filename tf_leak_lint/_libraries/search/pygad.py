"""PyGAD."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("pygad")
library.function("pygad.GA")(searches(2, "fitness_func"))
