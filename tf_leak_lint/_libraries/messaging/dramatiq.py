"""Dramatiq."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, decorator

library = Library("dramatiq")
library.function("dramatiq.actor")(decorator(MESSAGE))
