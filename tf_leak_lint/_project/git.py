"""Asks git about a work tree that may be a stranger's."""

from __future__ import annotations

import os
from pathlib import Path

_TIMEOUT_SECONDS = 30


def ask_git(root: Path, *arguments: str) -> bytes | None:
    """The output of a command that only reads. None if git is missing or cannot answer."""
    import shutil
    import subprocess

    # Windows would look in the working directory first, and so would a relative PATH entry.
    folders = filter(os.path.isabs, os.get_exec_path())
    found = (shutil.which(os.path.join(folder, _program_name())) for folder in folders)
    if (git := next(filter(None, found), None)) is None:
        return None
    # Inside a hook, these variables describe the repository that is being committed to.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }
    # A repository's own settings can name programs, for watching files and for fetching objects.
    environment["GIT_ALLOW_PROTOCOL"] = "none"
    options = ["-c", "core.fsmonitor=", f"--git-dir={root / '.git'}", f"--work-tree={root}"]
    try:
        done = subprocess.run(
            [git, *options, *arguments],
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode in (0, 1) else None  # 1 means "no match"


def _program_name() -> str:
    return "git.exe" if os.name == "nt" else "git"
