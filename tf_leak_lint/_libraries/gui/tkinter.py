"""Tkinter and CustomTkinter."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import USER_ACTION, registers, schedules_once

library = Library("tkinter")

_IMPORTS = "tkinter Tkinter customtkinter"
library.respell("Tkinter", "tkinter")
library.function("tkinter.{Button,Scale} tkinter.ttk.{Button,Scale} customtkinter.CTkButton")(
    registers(USER_ACTION, None, "command")
)
library.guess("after", needs=_IMPORTS)(schedules_once(1))
library.guess("after_idle", needs=_IMPORTS)(schedules_once(0))
library.guess("bind bind_all", needs=_IMPORTS)(registers(USER_ACTION, 1, "func"))
library.guess("add_command config configure", needs=_IMPORTS)(
    registers(USER_ACTION, None, "command")
)
