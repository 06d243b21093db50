"""What git knows of a work tree, read from its files. Git itself runs what a repository asks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

_STAT_BYTES = 40  # of an index entry, before its object's name
_EXTENDED = 0x4000


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        # In a linked work tree or a submodule, `.git` is a file that names the real folder.
        self._own = _named_in(root / ".git", root) or root / ".git"
        self._common = _named_in(self._own / "commondir", self._own) or self._own
        home = Path(os.environ.get("HOME") or os.path.expanduser("~"))
        self._users = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "git"
        files = [self._users / "config", home / ".gitconfig", self._common / "config"]
        self._config = "\n".join(os.fsdecode(read_if_regular(file)) for file in files)

    @property
    def ignores_case(self) -> bool:
        return self._setting("ignorecase").lower() in ("true", "yes", "on", "1")

    @property
    def exclude_files(self) -> list[Path]:
        """Those that hold for the whole tree, the stronger first."""
        named = os.path.expanduser(self._setting("excludesfile"))
        users = self.root / named if named else self._users / "ignore"
        return [self._common / "info" / "exclude", users]

    def tracks(self, path: Path) -> bool:
        """For a folder: whether it holds a tracked file."""
        return os.fsencode(path.relative_to(self.root).as_posix()) in self._tracked

    @cached_property
    def _tracked(self) -> set[bytes]:
        name_bytes = 32 if self._setting("objectformat") == "sha256" else 20
        tracked = set()
        for index in (self._own / "index", *self._own.glob("sharedindex.*")):
            for path in _indexed(read_if_regular(index), name_bytes):
                while path and path not in tracked:
                    tracked.add(path)
                    path = path.rpartition(b"/")[0]
        return tracked

    def _setting(self, name: str) -> str:
        values = re.findall(rf'(?im)^[ \t]*{name}[ \t]*=[ \t]*"?([^"#;\n]*)', self._config)
        return values[-1].strip().replace("\\\\", "\\") if values else ""


def read_if_regular(file: Path) -> bytes:
    """Like git, passes over a file that cannot be read."""
    try:
        return file.read_bytes() if file.is_file() else b""
    except (OSError, ValueError):
        return b""


def _named_in(file: Path, start: Path) -> Path | None:
    name = os.fsdecode(read_if_regular(file)).removeprefix("gitdir:").strip()
    return start / name if name and "\0" not in name else None


def _indexed(index: bytes, name_bytes: int) -> Iterator[bytes]:
    """The paths in an index of version 2, 3 or 4. See `git help format-index`."""
    version, count = (int.from_bytes(index[at : at + 4], "big") for at in (4, 8))
    start, path = 12, b""
    for _ in range(count if index.startswith(b"DIRC") else 0):
        at = start + _STAT_BYTES + name_bytes
        at += 4 if int.from_bytes(index[at : at + 2], "big") & _EXTENDED else 2
        dropped = len(path)  # version 4 keeps the start of the path before
        if version == 4:
            dropped, at = _offset_number(index, at)
        end = index.find(b"\0", at)
        if end < 0:
            return
        path = path[: len(path) - dropped] + index[at:end]
        yield path
        start = end + 1 if version == 4 else start + (end - start) // 8 * 8 + 8


def _offset_number(data: bytes, at: int) -> tuple[int, int]:
    """Git's variable-length integer, and where it ends."""
    number = -1
    for end, byte in enumerate(data[at : at + 4], at + 1):
        number = (number + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return number, end
    return 0, len(data)
