"""The part of the settings that the analysis is given."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    """The settings that change what the analysis finds."""

    tensorflow: str | None = None  # "2.12", a range such as "2.13-2.15", or None if unknown
    hot_functions: tuple[str, ...] = ()
    model_types: tuple[str, ...] = ()
    function_wrappers: tuple[str, ...] = ()
    source_roots: tuple[Path, ...] = ()  # absolute; searched for imports before the inferred ones
    keras: str | None = None  # "3" or "3.4", likewise
    legacy_keras: bool | None = False  # `TF_USE_LEGACY_KERAS` is set; None if users may set it
    backend: str | None = None  # Keras 3's: "tensorflow", "jax" or "torch"
    shows_low: bool = True  # if not, findings of low confidence are spared the search for a fix
    with_notes: bool = False  # for --verbose; they tie a cached report to more files' line numbers
