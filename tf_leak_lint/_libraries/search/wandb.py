"""The sweeps of Weights & Biases."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import searches

library = Library("wandb")
library.function("wandb.agent")(searches(1, "function", count="count"))
