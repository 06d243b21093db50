"""KServe."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import REQUEST

library = Library("kserve")
library.calls_overrides("kserve.Model kfserving.KFModel", {"predict": REQUEST})
