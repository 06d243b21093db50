"""The pieces of TensorFlow code that several changes write."""

from __future__ import annotations

import libcst as cst

from tf_leak_lint._fixes.editing.imports import Imports
from tf_leak_lint._fixes.plans import Conversion

TF_FUNCTION = "tensorflow.function"
LRU_CACHE = "functools.lru_cache"
_CACHE_ARGUMENTS = {
    LRU_CACHE: "(maxsize=128)",  # before Python 3.8 it has to be called
    "streamlit.cache_resource": "(show_spinner=False)",  # none may come before `set_page_config`
}


def decorator(imports: Imports, qualified: str, option: str | None, place: cst.CSTNode) -> str:
    return "@" + imports.spell(qualified, place) + (f"({option}=True)" if option else "")


def caching(imports: Imports, qualified: str, place: cst.CSTNode) -> str:
    return decorator(imports, qualified, None, place) + _CACHE_ARGUMENTS.get(qualified, "")


def converter(imports: Imports, conversion: Conversion, place: cst.CSTNode) -> tuple[str, str]:
    """What goes before and after a value to convert it."""
    function = imports.spell(f"tensorflow.{conversion.function}", place)
    if conversion.dtype is None:
        return f"{function}(", ")"
    return f"{function}(", f", {imports.spell(f'tensorflow.{conversion.dtype}', place)})"
