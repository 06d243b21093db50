"""wxPython."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import TICK, USER_ACTION, registers, schedules_once

library = Library("wx")
library.function("wx.CallLater")(schedules_once(1))
library.function("wx.CallAfter")(schedules_once(0))


@library.guess("Bind", needs="wx")
def _bind(call: Call) -> Value | None:
    event = call.argument(0, "event")
    is_timer = isinstance(event, External) and event.name == "wx.EVT_TIMER"
    return registers(TICK if is_timer else USER_ACTION, 1, "handler")(call)
