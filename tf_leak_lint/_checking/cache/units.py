"""Gets a file's tree from memory, else from the cache, else from the parser."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.sources import Sources, digest
from tf_leak_lint._source.document import Document, Unreadable
from tf_leak_lint._source.reads import OUTLINE, ReadLog

if TYPE_CHECKING:
    from tf_leak_lint._source.unit import Unit

_KIND = "tree"


class Units:
    def __init__(self, sources: Sources, cache: CacheFolder | None) -> None:
        self.sources = sources
        self.log = ReadLog()
        self._cache = cache
        self._units: dict[Path, Unit] = {}
        self._unstored: dict[Path, str] = {}  # each with its key

    def get(self, path: Path) -> Unit | None:
        """The file's tree, or None if it cannot be read. Call it on a deep stack."""
        self.log.add((str(path), OUTLINE))
        try:
            document = self.sources.document(path)
        except Unreadable:
            return None
        unit = self._units.get(path)
        if unit is None or unit.document != document:
            unit = self._units[path] = self._load(document)
        return unit

    def imported(self, path: Path) -> Unit | None:
        if (unit := self.get(path)) is not None:
            self.store(unit)
        return unit

    def store(self, unit: Unit) -> None:
        """Caches a file's tree, for when an edit to another file has this one evaluated again."""
        key = self._unstored.pop(unit.path, None)
        if key is not None and self._cache is not None:
            from tf_leak_lint._source import ir_codec

            with contextlib.suppress(RecursionError):
                lines = ir_codec.encode(unit.module)
                self._cache.write(unit.path, _KIND, "\n".join(lines).encode(), key)

    def _load(self, document: Document) -> Unit:
        from tf_leak_lint._source.unit import Unit  # a run that the cache answers needs no tree

        if self._cache is None:
            return Unit(document, self.log)
        self._unstored.pop(document.path, None)
        key = digest("\0".join(cell.code for cell in document.cells))
        if data := self._cache.read(document.path, _KIND, key):
            with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
                return Unit(document, self.log, data.decode().split("\n"))
        unit = Unit(document, self.log)
        if not unit.errors:
            self._unstored[unit.path] = key
        return unit
