"""Applies fixes in memory, pass after pass, until none is left."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from tf_leak_lint._fixes.applying.checks import Checks, Fixable
from tf_leak_lint._fixes.applying.fixed_files import FixedFile, FixRefused, compatible, fixed_file
from tf_leak_lint._fixes.applying.offers import Offers
from tf_leak_lint._fixes.edits import Fix
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.span import Span

_MAX_PASSES = 100


class Drafts:
    """The project with some files fixed, and the findings that it then has.

    A pass edits every file that it can, and then analyses again only the files that can see an
    edit. So the cost grows with the project, and not with its square.
    """

    def __init__(self, linter: Checks, buffers: Mapping[Path, bytes], files: list[Path]) -> None:
        self._linter = linter
        self._buffers = buffers
        self._files = files
        self._names: dict[str, Path] = {}  # a file and a link to it are fixed once
        self.fixed: dict[Path, FixedFile] = {}
        self.findings: dict[Path, Sequence[Fixable]] = {}
        self.findings_before: dict[Path, Sequence[Fixable]] = {}
        self.failures: dict[Path, Exception] = {}  # a `FixRefused`, or a fault
        self.held_back: dict[Span, str] = {}  # why a cause with a plan was not fixed

    def watch(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path not in self.findings:
                self.findings_before[path] = self.findings[path] = self._check(path)

    def apply(self, wanted: Callable[[Fixable], bool]) -> None:
        """One fix may overlap another or uncover one, so this goes on until nothing changes."""
        changed: list[Path] = []
        for _ in range(_MAX_PASSES):
            batches = self._next_batches(wanted)
            self.watch([*batches, *self._importers(batches, self._files)])
            changed = [path for path, fixes in batches.items() if self._edit(path, fixes)]
            if not batches:
                return
            self._look_again(batches)
        for path in changed:
            self.failures[path] = FixRefused("the fixes never come to an end")
        self.revert(changed)

    def revert(self, paths: Collection[Path]) -> None:
        self._look_again([path for path in paths if self.fixed.pop(path, None)])

    def made_worse(self) -> set[Path]:
        """The fixed files that are to blame for a finding that was not there before."""
        new = _tally(self.findings.values()) - _tally(self.findings_before.values())
        blamed: set[Path] = set()
        for path, findings in self.findings.items():
            for _, cause in new.keys() & _tally([findings]).keys():
                suspects = {cause} if cause in self.fixed else {path, *self._linter.imports(path)}
                blamed |= suspects & self.fixed.keys()
        return blamed

    def _next_batches(self, wanted: Callable[[Fixable], bool]) -> dict[Path, list[Fix]]:
        offers = Offers(self._linter)
        offered: dict[Path, list[Fix]] = defaultdict(list)
        for finding in (each for path in self._files for each in self.findings.get(path, ())):
            target = finding.cause.path
            if wanted(finding) and target not in self.failures and self._is_own_name(target):  # noqa: SIM102
                if fix := offers.of(finding):
                    offered[target].append(fix)
        self.failures.update(offers.faults)
        if not self.fixed:  # later, the places are those of a draft
            self.held_back |= offers.held_back
        return {path: compatible(each) for path, each in offered.items()}

    def _is_own_name(self, path: Path) -> bool:
        return self._names.setdefault(os.path.realpath(path), path) == path

    def _edit(self, path: Path, fixes: list[Fix]) -> bool:
        try:
            draft = fixed_file(self._linter.sources, path, fixes)
        except FixRefused as refusal:
            self.failures[path] = refusal
            self.fixed.pop(path, None)
            return False
        so_far = self.fixed.get(path, draft._replace(fixes=0))
        self.fixed[path] = so_far._replace(after=draft.after, fixes=so_far.fixes + draft.fixes)
        return True

    def _look_again(self, changed: Collection[Path]) -> None:
        drafts = {path: file.after for path, file in self.fixed.items()}
        self._linter.refresh(Sources({**self._buffers, **drafts}))
        for path in [*changed, *self._importers(changed, list(self.findings))]:
            self.findings[path] = self._check(path)

    def _importers(self, paths: Collection[Path], among: list[Path]) -> list[Path]:
        if not paths:
            return []
        targets = set(paths)
        others = (path for path in among if path not in targets)
        return [path for path in others if not targets.isdisjoint(self._linter.imports(path))]

    def _check(self, path: Path) -> Sequence[Fixable]:
        try:
            return self._linter.check(path)
        except Exception as error:
            self.failures[path] = error
            return []


def _tally(by_file: Iterable[Sequence[Fixable]]) -> Counter[tuple[str, Path]]:
    """How many causes each rule has in each file."""
    causes = {(found.code, found.cause) for findings in by_file for found in findings}
    return Counter((code, cause.path) for code, cause in causes)
