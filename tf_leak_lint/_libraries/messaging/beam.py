"""Apache Beam."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE

library = Library("beam")
library.calls_overrides("apache_beam.DoFn", {"process": MESSAGE})
