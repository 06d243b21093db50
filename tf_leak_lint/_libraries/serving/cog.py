"""Replicate's Cog."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST

library = Library("cog")
library.calls_overrides("cog.BasePredictor", {"predict": REQUEST})
