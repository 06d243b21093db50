"""Applies fixes in memory, pass after pass, until none is left."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.analysis_task import Failure
from tf_leak_lint._checking.edits import apply_edits
from tf_leak_lint._checking.fixes import Fixes
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.other_callers import agreed_by_all
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.edits import Edit, Fix
from tf_leak_lint._project.sources import CHANGED_MEANWHILE, Sources
from tf_leak_lint._project.writing import write_atomically
from tf_leak_lint._source.compiling import compiles
from tf_leak_lint._source.document import Document, Unreadable, read_document
from tf_leak_lint._source.span import Span

_MAX_PASSES = 100
_CHANGED = "it changed while it was being checked"


class FixRefused(Exception):
    """The file stays as it is, for this reason."""


class FixedFile(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    fixes: int

    def save(self) -> None:
        target = Path(os.path.realpath(self.path))
        try:
            if target.read_bytes() != self.before:
                raise FixRefused(_CHANGED)
            write_atomically(target, self.after)
        except OSError as error:
            raise FixRefused(error.strerror) from None


class Drafts:
    """The project with some files fixed, and the findings that it then has.

    A pass edits every file that it can, and then analyses again only the files that can see an
    edit. So the cost grows with the project, and not with its square.
    """

    def __init__(self, linter: Linter, buffers: Mapping[Path, bytes], files: list[Path]) -> None:
        self._linter = linter
        self._buffers = buffers
        self._files = files
        self._names: dict[str, Path] = {}  # a file and a link to it are fixed once
        self.fixed: dict[Path, FixedFile] = {}
        self.findings: dict[Path, list[Diagnosis]] = {}
        self.findings_before: dict[Path, list[Diagnosis]] = {}
        self.failures: dict[Path, Failure] = {}

    def watch(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path not in self.findings:
                self.findings_before[path] = self.findings[path] = self._check(path)

    def apply(self, wanted: Callable[[Diagnosis], bool]) -> None:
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
            self.failures[path] = Failure(path, "not fixed: the fixes never come to an end")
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

    def _next_batches(self, wanted: Callable[[Diagnosis], bool]) -> dict[Path, list[Fix]]:
        fixes = Fixes(self._linter.sources)
        offered: dict[Path, list[Fix]] = defaultdict(list)
        findings = [each for path in self._files for each in self.findings.get(path, ())]
        for finding in agreed_by_all(self._linter, list(filter(wanted, findings))):
            target = finding.cause.path
            if target in self.failures or not self._is_own_name(target):
                continue
            try:
                if fix := fixes.of(finding):
                    offered[target].append(fix)
            except Exception as error:
                self.failures[target] = Failure.of_fault(target, error)
        return {path: _compatible(each) for path, each in offered.items()}

    def _is_own_name(self, path: Path) -> bool:
        return self._names.setdefault(os.path.realpath(path), path) == path

    def _edit(self, path: Path, fixes: list[Fix]) -> bool:
        sources = self._linter.sources
        try:
            data = sources.content(path)
            if sources.state(path) == CHANGED_MEANWHILE or isinstance(data, str):
                raise Unreadable(_CHANGED)
            edits = dict.fromkeys(edit for fix in fixes for edit in fix.edits)
            draft = apply_edits(path, data, list(edits))
            if _broken_cells(read_document(path, draft)) - _broken_cells(sources.document(path)):
                raise Unreadable("the result would not parse")
        except Unreadable as error:
            self.failures[path] = Failure(path, f"not fixed: {error.reason}")
            self.fixed.pop(path, None)
            return False
        so_far = self.fixed.get(path, FixedFile(path, data, data, 0))
        self.fixed[path] = so_far._replace(after=draft, fixes=so_far.fixes + len(fixes))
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

    def _check(self, path: Path) -> list[Diagnosis]:
        try:
            return self._linter.check(path)
        except Exception as error:
            self.failures[path] = Failure.of_fault(path, error)
            return []


def _tally(by_file: Iterable[list[Diagnosis]]) -> Counter[tuple[str, Path]]:
    """How many causes each rule has in each file."""
    causes = {(found.code, found.cause) for findings in by_file for found in findings}
    return Counter((code, cause.path) for code, cause in causes)


def _broken_cells(document: Document) -> set[int | None]:
    cells = document.cells
    return {cell.number for cell in cells if not compiles(cell.code)}


def _compatible(fixes: list[Fix]) -> list[Fix]:
    """Those that can be applied together. They may share an edit, such as a new import."""
    chosen: dict[tuple[Edit, ...], Fix] = {}
    taken: set[Edit] = set()
    for fix in fixes:
        own = set(fix.edits) - taken
        if own and not any(_clash(edit.span, other.span) for edit in own for other in taken):
            chosen[fix.edits] = fix
            taken |= own
    return list(chosen.values())


def _clash(first: Span, second: Span) -> bool:
    return (
        first.cell == second.cell
        and (first.line, first.column) <= (second.end_line, second.end_column)
        and (second.line, second.column) <= (first.end_line, first.end_column)
    )
