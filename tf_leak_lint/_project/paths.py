"""Paths as we hold them (absolute) and as the user reads them (relative)."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

_TEST_FOLDERS = frozenset({"tests", "test", "testing"})


def absolute(path: str | os.PathLike[str]) -> Path:
    """Makes a path absolute. Symbolic links stay, so findings name the path that was given."""
    given = os.path.abspath(path)
    if os.name == "nt":  # a baseline must not care whether `c:\src` or `C:\Src` was typed
        with contextlib.suppress(OSError, ValueError):
            stored = os.path.realpath(given)
            given = stored if stored.lower() == given.lower() else given
    return Path(given)


def relative(path: Path, start: Path | None = None) -> str:
    """The path from `start` or the working directory, with forward slashes."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # on another Windows drive
        return path.as_posix()


def repository_root(folder: Path) -> Path | None:
    return _nearest_with(folder, ".git")


def project_root(folder: Path) -> Path:
    """The repository around `folder`, or else its Python project, or else the working directory."""
    root = repository_root(folder) or _nearest_with(folder, "pyproject.toml")
    if root is not None:
        return root
    working = Path.cwd()
    return working if folder.is_relative_to(working) else folder


def is_in_test_folder(file: Path) -> bool:
    """Whether a folder such as `tests` holds the file. Only folders inside the project count."""
    if _TEST_FOLDERS.isdisjoint(file.parts[-4:-1]):
        return False
    return not _TEST_FOLDERS.isdisjoint(file.relative_to(project_root(file.parent)).parts[-4:-1])


def _nearest_with(folder: Path, name: str) -> Path | None:
    around = (folder, *folder.parents)
    return next((parent for parent in around if os.path.exists(parent / name)), None)
