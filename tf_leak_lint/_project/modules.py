"""Finds the project's files behind each import, from the text alone: nothing is parsed here."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.mentions import code_of, mentions_of
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._project.subprojects import MANIFESTS
from tf_leak_lint._project.words import NEVER_LOCAL
from tf_leak_lint._source.location import Location

_REPOSITORY_MARKERS = (".git", ".hg")
_ROOT_MARKERS = (*_REPOSITORY_MARKERS, *MANIFESTS)
_MAX_LEVELS_UP = 4


class Scan(NamedTuple):
    """What one file imports."""

    modules: dict[str, Location]  # by the name as written, with any leading dots
    libraries: frozenset[str]  # top-level names that are not the project's
    files: frozenset[Path]


class Modules:
    def __init__(
        self, sources: Sources, roots: tuple[Path, ...], folder: CacheFolder | None = None
    ) -> None:
        self._sources = sources
        self._roots = roots
        self.mentions = cache(partial(mentions_of, sources, folder))
        self.code = partial(code_of, sources)
        self.scan = cache(self._scan)
        self._resolved = cache(self._resolve)
        self._child = cache(self._look_for_child)
        self._search_path = cache(self._find_search_path)
        self._subproject_roots = cache(self._find_subproject_roots)

    def child(self, folder: Path, name: str) -> Location | None:
        """The module or package of this name in a folder."""
        # Windows and macOS would find `Model.py` where there is a `model.py`; `import` does not.
        names = self._sources.names_in(folder)
        return self._child(folder, name) if name in names or f"{name}.py" in names else None

    def _scan(self, path: Path) -> Scan:
        mentions, folder = self.mentions(path), path.parent
        added = tuple(self._added_to_path(folder, mentions.path_edits))
        modules: dict[str, Location] = {}
        libraries = set()
        for dotted in mentions.imports:
            root = dotted.partition(".")[0]
            found = {} if root in NEVER_LOCAL else self._resolved(folder, dotted, added)
            modules.update(found)
            if not found:
                libraries.add(root)
        files = frozenset(location.file for location in modules.values() if location.file)
        return Scan(modules, frozenset(libraries), files)

    def _resolve(self, folder: Path, dotted: str, added: tuple[Path, ...]) -> dict[str, Location]:
        """Each leading part of the name that is a module of the project."""
        parts = [part for part in dotted.split(".") if part]
        dots = len(dotted) - len(dotted.lstrip("."))
        if dots:
            package = folder
            for _ in range(dots - 1):
                package = package.parent
            found = {"." * dots: Location(self._start_of(package), package)}
            return found | self._descend(package, "." * dots, parts)
        roots = self._search_path(folder)
        if parts[0] in sys.stdlib_module_names:  # only a script's own folder can hide one
            roots = [folder] if roots[len(self._roots)] == folder else []
        best: dict[str, Location] = {}
        for root in [*added, *roots]:
            found = self._descend(root, "", parts)
            if found and any(location.file for location in found.values()):
                return found
            best = best or found
        if parts[0] not in sys.stdlib_module_names and (
            found := self._in_subproject(folder, parts)
        ):
            return found
        # A bare folder that holds none of what is asked for is no package: `data/`, `models/`.
        return best if len(parts) == 1 else {}

    def _in_subproject(self, folder: Path, parts: list[str]) -> dict[str, Location]:
        """A module of a package that the repository installs from elsewhere, if only one has it."""
        candidates = [
            found
            for root in self._subproject_roots(folder).get(parts[0], ())
            for found in [self._descend(root, "", parts)]
            if any(location.file for location in found.values())
        ]
        return candidates[0] if len(candidates) == 1 else {}

    def _find_subproject_roots(self, folder: Path) -> dict[str, list[Path]]:
        """For each package of the sub-projects around a folder, the nearest that hold it."""
        roots: dict[str, list[Path]] = {}
        for ancestor in self._repository_around(folder):
            roots = self._sources.survey(ancestor).roots | roots
        return roots

    def _repository_around(self, folder: Path) -> list[Path]:
        """The folder and those above it that belong to one repository, packages left out."""
        plain: list[Path] = []
        for ancestor in (folder, *folder.parents):
            if ancestor in _shared_folders() or ancestor == ancestor.parent:
                break
            if self._holds_any(ancestor, _REPOSITORY_MARKERS):
                return [*plain, ancestor]
            if self._start_of(ancestor) is None:
                plain.append(ancestor)
        # Nothing says where an unpacked archive ends, so stop short of its neighbours.
        for level, ancestor in enumerate(plain[:_MAX_LEVELS_UP]):
            if self._sources.survey(ancestor).is_crowded:
                return plain[:level]
        return plain[:_MAX_LEVELS_UP]

    def _added_to_path(self, folder: Path, edits: list[list[str]]) -> Iterator[Path]:
        """The folders of `sys.path.append("../lib")`, however the path is put together.

        What it starts from (the file, a parent, the working directory) is not worked out:
        it is taken to be the nearest folder in which the written part exists.
        """
        for parts in edits:
            for start in (folder, *folder.parents[:_MAX_LEVELS_UP]):
                candidate = Path(os.path.normpath(start.joinpath(*parts)))
                if self._sources.is_dir(candidate):
                    yield candidate
                    break

    def _holds_any(self, folder: Path, names: tuple[str, ...]) -> bool:
        return not self._sources.names_in(folder).isdisjoint(names)

    def _start_of(self, package: Path) -> Path | None:
        found = self.child(package, "__init__")
        return found.file if found and found.folder is None else None

    def _descend(self, root: Path, prefix: str, parts: list[str]) -> dict[str, Location]:
        found = {}
        folder: Path | None = root
        for depth, part in enumerate(parts):
            if folder is None or (location := self.child(folder, part)) is None:
                break
            found[prefix + ".".join(parts[: depth + 1])] = location
            folder = location.folder
        return found

    def _look_for_child(self, folder: Path, name: str) -> Location | None:
        names, package, file = self._sources.names_in(folder), folder / name, folder / f"{name}.py"
        is_folder = name in names and self._sources.is_dir(package)
        if is_folder and name != "__init__" and (start := self._start_of(package)):
            return Location(start, package)
        if file.name in names and self._sources.is_file(file):
            return Location(file, None)
        return Location(None, package) if is_folder else None

    def _find_search_path(self, folder: Path) -> list[Path]:
        """Where `import x` may look, from a file in this folder."""
        plain: list[Path] = []
        packages: list[Path] = []
        for candidate in (folder, *folder.parents):
            (packages if self._start_of(candidate) else plain).append(candidate)
            if (plain and self._holds_any(candidate, _ROOT_MARKERS)) or len(plain) > _MAX_LEVELS_UP:
                break
        # A script inside a package still imports its siblings by their bare names.
        roots = [*self._roots, *plain[:1], *packages, *plain[1:]]
        above = plain[-1:] + plain[:-1]
        return roots + [root / "src" for root in above if self._holds_any(root, ("src",))]


@cache
def _shared_folders() -> frozenset[Path]:
    """Folders that hold unrelated projects, whatever they look like."""
    temporary = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))
    return frozenset(map(Path, [os.path.expanduser("~"), "/tmp", *temporary]))
