"""Where a project's module lives."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Location(NamedTuple):
    """A file, a package, or a folder with no `__init__.py`."""

    file: Path | None
    folder: Path | None


class Offers(NamedTuple):
    """The files that may supply a name to one that star-imports."""

    direct: tuple[Path, ...]  # of those that it star-imports itself
    # If its star imports lead back to it: all that they reach and that may bind the name,
    # and the libraries that those star-import.
    through_cycle: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()
