"""`--fix` and `--diff`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from tf_leak_lint._checking.analysis_task import Failure
from tf_leak_lint._checking.drafts import Drafts, FixedFile, FixRefused
from tf_leak_lint._checking.harmless_fixes import apply_harmless
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._hosts.terminal import tell
from tf_leak_lint._output.patch import patch, patch_for_reading
from tf_leak_lint._output.wording import counted
from tf_leak_lint._project.sources import Sources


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

    def fix(self, named: list[Path], findings: list[Diagnosis]) -> list[FixedFile]:
        """`findings` only choose the files: the edits are worked out afresh, never cached."""
        fixable = {finding.span.path for finding in findings if self._is_wanted(finding)}
        drafts = Drafts(self._linter, self._buffers, named)
        drafts.watch(path for path in named if path in fixable)
        apply_harmless(drafts, self._is_wanted)
        for failure in drafts.failures.values():
            self._fail(failure)
        return [file for path, file in sorted(drafts.fixed.items()) if path not in drafts.failures]

    def print_patch(self, fixed: list[FixedFile]) -> bool:
        for file in fixed:
            if sys.stdout.isatty():
                sys.stdout.write(patch_for_reading(file))
            else:
                sys.stdout.buffer.write(patch(file))
        sys.stdout.flush()
        tell(f"Would fix {_extent(fixed)}." if fixed else "Nothing to fix.")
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
        self._linter.refresh(Sources(self._buffers))
        if saved:
            tell(f"Fixed {_extent(saved)}.")
        return bool(saved)

    def _is_wanted(self, finding: Diagnosis) -> bool:
        if self._buffers and finding.cause.path not in self._buffers:
            return False  # whoever pipes a buffer through expects no file to change
        plan, flags = finding.fix, self._flags
        if plan is None or plan.safe:
            return plan is not None
        return bool(flags.correcting_fixes if plan.changes_results else flags.unsafe_fixes)


def _extent(fixed: list[FixedFile]) -> str:
    findings = counted(sum(file.fixes for file in fixed), "finding")
    return f"{findings} in {counted(len(fixed), 'file')}"
