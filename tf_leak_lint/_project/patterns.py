"""Path patterns in the syntax of `.gitignore`, relative to one folder."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    excludes: bool
    only_folders: bool


class Patterns:
    def __init__(self, folder: Path, patterns: Iterable[_Pattern | None]) -> None:
        self._prefix = os.path.join(folder, "")
        self._last_first = list(filter(None, patterns))[::-1]

    @classmethod
    def from_user(cls, folder: Path, patterns: Iterable[str]) -> Patterns:
        """Compiles the patterns of a setting or a flag. Raises `ValueError` for a malformed one.

        It also takes `./name`, absolute paths and Windows's backslashes.
        """
        prefix = os.path.join(folder, "").replace(os.sep, "/")
        anchor = re.compile(rf"^(\./|{re.escape(prefix)})", _case_flag())
        lines = [anchor.sub("/", line.replace(os.sep, "/")) for line in patterns]
        return cls(folder, map(_pattern, lines))

    @classmethod
    def from_ignore_file(cls, folder: Path, data: bytes) -> Patterns:
        """Compiles a `.gitignore`. Like git, it passes over lines that are malformed."""
        patterns = []
        for line in data.decode("utf-8-sig", "surrogateescape").splitlines():
            with contextlib.suppress(ValueError):
                patterns.append(_pattern(line))
        return cls(folder, patterns)

    def covers(self, path: Path, *, is_folder: bool = False) -> bool:
        """Whether the path matches, or else the nearest folder around it that a pattern names."""
        inside = self._inside(path)
        while inside:
            if (answer := self._match(inside, is_folder)) is not None:
                return answer
            inside, is_folder = inside.rpartition("/")[0], True
        return False

    def match(self, path: Path, *, is_folder: bool) -> bool | None:
        """True for a match, False for a match of a `!` pattern, None when no pattern applies."""
        return self._match(self._inside(path), is_folder)

    def _inside(self, path: Path) -> str:
        text = str(path)
        is_below = os.path.normcase(text).startswith(os.path.normcase(self._prefix))
        # Outside the folder, patterns without a slash still apply to the name.
        return (text[len(self._prefix) :] if is_below else path.name).replace(os.sep, "/")

    def _match(self, inside: str, is_folder: bool) -> bool | None:
        for regex, excludes, only_folders in self._last_first:
            found = regex.search(inside) if is_folder or not only_folders else None
            # pathspec's one group is set when only a folder around the path matches.
            if found and found.lastindex is None:
                return excludes
        return None


def _pattern(line: str) -> _Pattern | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    glob = line if line.endswith("\\ ") else line.rstrip(" ")
    if glob in ("", "/") or glob.startswith("#"):
        return None
    with contextlib.suppress(ValueError, re.error):
        regex, excludes = GitIgnoreSpecPattern.pattern_to_regex(glob.removesuffix("/"))
        if regex is not None:
            return _Pattern(re.compile(regex, _case_flag()), bool(excludes), glob.endswith("/"))
    raise ValueError(f"`{line}` can match nothing")


def _case_flag() -> int:
    return re.IGNORECASE if os.name == "nt" else 0
