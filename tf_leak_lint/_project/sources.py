"""One run's view of the project: the disk, overlaid with unsaved buffers."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from tf_leak_lint._project.discovery import is_skipped
from tf_leak_lint._project.subprojects import Survey, Surveyor
from tf_leak_lint._source.document import (
    MAX_BYTES,
    Document,
    Unreadable,
    is_notebook,
    read_document,
)

_FILE, _DIRECTORY, _SPECIAL, _MISSING = "file", "directory", "special", "missing"
_UNREADABLE = "unreadable"
CHANGED_MEANWHILE = "changed"


class Sources:
    """Remembers every answer, so that one run sees one state of each path."""

    def __init__(self, buffers: Mapping[Path, bytes | str] | None = None) -> None:
        self._buffers = dict(buffers or {})
        self._kinds = {folder: _DIRECTORY for path in self._buffers for folder in path.parents}
        self._kinds.update(dict.fromkeys(self._buffers, _FILE))
        self._unsaved = list(self._kinds)
        self._documents: dict[Path, Document | Unreadable] = {}
        self._digests: dict[Path, str] = {}
        self._listings: dict[Path, set[str]] = {}
        self._surveyor = Surveyor(self._buffers)
        self.is_skipped = cache(is_skipped)

    def is_file(self, path: Path) -> bool:
        return self._kind(path) == _FILE

    def is_dir(self, path: Path) -> bool:
        return self._kind(path) == _DIRECTORY

    def names_in(self, folder: Path) -> set[str]:
        names = self._listings.get(folder)
        if names is None:
            names = {path.name for path in self._unsaved if path.parent == folder}
            with contextlib.suppress(OSError, ValueError):
                names.update(os.listdir(folder))
            self._listings[folder] = names
        return names

    def document(self, path: Path) -> Document:
        """The decoded file. Raises `Unreadable`."""
        known = self._documents.get(path)
        if known is None:
            try:
                known = read_document(path, self.content(path))
            except Unreadable as error:
                known = error
            self._documents[path] = known
        if isinstance(known, Unreadable):
            raise Unreadable(known.reason, known.line)
        return known

    def content(self, path: Path) -> bytes | str:
        """The buffer, or the bytes on disk now. Raises `Unreadable`."""
        try:
            data = self._buffers[path] if path in self._buffers else _read(path)
        except Unreadable:
            self._record(path, _UNREADABLE)
            raise
        self._record(path, digest(data))
        return data

    def survey(self, folder: Path) -> Survey:
        """The packages of the sub-projects in a folder."""
        return self._surveyor.survey(folder)

    def state(self, path: Path) -> str:
        """A token that is equal in two runs only if they saw the same thing at `path`."""
        kind = self._kind(path)
        if kind != _FILE:
            return kind
        if path not in self._digests:
            try:
                self.content(path)
            except Unreadable:
                return _UNREADABLE
        return self._digests[path]

    def _record(self, path: Path, state: str) -> None:
        if self._digests.setdefault(path, state) != state:
            self._digests[path] = CHANGED_MEANWHILE

    def _kind(self, path: Path) -> str:
        kind = self._kinds.get(path)
        if kind is None:
            try:
                mode = os.stat(path).st_mode
            except (OSError, ValueError):
                kind = _MISSING
            else:
                kind = _FILE if stat.S_ISREG(mode) else _SPECIAL
                kind = _DIRECTORY if stat.S_ISDIR(mode) else kind
            self._kinds[path] = kind
        return kind


def digest(data: bytes | str) -> str:
    raw = data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
    return hashlib.sha256(raw).hexdigest()[:32]


def _read(path: Path) -> bytes:
    try:
        # Opening a named pipe would wait for a writer.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise Unreadable("it is not a regular file")
        with open(path, "rb") as file:
            if is_notebook(path) or os.fstat(file.fileno()).st_size <= MAX_BYTES:
                return file.read()
            return file.read(MAX_BYTES + 1)  # enough to be refused
    except OSError as error:
        raise Unreadable(f"the file cannot be opened: {error.strerror}") from None
