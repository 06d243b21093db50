"""What a file reaches through its imports, directly or not.

In a package that re-exports its modules every file reaches every other. So a set of files is held
as the bits of a number, and the files of an import cycle share theirs.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.words import ANY_NAME, possible_globals
from tf_leak_lint._source.comments import names_and_operators
from tf_leak_lint._source.location import Location


class ImportGraph:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._paths: list[Path] = []
        self._numbers: dict[Path, int] = {}
        self._closures: dict[int, int] = {}
        self._mentioning = 0
        self._importing: dict[str, int] = defaultdict(int)  # by library
        self._naming: dict[Path, int] = defaultdict(int)  # by folder that has no `__init__.py`
        self._searches: dict[tuple[str, ...], tuple[int, int]] = {}  # the files read, and the hits
        self._offers = cache(self._index_offers)
        self._globals = cache(lambda path: possible_globals(modules.code(path)))

    def closure(self, path: Path) -> list[Path]:
        """The file and all that it imports."""
        return [self._paths[number] for number in _numbers_in(self._closure(path))]

    def reaches_any(self, path: Path, files: Iterable[Path]) -> bool:
        closure = self._closure(path)
        return any(closure >> self._number(file) & 1 for file in files)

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
        for number in _numbers_in(closure & ~searched):
            code = self._modules.code(self._paths[number])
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

    def imports_offering(self, importer: Path, name: str) -> tuple[Path, ...]:
        """The files that it imports directly and that may have a global of this name."""
        by_name = self._offers(importer)
        return (*by_name.get(name, ()), *by_name.get(ANY_NAME, ()))

    def _index_offers(self, importer: Path) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for file in sorted(self._modules.scan(importer).files):
            for name in self._globals(file):
                by_name[name].append(file)
        return by_name

    def _number(self, path: Path) -> int:
        number = self._numbers.setdefault(path, len(self._paths))
        if number == len(self._paths):
            self._paths.append(path)
        return number

    def _closure(self, path: Path) -> int:
        number = self._number(path)
        if number not in self._closures:
            self._close(number)
        return self._closures[number]

    def _close(self, root: int) -> None:
        """The path-based search for strongly connected components, without recursion."""
        unclosed: list[int] = []
        position: dict[int, int] = {}
        cycles: list[list[int]] = []  # where each starts in `unclosed`, and what it reaches so far
        walk: list[tuple[int, Iterator[int]]] = []

        def enter(number: int) -> None:
            position[number] = len(unclosed)
            cycles.append([len(unclosed), 1 << number])
            unclosed.append(number)
            walk.append((number, iter(self._visit(number))))

        enter(root)
        while walk:
            number, imports = walk[-1]
            imported = next(imports, None)
            if imported is None:
                walk.pop()
                if cycles[-1][0] == position[number]:
                    start, reached = cycles.pop()
                    self._closures.update(dict.fromkeys(unclosed[start:], reached))
                    del unclosed[start:]
                    if cycles:
                        cycles[-1][1] |= reached
            elif imported in self._closures:
                cycles[-1][1] |= self._closures[imported]
            elif imported in position:
                while cycles[-1][0] > position[imported]:
                    reached = cycles.pop()[1]
                    cycles[-1][1] |= reached
            else:
                enter(imported)

    def _visit(self, number: int) -> list[int]:
        path, bit = self._paths[number], 1 << number
        mentions, scan = self._modules.mentions(path), self._modules.scan(path)
        self._mentioning |= bit if mentions.framework else 0
        for library in scan.libraries:
            self._importing[library] |= bit
        for location in scan.modules.values():
            if location.file is None and location.folder is not None:
                self._naming[location.folder] |= bit
        return [self._number(file) for file in scan.files]


def _numbers_in(bits: int) -> list[int]:
    return [number for number, digit in enumerate(bin(bits)[:1:-1]) if digit == "1"] if bits else []


def _uses_any(code: str, words: tuple[str, ...]) -> bool:
    pattern = re.compile(rf"\b(?:{'|'.join(words)})\b")
    return any(word in code for word in words) and bool(pattern.search(names_and_operators(code)))
