"""Celery, whose worker runs many tasks in one process."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, START_UP, decorator, decorator_guess

library = Library("celery")
library.function("celery.{shared_task,task} celery.{task,decorators}.task")(decorator(MESSAGE))
library.method("celery.Celery.task")(decorator(MESSAGE))
library.guess("task", needs="celery")(decorator_guess(MESSAGE))
library.function("celery.signals.{worker_init,worker_process_init}.connect")(decorator(START_UP))
library.calls_overrides("celery.Task", {"run": MESSAGE})
