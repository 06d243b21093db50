"""Which paths git ignores.

Git is asked, since only it knows what is tracked and what the user's own settings ignore. Where it
cannot answer, as in an unpacked archive, the `.gitignore` files alone decide.
"""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.git import ask_git
from tf_leak_lint._project.paths import relative, repository_root
from tf_leak_lint._project.patterns import Patterns

_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


class Ignores(NamedTuple):
    """What is ignored in one folder of a walk."""

    listed_by_git: frozenset[str] | None = None
    patterns: tuple[Patterns, ...] = ()  # the nearest file's first

    @classmethod
    def around(cls, top: Path) -> Ignores:
        """The ignores that the folders above `top` pass down to it.

        If `top` is itself ignored there are none: whoever names such a folder wants it checked.
        """
        root = repository_root(top)
        if root is None or root == top or is_ignored(top, root, is_folder=True):
            return cls()
        ignores = cls(_listed_by_git(root, top))
        for folder in _folders_down_to(top, root):
            ignores = ignores.inside(folder, is_root=False)
        return ignores

    def inside(self, folder: Path, *, is_root: bool) -> Ignores:
        """The ignores of a folder, given those of its parent. A repository starts afresh."""
        ignores = Ignores(_listed_by_git(folder, folder)) if is_root else self
        file = folder / ".gitignore"
        if ignores.listed_by_git is None and os.path.isfile(file) and not file.is_symlink():
            with contextlib.suppress(OSError):
                own = Patterns.from_ignore_file(folder, file.read_bytes())
                return Ignores(None, (own, *ignores.patterns))
        return ignores

    def hide(self, path: Path, *, is_folder: bool) -> bool:
        if self.listed_by_git is not None:
            return str(path) in self.listed_by_git
        answers = (patterns.match(path, is_folder=is_folder) for patterns in self.patterns)
        return next((answer for answer in answers if answer is not None), False)


def is_ignored(path: Path, root: Path, *, is_folder: bool = False) -> bool:
    """Whether the path, or a folder between it and the project's root, is ignored."""
    answer = ask_git(root, "check-ignore", f"./{relative(path, root)}")
    if answer is not None:
        return bool(answer)
    ignores = Ignores()
    for folder in _folders_down_to(path, root):
        if ignores.hide(folder, is_folder=True):
            return True
        ignores = ignores.inside(folder, is_root=False)
    return ignores.hide(path, is_folder=is_folder)


def _listed_by_git(root: Path, top: Path) -> frozenset[str] | None:
    listing = ask_git(root, *_LIST_IGNORED, f":(literal){relative(top, root)}")
    if listing is None:
        return None
    return frozenset(str(root / name) for name in os.fsdecode(listing).split("\0") if name)


def _folders_down_to(path: Path, root: Path) -> list[Path]:
    return [folder for folder in reversed(path.parents) if folder.is_relative_to(root)]
