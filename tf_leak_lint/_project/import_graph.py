"""What a file reaches through its imports, directly or not.

In a package that re-exports its modules every file reaches every other. So a set of files is held
as the bits of a number, and the files of an import cycle share theirs.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.reachability import Numbering, Reachability, numbers_in
from tf_leak_lint._project.star_imports import StarImports
from tf_leak_lint._source.comments import names_and_operators
from tf_leak_lint._source.location import Location, Offers


class ImportGraph:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._numbering = Numbering()
        self._imports = Reachability(self._visit)
        self._stars = StarImports(modules)
        self._mentioning = 0
        self._importing: dict[str, int] = defaultdict(int)  # by library
        self._naming: dict[Path, int] = defaultdict(int)  # by folder that has no `__init__.py`
        self._searches: dict[tuple[str, ...], tuple[int, int]] = {}  # the files read, and the hits

    def closure(self, path: Path) -> list[Path]:
        """The file and all that it imports."""
        return [self._numbering.paths[number] for number in numbers_in(self._closure(path))]

    def reaches_any(self, path: Path, files: Iterable[Path]) -> bool:
        closure = self._closure(path)
        return any(closure >> self._numbering.number(file) & 1 for file in files)

    def reaches_framework(self, path: Path) -> bool:
        return self.mentions_framework(path) or bool(self._closure(path) & self._mentioning)

    def mentions_framework(self, path: Path) -> bool:
        """The file itself does."""
        return self._modules.mentions(path).framework

    def may_switch_mode(self, path: Path) -> bool:
        """By its own code."""
        return self._modules.mentions(path).mode_switch

    def imports_any(self, path: Path, *libraries: str) -> bool:
        closure = self._closure(path)
        return any(closure & self._importing.get(library, 0) for library in libraries)

    def mentions_any(self, path: Path, *words: str) -> bool:
        """Whether its code, or that of its imports, uses one of these names of a library."""
        closure = self._closure(path)
        searched, hits = self._searches.get(words, (0, 0))
        for number in numbers_in(closure & ~searched):
            code = self._modules.code(self._numbering.paths[number])
            hits |= _uses_any(code, words) << number
        self._searches[words] = searched | closure, hits
        return bool(closure & hits)

    def locate(self, importer: Path, dotted: str) -> Location | None:
        return self._modules.scan(importer).modules.get(dotted)

    def locate_in(self, importer: Path, folder: Path | str, name: str) -> Location | None:
        """A submodule, if the importer or one of its imports names it."""
        location = self._modules.child(Path(folder), name)
        if location is None:
            return None
        if location.file is not None:
            return location if self.reaches_any(importer, [location.file]) else None
        is_named = self._closure(importer) & self._naming.get(Path(folder, name), 0)
        return location if is_named else None

    def stars_offering(self, importer: Path, name: str) -> Offers:
        return self._stars.offering(importer, name)

    def _closure(self, path: Path) -> int:
        return self._imports.closure(self._numbering.number(path))

    def _visit(self, number: int) -> list[int]:
        path, bit = self._numbering.paths[number], 1 << number
        mentions, scan = self._modules.mentions(path), self._modules.scan(path)
        self._mentioning |= bit if mentions.framework else 0
        for library in scan.libraries:
            self._importing[library] |= bit
        for location in scan.modules.values():
            if location.file is None and location.folder is not None:
                self._naming[location.folder] |= bit
        return [self._numbering.number(file) for file in scan.files]


def _uses_any(code: str, words: tuple[str, ...]) -> bool:
    pattern = re.compile(rf"\b(?:{'|'.join(words)})\b")
    return any(word in code for word in words) and bool(pattern.search(names_and_operators(code)))
