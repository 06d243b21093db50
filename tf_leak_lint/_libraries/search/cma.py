"""pycma."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("cma")
library.function("cma.{fmin,fmin2}")(searches(0, "objective_function"))
