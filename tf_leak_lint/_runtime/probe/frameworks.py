"""Import TensorFlow and Keras for `verify`, whichever of them an interpreter has."""

import importlib
import importlib.util
import os
import sys
from typing import Any


def _is_installed(name: str) -> bool:
    return importlib.util.find_spec(name) is not None


def load_keras() -> Any:
    """The Keras that programs get, or None. Raises when there is nothing to run it on."""
    if not _is_installed("tensorflow") and _is_installed("keras"):
        for backend in filter(_is_installed, ("jax", "torch")):
            os.environ.setdefault("KERAS_BACKEND", backend)
            return importlib.import_module("keras")
    keras = getattr(importlib.import_module("tensorflow"), "keras", None)
    getattr(keras, "Model", None)  # it is loaded on first use
    return keras


def prefer_legacy_keras() -> None:
    """Let `import keras` give `tf_keras`, where that is the Keras under test."""
    if os.environ.get("TF_USE_LEGACY_KERAS") == "1":
        sys.modules["keras"] = importlib.import_module("tf_keras")
