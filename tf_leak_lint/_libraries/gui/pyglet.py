"""pyglet."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import FRAME, TICK, registers, schedules_once

library = Library("pyglet")
library.function("pyglet.clock.{schedule,schedule_interval}")(registers(TICK, 0))
library.function("pyglet.clock.schedule_once")(schedules_once(0))
library.guess("schedule_interval", needs="pyglet")(registers(TICK, 0))
library.calls_overrides("pyglet.window.Window", {"on_draw": FRAME})
