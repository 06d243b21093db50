"""Google Cloud Functions, which passes Flask's request."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, decorator, takes_first

library = Library("cloud_functions")
library.function("functions_framework.{http,cloud_event}")(decorator(REQUEST))
library.entry(needs="functions_framework flask")(takes_first("request", invocation=REQUEST))
