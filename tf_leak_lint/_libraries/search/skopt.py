"""scikit-optimize."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("skopt")
library.function("skopt.*_minimize")(searches(0, "func", count="n_calls"))
