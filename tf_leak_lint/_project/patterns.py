"""Path patterns in the syntax of `.gitignore`, matched as git matches them.

`pathspec` lets a pattern that matches a folder decide for all that is below it, so there `!*/`
and `data/**` mean something else than they do to git.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_PIECE = re.compile(
    rb"(?P<any_folders>(?<![^/])\*{2,}/)|(?P<anything>(?<![^/])\*{2,}\Z)|(?P<any_name>\*+)"
    rb"|(?P<set>\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:\[:\w+:\]|\\.|[^\]\\])*\])"
    rb"|(?P<any_byte>\?)|(?P<malformed>\[|\\\Z)|\\?(?P<literal>.)",
    re.DOTALL,
)
_WILDCARDS = {
    "any_folders": b"(?:.*/)?",
    "anything": b".*",
    "any_name": b"[^/]*",
    "any_byte": b"[^/]",
}
_MEMBER = re.compile(rb"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    b"alnum": b"0-9A-Za-z",
    b"alpha": b"A-Za-z",
    b"blank": b" \t",
    b"cntrl": b"\x00-\x1f\x7f",
    b"digit": b"0-9",
    b"graph": b"!-~",
    b"lower": b"a-z",
    b"print": b" -~",
    b"punct": rb"!-/:-@\[-`{-~",
    b"space": b" \t\n\r",
    b"upper": b"A-Z",
    b"xdigit": b"0-9A-Fa-f",
}


class _Pattern(NamedTuple):
    regex: bytes
    excludes: bool
    only_folders: bool
    is_anchored: bool


class Patterns:
    """Patterns relative to one folder."""

    def __init__(self, folder: Path, patterns: list[_Pattern], ignore_case: bool = False) -> None:
        self._prefix = os.path.join(folder, "")
        flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        self._last_first = [(re.compile(each.regex, flags), each) for each in reversed(patterns)]

    @classmethod
    def from_user(cls, folder: Path, patterns: Iterable[str]) -> Patterns:
        """Also takes `./name`, absolute paths and Windows's backslashes. Raises `ValueError`."""
        prefix = os.path.join(folder, "").replace(os.sep, "/")
        on_windows = os.name == "nt"
        anchor = re.compile(rf"^(\./|{re.escape(prefix)})", re.IGNORECASE if on_windows else 0)
        lines = [os.fsencode(anchor.sub("/", line.replace(os.sep, "/"))) for line in patterns]
        return cls(folder, list(filter(None, map(_pattern, lines))), ignore_case=on_windows)

    @classmethod
    def from_ignore_file(cls, folder: Path, data: bytes, *, ignore_case: bool) -> Patterns:
        """Like git, passes over lines that are malformed."""
        patterns = []
        for line in re.split(rb"\r?\n", data.removeprefix(b"\xef\xbb\xbf")):
            with contextlib.suppress(ValueError):
                patterns.append(_pattern(line))
        return cls(folder, list(filter(None, patterns)), ignore_case)

    def verdict(self, path: Path, *, is_folder: bool = False) -> bool | None:
        """That on the path itself, or else on the nearest folder around it that has one."""
        inside = self._inside(path)
        while inside:
            if (verdict := self._match(inside, is_folder)) is not None:
                return verdict
            inside, is_folder = inside.rpartition(b"/")[0], True
        return None

    def own_verdict(self, path: Path, *, is_folder: bool) -> bool | None:
        """True for a match, False for a match of a `!` pattern, None when no pattern applies."""
        return self._match(self._inside(path), is_folder)

    def _inside(self, path: Path) -> bytes:
        text = str(path)
        is_below = os.path.normcase(text).startswith(os.path.normcase(self._prefix))
        # Outside the folder, patterns without a slash still apply to the name.
        return os.fsencode(
            (text[len(self._prefix) :] if is_below else path.name).replace(os.sep, "/")
        )

    def _match(self, inside: bytes, is_folder: bool) -> bool | None:
        name = inside.rpartition(b"/")[2]
        for regex, pattern in self._last_first:
            applies = is_folder or not pattern.only_folders
            if applies and regex.fullmatch(inside if pattern.is_anchored else name):
                return pattern.excludes
        return None


def _pattern(line: bytes) -> _Pattern | None:
    text = re.sub(rb"(\\.)| +\Z", rb"\1", line) if line.endswith(b" ") else line
    if not text or text.startswith(b"#"):
        return None
    glob = text.removeprefix(b"!").removesuffix(b"/")
    try:
        regex = b"".join(map(_regex, _PIECE.finditer(glob.removeprefix(b"/"))))
    except KeyError:
        regex = b""
    if not regex and text != b"/":
        raise ValueError(f"`{os.fsdecode(line)}` can match nothing")
    return _Pattern(regex, not text.startswith(b"!"), text.endswith(b"/"), b"/" in glob)


def _regex(piece: re.Match[bytes]) -> bytes:
    """Raises `KeyError` for what is malformed."""
    if piece.lastgroup == "literal":
        return re.escape(piece["literal"])
    if piece.lastgroup != "set":
        return _WILDCARDS[str(piece.lastgroup)]
    is_negated = piece[0][1:2] in b"!^"
    members = [
        _CLASSES[name] if name else re.escape(low) + b"-" + re.escape(max(low, high))
        for name, low, high in _MEMBER.findall(piece[0][1 + is_negated : -1])
    ]
    return b"(?!/)[" + b"^" * is_negated + b"".join(members) + b"]"
