"""Kivy."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import TICK, USER_ACTION, registers, schedules_once

library = Library("kivy")
library.function("kivy.clock.Clock.schedule_interval")(registers(TICK, 0))
library.function("kivy.clock.Clock.schedule_once")(schedules_once(0))
library.guess("bind", needs="kivy")(registers(USER_ACTION, None, "on_press", "on_release"))
