"""Looks things up by qualified name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Generic, TypeVar

T = TypeVar("T")
_BRACES = re.compile(r"\{([^{}]*)\}")


class DuplicateName(Exception):
    """Two libraries, or two lines of one, say what the same name does."""


class NameTable(Generic[T]):
    """Names are written as in a shell: `tf.{cond,case}`, `keras.layers.[A-Z]*`.

    An exact name beats a pattern, and a longer pattern a shorter one, so order never matters.
    """

    def __init__(self) -> None:
        self._rows: dict[str, T] = {}
        self._patterns: dict[str, list[str]] = {}  # by first part, longest first
        self._found: dict[str, T | None] = {}

    def add(self, names: str, row: T) -> None:
        for name in expand(names):
            if name in self._rows:
                raise DuplicateName(f"`{name}` is registered twice")
            self._rows[name] = row
            if _is_pattern(name):
                root = name.partition(".")[0]
                patterns = self._patterns.setdefault("*" if _is_pattern(root) else root, [])
                patterns.append(name)
                patterns.sort(key=lambda pattern: (-len(pattern), pattern))
        self._found.clear()

    def get(self, name: str) -> T | None:
        if name not in self._found:
            self._found[name] = self._rows.get(name) or self._matching(name)
        return self._found[name]

    def is_exact(self, name: str) -> bool:
        return name in self._rows

    def names(self) -> list[str]:
        return [name for name in self._rows if not _is_pattern(name)]

    def _matching(self, name: str) -> T | None:
        for root in (name.partition(".")[0], "*"):
            for pattern in self._patterns.get(root, ()):
                # Most patterns fail on their literal ends, and are never compiled.
                ends = re.split(r"[*\[\]]", pattern)
                if name.startswith(ends[0]) and name.endswith(ends[-1]):  # noqa: SIM102
                    if fnmatchcase(name, pattern):
                        return self._rows[pattern]
        return None


def _is_pattern(name: str) -> bool:
    return "*" in name or "[" in name


def expand(names: str) -> Iterator[str]:
    """Each of the names, which are set apart by white space."""
    for name in names.split():
        if (braces := _BRACES.search(name)) is None:
            yield name
            continue
        before, after = name[: braces.start()], name[braces.end() :]
        yield from dict.fromkeys(
            expanded for part in braces[1].split(",") for expanded in expand(before + part + after)
        )
