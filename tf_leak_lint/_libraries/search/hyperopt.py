"""Hyperopt, and Hyperas on top of it."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("hyperopt")
library.function("hyperopt.fmin hyperopt.fmin.fmin")(searches(0, "fn", count="max_evals"))
library.function("hyperas.optim.minimize")(searches(0, "model", count="max_evals"))
