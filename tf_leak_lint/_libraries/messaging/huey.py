"""Huey."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, TICK, decorator

library = Library("huey")
library.method("huey.*Huey.task")(decorator(MESSAGE))
library.method("huey.*Huey.periodic_task")(decorator(TICK))
