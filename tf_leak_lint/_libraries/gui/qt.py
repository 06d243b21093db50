"""PyQt and PySide."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Member, Value
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import TICK, USER_ACTION, registers, schedules_once

library = Library("qt")
library.respell(r"PyQt[456]|PySide[26]?", "qtpy")
library.function("qtpy.*.QTimer.singleShot")(schedules_once(1))
library.calls_overrides("qtpy.*", {"timerEvent": TICK})

_SIGNALS = {"timeout": TICK, "started": ONCE, "aboutToQuit": ONCE}


@library.guess("connect", needs="PyQt4 PyQt5 PyQt6 PySide PySide2 PySide6 qtpy")
def _connect(call: Call) -> Value | None:
    signal = call.subject.base
    name = signal.key if isinstance(signal, Member) else ""
    return registers(_SIGNALS.get(name, USER_ACTION), 0)(call)
