"""Find the settings for a file, looking at each folder once."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path

from tf_leak_lint._settings.model import Overrides, Settings
from tf_leak_lint._settings.pyproject import read_settings
from tf_leak_lint._settings.versions.inference import Inference


class SettingsResolver:
    """Lives for one run: it does not notice later changes to the files that it has read."""

    def __init__(self, overrides: Overrides | None = None) -> None:
        self.overrides = overrides or Overrides()
        self._in_folder = cache(self._resolve)
        self._declared = cache(lambda folder: read_settings(folder / "pyproject.toml"))
        self._inference = Inference()
        self._is_repository = cache(lambda folder: os.path.exists(folder / ".git"))

    def for_path(self, path: Path) -> Settings:
        """Raises `UsageError` when the nearest settings are wrong."""
        return self._in_folder(path.parent)

    def is_excluded(self, path: Path, is_folder: bool = False) -> bool:
        return self.for_path(path).is_excluded(path, is_folder)

    def _resolve(self, folder: Path) -> Settings:
        around = (folder, *folder.parents)
        settings = next(filter(None, map(self._declared, around)), Settings())
        depth = next((n for n, at in enumerate(around, 1) if self._is_repository(at)), None)
        return self.overrides.apply(self._inference.complete(settings, around[:depth]))
