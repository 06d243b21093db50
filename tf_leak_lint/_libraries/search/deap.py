"""DEAP."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import TRIAL, registers

library = Library("deap")
library.guess("register", needs="deap")(registers(TRIAL, 1, "function"))
