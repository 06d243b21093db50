"""APScheduler."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import TICK, decorator_guess, registers

library = Library("apscheduler")
library.guess("scheduled_job", needs="apscheduler")(decorator_guess(TICK))


@library.guess("add_job", needs="apscheduler flask_apscheduler")
def _add_job(call: Call) -> Value | None:
    """With no trigger, or with a date, the job runs once."""
    trigger = call.argument(1, "trigger")
    return registers(ONCE if trigger is None or trigger.constant == "date" else TICK)(call)
