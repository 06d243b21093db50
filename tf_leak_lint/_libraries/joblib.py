"""joblib. Its workers are reused, so a task repeats as it would in a plain loop."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("joblib")
library.foreign_roots.add("joblib")  # what it loads is scikit-learn's


@library.function("joblib.delayed")
@library.method("joblib.Parallel.__call__")
def _at_once(call: Call) -> Value | None:
    return call.argument(0)
