"""BentoML."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST, decorator

library = Library("bentoml")
library.function("bentoml.api")(decorator(REQUEST))
library.method("bentoml.Service.api")(decorator(REQUEST))
