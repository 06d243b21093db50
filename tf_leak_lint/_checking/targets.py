"""From the paths that a user names to the files to check."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._errors import UsageError, suggestion
from tf_leak_lint._project.paths import absolute


def files_named(
    linter: Linter,
    names: Iterable[str | os.PathLike[str]],
    on_error: Callable[[Path, OSError], None],
) -> list[Path]:
    """Each file once, in order of path. A named path is excluded only under `force-exclude`."""
    files = set()
    for name in names:
        path = absolute(name)
        is_folder = linter.sources.is_dir(path)
        if not (is_folder or linter.sources.is_file(path) or os.path.lexists(path)):
            raise UsageError(f"no such file or folder: `{name}`{_nearest(os.fspath(name))}")
        settings = linter.settings.for_path(path)
        if settings.force_exclude and settings.is_excluded(path, is_folder):
            continue
        files.update(linter.files_under(path, on_error) if is_folder else [path])
    return sorted(files, key=path_order)


def path_order(path: Path) -> tuple[str, ...]:
    return path.parts


def _nearest(name: str) -> str:
    folder = os.path.dirname(name.rstrip("/" + os.sep))
    try:
        siblings = os.listdir(folder or ".")
    except (OSError, ValueError):
        return _nearest(folder) if folder and folder != name else ""
    return suggestion(name, [os.path.join(folder, sibling) for sibling in sorted(siblings)])
