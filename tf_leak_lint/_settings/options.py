"""The part of the settings that the analysis is given."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    """The settings that change what the analysis finds."""

    tensorflow: str | None = None  # "2.12", or None when no setting or project file names it
    hot_functions: tuple[str, ...] = ()
    model_types: tuple[str, ...] = ()
    function_wrappers: tuple[str, ...] = ()
    source_roots: tuple[Path, ...] = ()  # absolute; searched for imports before the inferred ones
    keras: str | None = None  # "3" or "3.4", likewise
    backend: str | None = None  # Keras 3's: "tensorflow", "jax" or "torch"
    shows_low: bool = True  # if not, findings of low confidence are spared the search for a fix
    with_notes: bool = False  # for --verbose; they tie a cached report to more files' line numbers
