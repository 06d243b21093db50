"""Jupyter's widgets."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import USER_ACTION, decorator, registers

library = Library("ipywidgets")
library.function("ipywidgets.{interact,interactive,interact_manual}")(decorator(USER_ACTION))
library.guess("on_click observe", needs="ipywidgets")(registers(USER_ACTION, 0))
