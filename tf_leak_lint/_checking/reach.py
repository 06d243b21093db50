"""Tells, without parsing, whether a file can have anything to do with TensorFlow."""

from __future__ import annotations

from pathlib import Path

from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._settings.options import Options


def needs_analysis(graph: ImportGraph, path: Path, options: Options) -> bool:
    # A model or wrapper that a setting names may come from any library.
    return bool(options.model_types or options.function_wrappers) or graph.reaches_framework(path)
