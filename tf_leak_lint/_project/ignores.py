"""Which entries of a folder git ignores."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.paths import repository_root
from tf_leak_lint._project.patterns import Patterns
from tf_leak_lint._project.repository import Repository, read_if_regular


class Ignores(NamedTuple):
    """The rules that hold in one folder."""

    repository: Repository | None = None
    patterns: tuple[Patterns, ...] = ()  # the nearest file's first
    ignores_all: bool = False  # nothing brings back what is below an ignored folder

    @classmethod
    def around(cls, top: Path) -> Ignores:
        """Those of the folders above. Whoever names an ignored folder wants it checked."""
        root = repository_root(top)
        ignores = cls()
        for folder in reversed(top.parents):
            if root is not None and folder.is_relative_to(root):
                ignores = ignores.inside(folder, is_root=folder == root)
        is_ignored = ignores._matches(top, is_folder=True)
        return cls() if is_ignored else ignores

    def inside(self, folder: Path, *, is_root: bool) -> Ignores:
        """From the rules of a folder's parent, its own. A repository starts afresh."""
        ignores, files = self, [folder / ".gitignore"]
        if files[0].is_symlink():  # git follows none in the work tree
            files = []
        if is_root:
            repository = Repository(folder)
            ignores = Ignores(repository)
            files += repository.exclude_files
        elif self._matches(folder, is_folder=True):
            return self._replace(ignores_all=True)
        own = [
            Patterns.from_ignore_file(folder, data, ignore_case=ignores._ignores_case)
            for data in map(read_if_regular, files)
            if data
        ]
        return ignores._replace(patterns=(*own, *ignores.patterns))

    def hide(self, path: Path, *, is_folder: bool) -> bool:
        """What git tracks is not ignored, whatever the patterns say."""
        if not self._matches(path, is_folder):
            return False
        return self.repository is None or not self.repository.tracks(path)

    @property
    def _ignores_case(self) -> bool:
        return self.repository is not None and self.repository.ignores_case

    def _matches(self, path: Path, is_folder: bool) -> bool:
        verdicts = (patterns.own_verdict(path, is_folder=is_folder) for patterns in self.patterns)
        return self.ignores_all or next((v for v in verdicts if v is not None), False)
