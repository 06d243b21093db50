"""Find the settings for a file, looking at each folder once."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.model import Overrides, Settings
from tf_leak_lint._settings.pyproject import read_settings
from tf_leak_lint._settings.versions.declarations import Declaration, unread
from tf_leak_lint._settings.versions.inference import Inference
from tf_leak_lint._settings.versions.own_pins import own_declarations
from tf_leak_lint._source.document import Unreadable


class SettingsResolver:
    """Lives for one run: it does not notice later changes to the files that it has read."""

    def __init__(self, overrides: Overrides | None = None) -> None:
        self.overrides = overrides or Overrides()
        self._in_folder = cache(self._resolve)
        self.read_from(Sources())
        self._declared = cache(lambda folder: read_settings(folder / "pyproject.toml"))
        self._inference = Inference()
        self._is_repository = cache(lambda folder: os.path.exists(folder / ".git"))

    def read_from(self, sources: Sources) -> None:
        """Where the checked files are, since one may fix its own versions."""
        self._of_file = cache(partial(self._resolve_file, sources))

    def for_path(self, path: Path) -> Settings:
        """Raises `UsageError` when the nearest settings are wrong."""
        return self._of_file(path)

    def is_excluded(self, path: Path, is_folder: bool = False) -> bool:
        return self._in_folder(path.parent).is_excluded(path, is_folder)

    def _resolve_file(self, sources: Sources, path: Path) -> Settings:
        settings = self._in_folder(path.parent)
        try:
            own = own_declarations(sources, path) if sources.is_file(path) else []
        except Unreadable:  # it gets a finding
            return settings
        except ValueError as error:
            return settings._replace(warnings=(*settings.warnings, unread(path, error)))
        return self._resolve(path.parent, own) if own else settings

    def _resolve(self, folder: Path, own: Sequence[Declaration] = ()) -> Settings:
        around = (folder, *folder.parents)
        settings = next(filter(None, map(self._declared, around)), Settings())
        depth = next((n for n, at in enumerate(around, 1) if self._is_repository(at)), None)
        return self.overrides.apply(
            self._inference.complete(settings, self.overrides, around[:depth], own)
        )
