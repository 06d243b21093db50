"""python-sounddevice."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import FRAME, registers

library = Library("sounddevice")
library.function("sounddevice.*Stream")(registers(FRAME, None, "callback"))
