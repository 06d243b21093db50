"""One run of `check`: gather the files, get their findings, then fix, record or report them."""

from __future__ import annotations

import argparse
import contextlib
import sys
from functools import cache
from pathlib import Path

from tf_leak_lint._checking.analysis_task import Failure
from tf_leak_lint._checking.batch import reports
from tf_leak_lint._checking.linter import Linter, Triage
from tf_leak_lint._checking.report import Diagnosis, Note, Report
from tf_leak_lint._checking.suppression import waypoints
from tf_leak_lint._checking.targets import files_named, path_order
from tf_leak_lint._hosts.cache_location import LinkedCache, open_cache
from tf_leak_lint._hosts.commands.check import reporting
from tf_leak_lint._hosts.commands.check.fixing import Fixer
from tf_leak_lint._hosts.commands.check.flags import overrides_from
from tf_leak_lint._hosts.terminal import Progress, tell
from tf_leak_lint._output.formats import FOR_PEOPLE
from tf_leak_lint._output.results import Results
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.resolver import SettingsResolver


class Session:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._failures: dict[Path, Failure] = {}
        self._notes: dict[Path, tuple[Note, ...]] = {}
        self._gaps: dict[Path, tuple[Note, ...]] = {}
        settings = SettingsResolver(overrides_from(flags))
        self._buffers: dict[Path, bytes] = {}
        if flags.stdin:
            self._buffers[absolute(flags.stdin_filename or "-")] = sys.stdin.buffer.read()
        self._linter = Linter(Sources(self._buffers), settings, self._open_cache())
        if flags.baseline:  # a broken one is refused before any work is done
            self._linter.baseline(flags.baseline)

    def run(self) -> int:
        flags, linter = self._flags, self._linter
        named = files_named(linter, [*self._buffers] or flags.paths or ["."], self._cannot_list)
        importers = linter.importers(named) if flags.with_importers else []
        if flags.verbose:
            reporting.tell_origins(linter.settings.for_path(path) for path in named)
        reporting.warn(text for path in named for text in linter.settings.for_path(path).warnings)
        triage = self._triage(named, importers)
        fixer = Fixer(linter, self._buffers, flags, self._fail)
        if flags.fix or flags.diff:
            fixed = fixer.fix(named, triage.shown)
            if flags.diff:
                hints = fixer.what_flags_would_do(named, triage.shown)
                return self._finish(has_failed=fixer.print_patch(fixed, hints))
            if fixer.save(fixed):
                triage = self._triage(named, importers)
        fixes = cache(lambda: fixer.to_report(triage.shown))
        files_checked = len(named) + len(importers)
        results = Results(triage.shown, files_checked, linter.sources, lambda at: fixes().get(at))
        reporting.warn(flaw for found in triage.shown for flaw in linter.flawed_comments(found))
        if flags.write_baseline:
            reporting.write_baseline(results, flags, is_complete=not self._failures)
            return self._finish(has_failed=False)
        reporting.report(results, flags)
        if flags.format in FOR_PEOPLE and (results.findings or not self._failures):
            hints = fixer.what_flags_would_do(named, triage.shown)
            reporting.tell_summary(triage, results.files_checked, hints, flags)
        return self._finish(has_failed=any(map(self._fails, results.findings)))

    def _triage(self, named: list[Path], importers: list[Path]) -> Triage:
        files = sorted([*named, *importers], key=path_order)
        found: dict[Path, Triage] = {}
        jobs = 1 if self._buffers else self._flags.jobs  # workers see only the disk
        with (
            contextlib.closing(Progress(len(files))) as progress,
            contextlib.closing(reports(self._linter, files, jobs)) as results,
        ):
            for path, result in results:
                progress.advance()
                if isinstance(result, Report):
                    self._notes[path], self._gaps[path] = result.notes, result.gaps
                    found[path] = self._linter.triage(path, result)
                else:
                    self._fail(result)
        return _through(set(named), [found[path] for path in files if path in found])

    def _open_cache(self) -> CacheFolder | None:
        if self._flags.no_cache or self._buffers:
            return None
        try:
            return open_cache(self._flags.cache_dir)
        except LinkedCache as refusal:
            tell(f"tf-leak-lint: warning: {refusal}")
            return None

    def _fails(self, finding: Diagnosis) -> bool:
        return self._linter.settings.for_path(finding.span.path).fails_on(finding.severity)

    def _fail(self, failure: Failure) -> None:
        self._failures[failure.path] = failure

    def _cannot_list(self, folder: Path, error: OSError) -> None:
        self._fail(Failure(folder, f"the folder cannot be listed: {error.strerror}"))

    def _finish(self, *, has_failed: bool) -> int:
        if (cache := self._linter.cache) and cache.error:
            tell(f"tf-leak-lint: warning: the cache was not saved: {cache.error}")
        reporting.tell_gaps(self._gaps, verbose=self._flags.verbose)
        if self._flags.verbose:
            reporting.tell_notes(self._notes)
        reporting.tell_failures(self._failures, verbose=self._flags.verbose)
        if self._failures:
            return 2
        return int(has_failed and not self._flags.exit_zero)


def _through(named: set[Path], by_file: list[Triage]) -> Triage:
    """All the findings that sit in a named file, or whose path runs through one."""
    whole = Triage([], [], [])
    for triage in by_file:
        for kept, findings in zip(whole, triage, strict=True):
            kept.extend(
                finding
                for finding in findings
                if any(span.path in named for span, _ in waypoints(finding))
            )
    return whole
