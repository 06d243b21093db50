"""Where the command and the plugins keep their cache, if they keep one."""

from __future__ import annotations

import os
from pathlib import Path

from tf_leak_lint._project.cache_folder import FOLDER_NAME, CacheFolder
from tf_leak_lint._project.paths import absolute, project_root, relative


class LinkedCache(Exception):
    """The cache's folder is a link, by which a cloned repository could choose where we write."""


def open_cache(chosen: Path | None = None) -> CacheFolder | None:
    """The cache that the flag or the environment names, or the project's. Raises `LinkedCache`."""
    if chosen is not None:
        return CacheFolder(chosen)
    if os.environ.get("TF_LEAK_LINT_NO_CACHE", "").lower() not in ("", "0", "false"):
        return None
    if named := os.environ.get("TF_LEAK_LINT_CACHE_DIR"):
        return CacheFolder(absolute(named))
    folder = project_root(Path.cwd()) / FOLDER_NAME
    if folder.is_symlink():
        raise LinkedCache(f"{relative(folder)} is a link, and is not used")
    return CacheFolder(folder)
