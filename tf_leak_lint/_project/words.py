"""Words that tell something of a file, and can be looked for without parsing it."""

from __future__ import annotations

import re

FRAMEWORK_ROOTS = frozenset({"tensorflow", "keras", "tf_keras", "keras_core", "tensorflow_hub"})
# Names that mean the library even where a project has a file of that name.
NEVER_LOCAL = FRAMEWORK_ROOTS | {"numpy", "torch", "jax", "sklearn", "scipy", "pandas", "tqdm"}

_SWITCHES = (
    "able_eager_execution",
    "able_v2_behavior",
    "run_functions_eagerly",
    "KERAS_BACKEND",
    "TF_USE_LEGACY_KERAS",
)
_MENTION = re.compile(r"tensorflow|keras|tf_agents|transformers")
_USES_TF = re.compile(r"tf\.(?<![\w.]tf\.)")
_BINDS_TF = re.compile(r"\b(?:as|for|def \w+\(.*?) *tf\b|\btf *[=,)]")


def mentions_framework(code: str) -> bool:
    """Whether the text names TensorFlow or Keras.

    A file can reach them only if this holds for it, or for a file that it imports.
    """
    return bool(_MENTION.search(code) or (_USES_TF.search(code) and not _BINDS_TF.search(code)))


def may_switch_mode(code: str) -> bool:
    """Whether importing the file may switch eager execution, or pick Keras's back end."""
    return any(word in code for word in _SWITCHES)
