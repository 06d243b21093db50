"""MLflow's custom models."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST

library = Library("mlflow")
library.calls_overrides("mlflow.pyfunc.PythonModel", {"predict": REQUEST})
