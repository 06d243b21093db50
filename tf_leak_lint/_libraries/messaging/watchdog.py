"""watchdog's file events."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE

library = Library("watchdog")
library.calls_overrides("watchdog.events.*", {"on_created": MESSAGE, "on_modified": MESSAGE})
