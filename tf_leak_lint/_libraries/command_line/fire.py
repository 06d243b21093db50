"""Python Fire."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import runs_once

library = Library("fire")
library.function("fire.Fire")(runs_once(0, "component"))
