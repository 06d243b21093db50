"""Finds the project's files behind each import, from the text alone: nothing is parsed here."""

from __future__ import annotations

import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.import_lines import imported_names, path_edits
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._project.subprojects import MANIFESTS, SURVEY
from tf_leak_lint._project.words import NEVER_LOCAL, may_switch_mode, mentions_framework
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.location import Location

_REPOSITORY_MARKERS = (".git", ".hg")
_ROOT_MARKERS = (*_REPOSITORY_MARKERS, *MANIFESTS)
_MAX_LEVELS_UP = 4


class Scan(NamedTuple):
    """What one file imports."""

    modules: dict[str, Location]  # by the name as written, with any leading dots
    libraries: frozenset[str]  # top-level names that are not the project's
    files: frozenset[Path]
    probed: frozenset[Path]  # every path that was looked at to tell
    mentions_framework: bool
    may_switch_mode: bool


class Modules:
    def __init__(self, sources: Sources, roots: tuple[Path, ...]) -> None:
        self._sources = sources
        self._roots = roots
        self._scans: dict[Path, Scan] = {}
        self._search_paths: dict[Path, tuple[list[Path], frozenset[Path]]] = {}
        self._subprojects: dict[Path, tuple[dict[str, list[Path]], frozenset[Path]]] = {}
        self._children: dict[tuple[Path, str], tuple[Location | None, tuple[Path, ...]]] = {}

    def closure(self, path: Path) -> dict[Path, Scan]:
        """The file and all that it imports, directly or not."""
        found = {path: self.scan(path)}
        pending = [path]
        while pending:
            for file in found[pending.pop()].files:
                if file not in found:
                    found[file] = self.scan(file)
                    pending.append(file)
        return found

    def scan(self, path: Path) -> Scan:
        if path not in self._scans:
            try:
                code = "\n".join(cell.code for cell in self._sources.document(path).cells)
            except Unreadable:
                code = ""
            self._scans[path] = self._scan_code(path, code.replace("\\\n", " "))
        return self._scans[path]

    def _scan_code(self, path: Path, code: str) -> Scan:
        modules: dict[str, Location] = {}
        libraries, probed = set(), {path}
        added = self._added_to_path(path.parent, code, probed) if "sys.path" in code else []
        for dotted in imported_names(code):
            found = self._resolve(path.parent, dotted, added, probed)
            modules.update(found)
            if not found:
                libraries.add(dotted.partition(".")[0])
        files = frozenset(location.file for location in modules.values() if location.file)
        return Scan(
            modules,
            frozenset(libraries),
            files,
            frozenset(probed),
            mentions_framework(code),
            may_switch_mode(code),
        )

    def _resolve(
        self, folder: Path, dotted: str, added: list[Path], probed: set[Path]
    ) -> dict[str, Location]:
        """Each leading part of the name that is a module of the project."""
        parts = [part for part in dotted.split(".") if part]
        dots = len(dotted) - len(dotted.lstrip("."))
        if dots:
            package = [folder, *folder.parents][min(dots - 1, len(folder.parents))]
            start = package / "__init__.py"
            probed.add(start)
            found = {"." * dots: Location(start if self._sources.is_file(start) else None, package)}
            return found | self._descend(package, "." * dots, parts, probed)
        if not parts or parts[0] in NEVER_LOCAL:
            return {}
        roots, markers = self._search_path(folder)
        probed |= markers
        if parts[0] in sys.stdlib_module_names:  # only a script's own folder can hide one
            roots = [folder] if roots[len(self._roots)] == folder else []
        best: dict[str, Location] = {}
        for root in [*added, *roots]:
            found = self._descend(root, "", parts, probed)
            if any(location.file for location in found.values()):
                return found
            best = best or found
        if parts[0] not in sys.stdlib_module_names and (
            found := self._in_subproject(folder, parts, probed)
        ):
            return found
        # A bare folder that holds none of what is asked for is no package: `data/`, `models/`.
        return best if len(parts) == 1 else {}

    def _in_subproject(
        self, folder: Path, parts: list[str], probed: set[Path]
    ) -> dict[str, Location]:
        """A module of a package that the repository installs from elsewhere, if only one has it."""
        roots, surveyed = self._subproject_roots(folder)
        probed |= surveyed
        candidates = [
            found
            for root in roots.get(parts[0], ())
            for found in [self._descend(root, "", parts, probed)]
            if any(location.file for location in found.values())
        ]
        return candidates[0] if len(candidates) == 1 else {}

    def _subproject_roots(self, folder: Path) -> tuple[dict[str, list[Path]], frozenset[Path]]:
        """For each package of the sub-projects around a folder, the nearest that hold it."""
        if folder not in self._subprojects:
            roots: dict[str, list[Path]] = {}
            probed: set[Path] = set()
            for ancestor in self._repository_around(folder, probed):
                probed.add(ancestor / SURVEY)
                roots = self._sources.survey(ancestor).roots | roots
            self._subprojects[folder] = roots, frozenset(probed)
        return self._subprojects[folder]

    def _repository_around(self, folder: Path, probed: set[Path]) -> list[Path]:
        """The folder and those above it that belong to one repository, packages left out."""
        plain: list[Path] = []
        for ancestor in (folder, *folder.parents):
            if ancestor in _shared_folders() or ancestor == ancestor.parent:
                break
            start, marks = ancestor / "__init__.py", [ancestor / n for n in _REPOSITORY_MARKERS]
            probed.update([start, *marks])
            if any(map(self._exists, marks)):
                return [*plain, ancestor]
            if not self._sources.is_file(start):
                plain.append(ancestor)
        # Nothing says where an unpacked archive ends, so stop short of its neighbours.
        for level, ancestor in enumerate(plain[:_MAX_LEVELS_UP]):
            probed.add(ancestor / SURVEY)
            if self._sources.survey(ancestor).is_crowded:
                return plain[:level]
        return plain[:_MAX_LEVELS_UP]

    def _added_to_path(self, folder: Path, code: str, probed: set[Path]) -> list[Path]:
        """The folders of `sys.path.append("../lib")`, however the path is put together.

        What it starts from (the file, a parent, the working directory) is not worked out:
        it is taken to be the nearest folder in which the written part exists.
        """
        added = []
        for parts in path_edits(code):
            for start in (folder, *folder.parents[:_MAX_LEVELS_UP]):
                candidate = Path(os.path.normpath(start.joinpath(*parts)))
                probed.add(candidate)
                if self._sources.is_dir(candidate):
                    added.append(candidate)
                    break
        return added

    def _exists(self, path: Path) -> bool:
        return self._sources.is_file(path) or self._sources.is_dir(path)

    def _descend(
        self, root: Path, prefix: str, parts: list[str], probed: set[Path]
    ) -> dict[str, Location]:
        found = {}
        folder: Path | None = root
        for depth, part in enumerate(parts):
            if folder is None:
                break
            location, looked_at = self._child(folder, part)
            probed.update(looked_at)
            if location is None:
                break
            found[prefix + ".".join(parts[: depth + 1])] = location
            folder = location.folder
        return found

    def _child(self, folder: Path, name: str) -> tuple[Location | None, tuple[Path, ...]]:
        if (folder, name) not in self._children:
            package, file = folder / name, folder / f"{name}.py"
            location = Location(file, None) if self._sources.is_file(file) else None
            looked_at: tuple[Path, ...] = (package, file)
            if self._sources.is_dir(package):
                start = package / "__init__.py"
                looked_at += (start,)
                if self._sources.is_file(start):
                    location = Location(start, package)
                location = location or Location(None, package)
            self._children[folder, name] = location, looked_at
        return self._children[folder, name]

    def _search_path(self, folder: Path) -> tuple[list[Path], frozenset[Path]]:
        """Where `import x` may look, from a file in this folder, and the markers that say so."""
        if folder not in self._search_paths:
            plain: list[Path] = []
            packages: list[Path] = []
            markers = set()
            for candidate in (folder, *folder.parents):
                start = candidate / "__init__.py"
                marks = [candidate / name for name in _ROOT_MARKERS]
                markers.update([start, *marks])
                (packages if self._sources.is_file(start) else plain).append(candidate)
                if (plain and any(map(self._exists, marks))) or len(plain) > _MAX_LEVELS_UP:
                    break
            # A script inside a package still imports its siblings by their bare names.
            roots = [*self._roots, *plain[:1], *packages, *plain[1:]]
            roots += [root / "src" for root in plain[-1:] + plain[:-1]]
            self._search_paths[folder] = roots, frozenset(markers)
        return self._search_paths[folder]


@cache
def _shared_folders() -> frozenset[Path]:
    """Folders that hold unrelated projects, whatever they look like."""
    return frozenset({Path(os.path.expanduser("~")), Path(tempfile.gettempdir())})
