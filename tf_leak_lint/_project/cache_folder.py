"""The cache on disk: small records, each about one source file.

A record is a signature and then data. The key to sign with is kept outside every project, so a
record that came with a checkout is never used. A record is replaced in one step, so any number of
processes may share the folder, and none has anything left to save when it ends.
"""

from __future__ import annotations

import contextlib
import hmac
import os
import stat
import sys
from functools import cache
from pathlib import Path

import platformdirs

from tf_leak_lint._project.sources import digest
from tf_leak_lint._project.writing import write_atomically
from tf_leak_lint._source.libcst_release import libcst_release

FOLDER_NAME = ".tf_leak_lint_cache"
_TAGS = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n",
}
_NAME_LENGTH = 16
_SECRET_BYTES = 32
_NO_PART_IN_FINDINGS = ("__pycache__", "_fixtures", "_hosts", "_output", "_runtime")


class CacheFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.is_read_only = False
        self._ready: set[str] = set()
        self.error: str | None = None  # why a record could not be written
        self._secret: bytes | None = None
        try:
            self._secret = _users_secret()
        except OSError as error:
            self.error = f"its key cannot be kept in {_secret_file()}: {error.strerror}"

    def read(self, source: Path, kind: str, key: str = "") -> bytes | None:
        """The record that this user and this build stored under `key`, or None if there is none."""
        if self._secret is None:
            return None
        name = self._name(source, kind)
        try:
            if not stat.S_ISREG(os.stat(name).st_mode):
                return None
            with open(name, "rb", buffering=0) as file:
                signature, _, data = file.read().partition(b"\n")
        except OSError:
            return None
        return data if signature == _sign(self._secret, source, kind + key, data) else None

    def write(self, source: Path, kind: str, data: bytes, key: str = "") -> None:
        if self.is_read_only or self._secret is None:
            return
        name = self._name(source, kind)
        try:
            if (shelf := os.path.dirname(name)) not in self._ready:
                self._prepare(Path(shelf), source.parent)
                self._ready.add(shelf)
            signature = _sign(self._secret, source, kind + key, data)
            write_atomically(Path(name), signature + b"\n" + data)
        except OSError as error:
            self.error = error.strerror or str(error)

    def _name(self, source: Path, kind: str) -> str:
        folder, name = os.path.split(source)
        return f"{self._folder}{os.sep}{_short(folder)}{os.sep}{_short(name)}.{kind}"

    def _prepare(self, shelf: Path, sources: Path) -> None:
        """Creates the directory for one folder's records, and deletes those of deleted files."""
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True, exist_ok=True)
            for name, content in _TAGS.items():
                write_atomically(self._folder / name, content)
        if shelf.is_symlink():  # a cloned repository must not choose where we write
            shelf.unlink()
        shelf.mkdir(exist_ok=True)
        if records := os.listdir(shelf):
            with contextlib.suppress(OSError):
                present = {"", *map(_short, os.listdir(sources))}  # "" is another's draft
                for record in records:
                    if record.partition(".")[0] not in present:
                        os.unlink(shelf / record)


def _short(name: str) -> str:
    return digest(name)[:_NAME_LENGTH]


def _sign(secret: bytes, source: Path, key: str, data: bytes) -> bytes:
    signed = b"\0".join((_tool_digest().encode(), os.fsencode(source), key.encode(), data))
    return hmac.digest(secret, signed, "sha256").hex().encode()


def _secret_file() -> Path:
    # Not the user's cache folder, which CI jobs often move into the checkout.
    return platformdirs.user_state_path("tf-leak-lint", appauthor=False) / "cache-key"


def _users_secret() -> bytes:
    """Reads the signing key, and makes it on first use.

    If two runs make one at once, the records of one of them are merely never used.
    """
    file = _secret_file()
    with contextlib.suppress(FileNotFoundError):
        if len(secret := file.read_bytes()) == _SECRET_BYTES:
            return secret
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(file, os.urandom(_SECRET_BYTES))
    return file.read_bytes()


@cache
def _tool_digest() -> str:
    """A digest of our code and data. The version would not do: installs from git share one."""
    contents = [sys.version.encode(), libcst_release().encode()]
    for folder, below, names in os.walk(Path(__file__).parents[1]):
        below[:] = sorted(name for name in below if name not in _NO_PART_IN_FINDINGS)
        for name in sorted(names):
            with contextlib.suppress(OSError), open(f"{folder}/{name}", "rb", buffering=0) as file:
                contents.append(file.read())
    return digest(b"\0".join(contents))
