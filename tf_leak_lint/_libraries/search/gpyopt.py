"""GPyOpt."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("gpyopt")
library.function("GPyOpt.methods.BayesianOptimization")(searches(0, "f"))
