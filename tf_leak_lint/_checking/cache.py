"""Reports of earlier runs, each valid while nothing that it depends on has changed.

There is one file for each source folder: a checksum, then JSON. A run replaces a file whole, so
runs that share the cache may lose each other's entries but never mix them.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.analysis_task import Analysed
from tf_leak_lint._checking.cache_codec import from_data, to_data
from tf_leak_lint._engine.report import Options, Report
from tf_leak_lint._project.sources import CHANGED_MEANWHILE, Sources, digest
from tf_leak_lint._project.writing import write_atomically

FOLDER_NAME = ".tf_leak_lint_cache"
_TAGS = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n",
}


class _Entry(NamedTuple):
    key: str  # of the options and the states of the inputs
    inputs: list[str]
    report: Report


class Cache:
    def __init__(self, folder: Path, sources: Sources) -> None:
        self._folder = folder
        self._sources = sources
        self._tool = _tool_digest()
        self._shelves: dict[Path, dict[str, _Entry]] = {}
        self._changed: set[Path] = set()
        self._states: dict[str, str] = {}

    def get(self, path: Path, options: Options) -> Report | None:
        entry = self._shelf(path.parent).get(path.name)
        if entry is None or entry.key != _key(options, list(map(self._state, entry.inputs))):
            return None
        return entry.report

    def put(self, path: Path, options: Options, analysed: Analysed) -> None:
        states = list(analysed.inputs.values())
        if CHANGED_MEANWHILE not in states:
            # A large package has millions of inputs, and each comes from a worker as a new string.
            inputs = list(map(sys.intern, analysed.inputs))
            entry = _Entry(_key(options, states), inputs, analysed.report)
            self._shelf(path.parent)[path.name] = entry
            self._changed.add(path.parent)

    def save(self) -> None:
        """Raises `OSError`."""
        if not self._changed:
            return
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True, exist_ok=True)
            for name, content in _TAGS.items():
                write_atomically(self._folder / name, content)
        for folder in self._changed:
            write_atomically(self._file(folder), self._encode(folder))

    def _state(self, name: str) -> str:
        if name not in self._states:
            self._states[name] = self._sources.state(Path(name))
        return self._states[name]

    def _file(self, folder: Path) -> Path:
        return self._folder / digest(str(folder))

    def _shelf(self, folder: Path) -> dict[str, _Entry]:
        if folder not in self._shelves:
            try:
                self._shelves[folder] = self._decode(folder)
            except (OSError, ValueError, TypeError, LookupError, RecursionError):
                self._shelves[folder] = {}
        return self._shelves[folder]

    def _encode(self, folder: Path) -> bytes:
        # Neighbours share most of their inputs, so each path is written once.
        paths: dict[str, int] = {}
        rows = [
            (name, key, [paths.setdefault(at, len(paths)) for at in inputs], to_data(report))
            for name, (key, inputs, report) in self._shelves[folder].items()
            if self._sources.is_file(folder / name)
        ]
        body = json.dumps([list(paths), rows], separators=(",", ":")).encode()
        return self._checksum(folder, body) + b"\n" + body

    def _decode(self, folder: Path) -> dict[str, _Entry]:
        file = self._file(folder)
        checksum, _, body = (file.read_bytes() if file.is_file() else b"").partition(b"\n")
        if checksum != self._checksum(folder, body):
            return {}
        paths, rows = json.loads(body)
        return {
            name: _Entry(key, [str(paths[index]) for index in inputs], from_data(report))
            for name, key, inputs, report in rows
        }

    def _checksum(self, folder: Path, body: bytes) -> bytes:
        return digest(self._tool.encode() + os.fsencode(folder) + body).encode()


def _key(options: Options, states: list[str]) -> str:
    return digest(repr(options) + " ".join(states))


def _tool_digest() -> str:
    """Our code and data rather than our version, which installs from git have in common."""
    package = Path(__file__).parents[1]
    files = []
    for folder, below, names in os.walk(package):
        below[:] = sorted(name for name in below if name not in ("__pycache__", "_hosts"))
        files += [Path(folder, name) for name in sorted(names)]
    parser = importlib.util.find_spec("libcst")
    if parser is not None and parser.origin is not None:
        files.append(Path(parser.origin).with_name("_version.py"))
    contents = [file.read_bytes() for file in files if file.is_file()]
    return digest(b"\0".join([sys.version.encode(), *contents]))
