"""gRPC. A servicer's base class is generated, so its methods are known by their parameters."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, takes_first

library = Library("grpc")
library.entry()(takes_first("request", "context", invocation=REQUEST))
