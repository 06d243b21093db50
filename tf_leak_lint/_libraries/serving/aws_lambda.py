"""AWS Lambda, which reuses one process for many events."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, takes_first

library = Library("aws_lambda")
library.entry()(takes_first("event", "context", invocation=REQUEST))
