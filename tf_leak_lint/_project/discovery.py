"""The Python files and notebooks under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from tf_leak_lint._project.ignores import Ignores, is_ignored
from tf_leak_lint._project.paths import project_root

SUFFIXES = (".py", ".ipynb")
_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".eggs", ".nox", ".tox", ".venv", "venv", ".ipynb_checkpoints"}
    | {"__pycache__", "__pypackages__", "node_modules", "site-packages"}
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


def files_under(
    top: Path,
    is_excluded: Callable[[Path, bool], bool],
    on_error: Callable[[Path, OSError], None],
) -> Iterator[Path]:
    """Walk `top`, folder by folder in order of name. Links to folders are not followed."""
    pending = [(top, Ignores.around(top))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            on_error(folder, error)
            continue
        if folder != top and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        ignores = ignores.inside(folder, is_root=".git" in entries)
        below = []
        for name, entry in sorted(entries.items()):
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in _TOOL_FOLDERS or not (is_folder or _is_source(entry)):
                continue
            path = folder / name
            if ignores.hide(path, is_folder=is_folder) or is_excluded(path, is_folder):
                continue
            if is_folder:
                below.append((path, ignores))
            else:
                yield path
        pending.extend(reversed(below))


def is_skipped(file: Path) -> bool:
    """Whether a walk of the file's project would pass over it, whatever the settings."""
    root = project_root(file.parent)
    for folder in file.parents[: file.parents.index(root)]:
        is_environment = any(os.path.lexists(folder / mark) for mark in _ENVIRONMENT_MARKS)
        if folder.name in _TOOL_FOLDERS or is_environment:
            return True
    return is_ignored(file, root)


def _is_source(entry: os.DirEntry[str]) -> bool:
    # macOS leaves binary `._name.py` files in archives, and Emacs locks with dangling links.
    if not entry.name.lower().endswith(SUFFIXES) or entry.name.startswith("._"):
        return False
    return not entry.is_symlink() or os.path.isfile(entry.path)
