"""The `schedule` package."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import TICK, decorator, repeats_task

library = Library("schedule")
library.method("schedule.*.do")(repeats_task(0, "job_func"))
library.function("schedule.repeat")(decorator(TICK))
