"""Falcon, whose resources are plain classes."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, takes_first

library = Library("falcon")
library.entry(needs="falcon")(takes_first("req", "resp", invocation=REQUEST))
