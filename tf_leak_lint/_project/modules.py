"""Finds the project's files behind each import, from the text alone: nothing is parsed here."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.sources import Sources
from tf_leak_lint._project.words import NEVER_LOCAL, may_switch_mode, mentions_framework
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.location import Location

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t\f]*(?:lazy[ \t]+)?(?:from[ \t]*([\w. \t]+?)[ \t]*)?\bimport\b"
    r"[ \t]*(\((?:[^)#]|#[^\n]*)*\)|[^\n;#]*)",
    re.MULTILINE,
)
_PATH_EDIT = re.compile(r"sys\.path\.(?:append|insert)\((.*)")
_ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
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
        added = _added_to_path(path, code) if "sys.path" in code else []
        for dotted in _imported_names(code):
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
        # A bare folder that holds none of what is asked for is no package: `data/`, `models/`.
        return best if len(parts) == 1 else {}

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
                is_root = any(self._sources.is_file(m) or self._sources.is_dir(m) for m in marks)
                if (is_root and plain) or len(plain) > _MAX_LEVELS_UP:
                    break
            # A script inside a package still imports its siblings by their bare names.
            roots = [*self._roots, *plain[:1], *packages, *plain[1:]]
            roots += [root / "src" for root in plain[-1:] + plain[:-1]]
            self._search_paths[folder] = roots, frozenset(markers)
        return self._search_paths[folder]


def _imported_names(code: str) -> list[str]:
    names: dict[str, None] = {}
    for line in re.finditer(r"import\b", code):  # far quicker than trying `_IMPORT` everywhere
        start = code.rfind("\n", 0, line.start()) + 1
        start = max(
            start, code.rfind(";", start, line.start()), code.rfind(":", start, line.start())
        )
        if (match := _IMPORT.match(code, start)) is None:
            continue
        source = "".join((match[1] or "").split())
        separator = "." if source.strip(".") else ""
        names[source] = None
        for item in re.sub(r"#.*", "", match[2]).strip("()").split(","):
            name = next(iter(item.split()), "")
            if name.replace(".", "").isidentifier():
                names[source + separator + name] = None
    return [name for name in names if name]


def _added_to_path(path: Path, code: str) -> list[Path]:
    """The folders of `sys.path.append("../lib")`, with or without `os.path.join`."""
    added = []
    for match in _PATH_EDIT.finditer(code):
        parts = re.findall(r"""["']([^"'\0]+)["']""", match[1])
        if parts and not os.path.isabs(parts[0]):
            added.append(Path(os.path.normpath(path.parent.joinpath(*parts))))
    return added
