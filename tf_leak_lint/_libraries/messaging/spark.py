"""Spark's user-defined functions."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.interpreter.hooks import Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import decorator

library = Library("spark")

_ROW = Invocation(Mode.EAGER, "Spark runs it for every row")
library.foreign_roots.add("pyspark")
library.function("pyspark.sql.functions.udf")(decorator(_ROW))
