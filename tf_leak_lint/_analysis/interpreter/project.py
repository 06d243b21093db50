"""What the interpreter may learn of the files around the one that it runs."""

from __future__ import annotations

from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from tf_leak_lint._source.location import Location, Offers
from tf_leak_lint._source.reads import ReadLog
from tf_leak_lint._source.unit import Unit


class Declared(Enum):
    """What a setting says that a name is."""

    HOT = auto()
    MODEL = auto()
    WRAPPER = auto()


class Project(Protocol):
    log: ReadLog

    def unit(self, path: Path) -> Unit | None: ...

    def locate(self, importer: Path, dotted: str) -> Location | None: ...

    def locate_in(self, importer: Path, folder: Path, name: str) -> Location | None:
        """A submodule, if the importer or one of its imports names it."""

    def stars_offering(self, importer: Path, name: str) -> Offers: ...

    def imports_any(self, path: Path, roots: frozenset[str]) -> bool: ...

    def mentions_framework(self, path: Path) -> bool: ...

    def mentions_any(self, path: Path, words: frozenset[str]) -> bool:
        """Whether one of the words is in any file that this one imports, directly or not."""

    def may_switch_mode(self, path: Path) -> bool:
        """Whether importing the file may change how a library runs, even if no name is used."""

    def is_in_test_folder(self, path: Path) -> bool: ...

    def declared(self, name: str, path: Path | None = None) -> Declared | None: ...
