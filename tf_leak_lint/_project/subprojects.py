"""Finds the packages that a repository keeps in sub-projects, such as `packages/a/src/a`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")

_MAX_ENTRIES = 2000  # a larger folder holds data
_MAX_UNMARKED_FOLDERS = 12
_INSTALLED = frozenset({"node_modules", "site-packages", "dist-packages", "build", "__pycache__"})


class Survey(NamedTuple):
    """What lies one or two levels below a folder."""

    # For each package's name, the folders from which it can be imported.
    roots: dict[str, list[Path]]
    # Many folders side by side and no manifest: more like a download folder than a repository.
    is_crowded: bool


class _Listing(NamedTuple):
    files: set[str]
    folders: set[str]


class Surveyor:
    """Makes a folder's `Survey`, listing each folder once. Unsaved buffers count as files."""

    def __init__(self, buffers: Iterable[Path]) -> None:
        self._listings: dict[Path, _Listing] = {}
        self._surveys: dict[Path, Survey] = {}
        self._unsaved: dict[Path, _Listing] = {}
        for path in buffers:
            for child in (path, *path.parents[:-1]):
                listing = self._unsaved.setdefault(child.parent, _Listing(set(), set()))
                (listing.files if child == path else listing.folders).add(child.name)

    def survey(self, folder: Path) -> Survey:
        if folder not in self._surveys:
            roots: dict[str, list[Path]] = {}
            for child in self._plain_folders(folder):
                for project in (child, *self._plain_folders(child)):
                    for package in self._packages_of(project):
                        roots.setdefault(package.name, []).append(package.parent)
            is_large = len(self._list(folder).folders) > _MAX_UNMARKED_FOLDERS
            self._surveys[folder] = Survey(roots, is_large and not self._has_manifest(folder))
        return self._surveys[folder]

    def _packages_of(self, project: Path) -> Iterator[Path]:
        """The packages of a folder, if it is a sub-project.

        A manifest, a `src` folder or a package of the folder's own name marks it as one.
        """
        folders = self._list(project).folders
        own_name = project.name.lower().replace("-", "_")
        for name in sorted(folders):
            if (name == own_name or self._has_manifest(project)) and self._is_package(
                project / name
            ):
                yield project / name
        if "src" in folders and not self._is_package(project / "src"):
            for name in sorted(self._list(project / "src").folders):
                # With a manifest, a folder in `src` may be a namespace package.
                if self._has_manifest(project) or self._is_package(project / "src" / name):
                    yield project / "src" / name

    def _plain_folders(self, folder: Path) -> list[Path]:
        children = [folder / name for name in sorted(self._list(folder).folders)]
        return [child for child in children if not self._is_package(child)]

    def _has_manifest(self, folder: Path) -> bool:
        return not self._list(folder).files.isdisjoint(MANIFESTS)

    def _is_package(self, folder: Path) -> bool:
        return "__init__.py" in self._list(folder).files

    def _list(self, folder: Path) -> _Listing:
        if folder not in self._listings:
            files, folders = _on_disk(folder)
            if unsaved := self._unsaved.get(folder):
                files, folders = files | unsaved.files, folders | unsaved.folders
            own = {name for name in folders if name[0] != "." and name not in _INSTALLED}
            is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
            self._listings[folder] = _Listing(files, set() if is_environment else own)
        return self._listings[folder]


def _on_disk(folder: Path) -> _Listing:
    listing = _Listing(set(), set())
    try:
        with os.scandir(folder) as scanner:
            entries = list(islice(scanner, _MAX_ENTRIES + 1))
        for entry in entries if len(entries) <= _MAX_ENTRIES else ():
            is_folder = entry.is_dir(follow_symlinks=False)
            (listing.folders if is_folder else listing.files).add(entry.name)
    except (OSError, ValueError):
        pass  # what cannot be listed offers nothing to import
    return listing
