"""`--fix` and `--diff`, and what they would do."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from tf_leak_lint._checking.analysis_task import Failure
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.places import place
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._errors import describe_fault
from tf_leak_lint._fixes.applying.checks import Fixable
from tf_leak_lint._fixes.applying.drafts import Drafts
from tf_leak_lint._fixes.applying.fixed_files import FixedFile, FixRefused
from tf_leak_lint._fixes.applying.no_new_findings import apply_fixes
from tf_leak_lint._fixes.applying.offers import Offers
from tf_leak_lint._fixes.edits import Edit, Fix
from tf_leak_lint._hosts.terminal import tell
from tf_leak_lint._output.patch import print_patches
from tf_leak_lint._output.wording import counted
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.sources import Sources, digest
from tf_leak_lint._source.span import Span

_UNSAFE, _CORRECTING = "--unsafe-fixes", "--correcting-fixes"
# An exact count means making the fixes, which takes several times as long as checking a file.
_FILES_TO_COUNT = 3


class Fixer:
    def __init__(
        self,
        linter: Linter,
        buffers: dict[Path, bytes],
        flags: argparse.Namespace,
        fail: Callable[[Failure], None],
    ) -> None:
        self._linter = linter
        self._buffers = buffers
        self._flags = flags
        self._fail = fail
        given = {_UNSAFE: flags.unsafe_fixes, _CORRECTING: flags.correcting_fixes}
        self._given = [flag for flag in given if given[flag] and (flags.fix or flags.diff)]

    def fix(self, named: list[Path], findings: list[Diagnosis]) -> list[FixedFile]:
        """`findings` only choose the files: the edits are worked out afresh, never cached."""
        drafts = self._drafts(named, findings, self._given, None)
        for path, error in drafts.failures.items():
            is_refusal = isinstance(error, FixRefused)
            failure = Failure(path, str(error)) if is_refusal else Failure.of_fault(path, error)
            self._fail(failure._replace(reason=f"not fixed: {failure.reason}"))
        for cause, reason in drafts.held_back.items():
            tell(f"{place(cause)}: not fixed: {reason}")
        return _sound(drafts)

    def _drafts(
        self,
        named: list[Path],
        findings: list[Diagnosis],
        flags: list[str],
        cache: CacheFolder | None,
    ) -> Drafts:
        is_wanted = partial(self._is_wanted, flags)
        fixable = {finding.span.path for finding in findings if is_wanted(finding)}
        drafts = Drafts(
            Linter(self._linter.sources, self._linter.settings, cache), self._buffers, named
        )
        drafts.watch(path for path in named if path in fixable)
        apply_fixes(drafts, is_wanted)
        return drafts

    def what_flags_would_do(self, named: list[Path], findings: list[Diagnosis]) -> list[str]:
        """A sentence for each that was not given and would change something."""

        def count(flag: str) -> int:
            if cache := copy(self._linter.cache):
                cache.is_read_only = True  # drafts would push out the records of the real files
            return sum(file.fixes for file in _sound(self._drafts(named, findings, [flag], cache)))

        sentences = []
        for flag, verb in ((_UNSAFE, "mends"), (_CORRECTING, "corrects")):
            wanted = [finding for finding in findings if self._is_wanted([flag], finding)]
            if not wanted or flag in self._given:
                continue
            is_asked = self._flags.fix or self._flags.diff
            if not is_asked and len({finding.cause.path for finding in wanted}) > _FILES_TO_COUNT:
                sentences.append(f"--diff {flag} shows what --fix {verb}.")
            elif number := self._remembered(flag, wanted, partial(count, flag)):
                sentences.append(f"--fix {flag} {verb} {number}.")
        return sentences

    def to_report(self, findings: list[Diagnosis]) -> dict[Diagnosis, Fix]:
        """They may come from the cache, so never apply them."""
        planned = {one: one.fix for one in findings if one.fix and not one.fix.obstacles}

        def work_out() -> tuple[list[object], list[str]]:
            offers = Offers(self._linter)
            fixes = map(offers.of, planned)
            edits: list[object] = [
                fix and [[*e.span[1:], e.text] for e in fix.edits] for fix in fixes
            ]
            faults = offers.faults.items()
            return edits, [f"{relative(path)}: no fix: {describe_fault(e)}" for path, e in faults]

        edits, faults = self._remembered("edits", [*planned], work_out) if planned else ([], [])
        for fault in faults:
            tell(f"tf-leak-lint: warning: {fault}")
        return {
            finding: Fix(
                plan.title,
                plan.safe,
                tuple(Edit(Span(plan.path, *each[:-1]), each[-1]) for each in own),
                plan.changes_results,
            )
            for (finding, plan), own in zip(planned.items(), edits, strict=True)
            if own
        }

    def _remembered(self, kind: str, findings: Sequence[Diagnosis], work: Callable[[], Any]) -> Any:
        """Kept for as long as the files that bear on these findings' fixes stay the same."""
        linter, homes = self._linter, {finding.cause.path for finding in findings}
        if linter.cache is None:
            return work()
        users = {*homes, *linter.importers(homes)}
        files = sorted(users.union(*map(linter.imports, users)))
        states = [(linter.sources.state(f), linter.settings.for_path(f).options) for f in files]
        key, kind = digest(repr((files, states, findings, Path.cwd()))), kind.strip("-")
        if (stored := linter.cache.read(min(homes), kind, key)) is None:
            stored = json.dumps(work()).encode()
            linter.cache.write(min(homes), kind, stored, key)
        return json.loads(stored)

    def print_patch(self, fixed: list[FixedFile], hints: list[str]) -> bool:
        print_patches(fixed)
        tell(" ".join([f"Would fix {_extent(fixed)}."] * bool(fixed) + hints) or "Nothing to fix.")
        return bool(fixed)

    def save(self, fixed: list[FixedFile]) -> bool:
        """Write to the files, or to standard output for a buffer. True if anything changed."""
        saved = []
        for file in fixed:
            try:
                if file.path in self._buffers:
                    self._buffers[file.path] = file.after
                else:
                    file.save()
                saved.append(file)
            except FixRefused as error:
                self._fail(Failure(file.path, f"not fixed: {error}"))
        for content in self._buffers.values():
            sys.stdout.buffer.write(content)
        if saved:
            self._linter.refresh(Sources(self._buffers))
            tell(f"Fixed {_extent(saved)}.")
        return bool(saved)

    def _is_wanted(self, flags: list[str], finding: Fixable) -> bool:
        if self._buffers and finding.cause.path not in self._buffers:
            return False  # whoever pipes a buffer through expects no file to change
        plan = finding.fix
        if plan is None or plan.obstacles:
            return False
        return plan.safe or (_CORRECTING if plan.changes_results else _UNSAFE) in flags


def _sound(drafts: Drafts) -> list[FixedFile]:
    return [file for path, file in sorted(drafts.fixed.items()) if path not in drafts.failures]


def _extent(fixed: list[FixedFile]) -> str:
    findings = counted(sum(file.fixes for file in fixed), "finding")
    return f"{findings} in {counted(len(fixed), 'file')}"
