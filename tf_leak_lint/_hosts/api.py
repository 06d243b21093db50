"""The Python API. It uses neither the cache nor other processes, and writes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from tf_leak_lint._checking.finding import Finding, public_finding
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.targets import files_named
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.resolver import SettingsResolver

__all__ = ["Finding", "check_paths", "check_source"]


def check_paths(paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str]) -> list[Finding]:
    """Check files and folders as `tf-leak-lint check` does.

    Raises `ValueError` for a missing path or a wrong setting, and `OSError` for a folder that
    cannot be listed. A file that cannot be read gives a `TFL001` finding.
    """
    return _check(Sources(), [paths] if isinstance(paths, str | os.PathLike) else paths)


def check_source(source: str | bytes, path: str | os.PathLike[str] = "source.py") -> list[Finding]:
    """Check `source` as if it were saved at `path`, which need not exist.

    The path decides the settings, where imports are looked for, and whether this is a notebook.
    """
    return _check(Sources({absolute(path): source}), [path])


def _check(sources: Sources, names: Iterable[str | os.PathLike[str]]) -> list[Finding]:
    linter = Linter(sources, SettingsResolver())
    files = files_named(linter, names, _raise)
    return [public_finding(diagnosis) for path in files for diagnosis in linter.check(path)]


def _raise(folder: Path, error: OSError) -> None:
    raise error
