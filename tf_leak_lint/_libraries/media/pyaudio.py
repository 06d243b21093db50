"""PyAudio."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import FRAME, registers

library = Library("pyaudio")
library.method("pyaudio.PyAudio.open")(registers(FRAME, None, "stream_callback"))
