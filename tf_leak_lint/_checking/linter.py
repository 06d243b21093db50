"""The one way in which every host checks a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.baseline import Baseline
from tf_leak_lint._checking.engine import Engine
from tf_leak_lint._checking.file_diagnoses import unused_suppression
from tf_leak_lint._checking.places import far_cause, place
from tf_leak_lint._checking.redundancy import is_redundant, one_per_cause
from tf_leak_lint._checking.report import Diagnosis, Report
from tf_leak_lint._checking.suppression import Suppressions
from tf_leak_lint._fixes.plans import Reach
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.discovery import files_under
from tf_leak_lint._project.paths import project_root
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.model import Settings
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._settings.selectors import UNREADABLE_FILE, UNUSED_SUPPRESSION


class Triage(NamedTuple):
    """The findings that are selected and not suppressed, by what becomes of them."""

    shown: list[Diagnosis]
    known: list[Diagnosis]  # in the baseline
    hidden: list[Diagnosis]  # of low confidence, which was not asked for


class Linter:
    """The engine, with the user's settings and suppressions applied to what it reports."""

    def __init__(
        self, sources: Sources, settings: SettingsResolver, cache: CacheFolder | None = None
    ) -> None:
        self.settings = settings
        self.cache = cache
        self.engine = Engine(sources, cache)
        self.refresh(sources)

    def refresh(self, sources: Sources) -> None:
        """Look at another state of the project, keeping the work done on unchanged files."""
        self.sources = sources
        self.settings.read_from(sources)
        self._suppressions = Suppressions(sources)
        self._baselines: dict[Path, Baseline] = {}
        self._files_by_root: dict[Path, list[Path]] = {}
        self.engine.refresh(sources)

    def check(self, path: Path) -> list[Diagnosis]:
        return self.findings(path, self.report(path))

    def report(self, path: Path) -> Report:
        return self.engine.check(path, self.settings.for_path(path).options)

    def findings(self, path: Path, report: Report) -> list[Diagnosis]:
        """What the user is told about `path`, in source order."""
        return self.triage(path, report).shown

    def triage(self, path: Path, report: Report) -> Triage:
        settings = self.settings.for_path(path)
        found = one_per_cause(
            diagnosis
            for diagnosis in self._distinct(path, report)
            if settings.enables(diagnosis.code, path)
            and not self._suppressions.silence(diagnosis, with_noqa=settings.obeys_noqa)
        )
        if settings.enables(UNUSED_SUPPRESSION, path):
            found.extend(self._unused_suppressions(path, report))
        found.sort(key=lambda d: (d.span.cell or 0, d.span.line, d.span.column, d.code))
        shown = [
            self._worded(finding, settings)
            for finding in found
            if settings.shows(finding.confidence)
        ]
        hidden = [finding for finding in found if not settings.shows(finding.confidence)]
        if settings.baseline is None:
            return Triage(shown, [], hidden)
        known, new = self.baseline(settings.baseline).partition(path, [*shown, *hidden])
        return Triage(
            shown=[finding for finding in new if settings.shows(finding.confidence)],
            known=[finding for finding in known if settings.shows(finding.confidence)],
            hidden=[finding for finding in new if not settings.shows(finding.confidence)],
        )

    def baseline(self, file: Path) -> Baseline:
        """Raises `UsageError` when it is missing or broken."""
        if file not in self._baselines:
            self._baselines[file] = Baseline(file)
        return self._baselines[file]

    def flawed_comments(self, finding: Diagnosis) -> list[str]:
        """A sentence for each comment that may be meant to silence it, but is written wrongly."""
        if finding.code == UNUSED_SUPPRESSION:
            return []
        return [
            f"the suppression at {place(suppression.span)} {flaw}"
            for suppression in self._suppressions.on(finding)
            if (flaw := suppression.flaw())
        ]

    def reach(self, path: Path) -> Reach:
        return self.engine.reach(path, self.settings.for_path(path).options)

    def imports(self, path: Path) -> set[Path]:
        return self.engine.imports(path, self.settings.for_path(path).options)

    def importers(self, paths: Iterable[Path]) -> list[Path]:
        """The other files of their projects that import any of `paths`, however indirectly."""
        targets = set(paths)
        roots = sorted({project_root(folder) for folder in {path.parent for path in targets}})
        candidates = dict.fromkeys(path for root in roots for path in self._project_files(root))
        return [
            path
            for path in candidates
            if path not in targets
            and self.engine.imports_any(path, self.settings.for_path(path).options, targets)
        ]

    def files_under(self, folder: Path, on_error: Callable[[Path, OSError], None]) -> list[Path]:
        return list(files_under(folder, self.settings.is_excluded, on_error))

    def _project_files(self, root: Path) -> list[Path]:
        if root not in self._files_by_root:
            # The user did not ask about these folders, so one that is closed to us is no error.
            self._files_by_root[root] = self.files_under(root, lambda folder, error: None)
        return self._files_by_root[root]

    def _distinct(self, path: Path, report: Report) -> list[Diagnosis]:
        return [
            found
            for found in report.diagnoses
            if not is_redundant(found, path, self.settings, self.sources)
        ]

    def _worded(self, diagnosis: Diagnosis, settings: Settings) -> Diagnosis:
        return diagnosis._replace(
            severity=settings.severity(diagnosis.code, diagnosis.severity),
            message=diagnosis.message + far_cause(diagnosis),
            help="; ".join([diagnosis.help, *self.flawed_comments(diagnosis)]),
            fix=diagnosis.fix if diagnosis.fix and self._may_edit_cause(diagnosis) else None,
        )

    def _may_edit_cause(self, diagnosis: Diagnosis) -> bool:
        """It is in the checked file, or in another of the user's own files."""
        here, there = diagnosis.span.path, diagnosis.cause.path
        return here == there or (
            there.resolve().is_relative_to(project_root(here.parent).resolve())
            and "site-packages" not in there.parts
            and not self.settings.is_excluded(there)
        )

    def _unused_suppressions(self, path: Path, report: Report) -> Iterator[Diagnosis]:
        if any(diagnosis.code == UNREADABLE_FILE for diagnosis in report.diagnoses):
            return
        suppressions = self._suppressions.in_file(path)
        own = self._distinct(path, report)
        excuses = [s for s in suppressions if s.selector is not None]
        unused = {
            suppression: diagnosis
            for suppression in suppressions
            if suppression.is_ours and not any(map(suppression.silences, own))
            for diagnosis in [unused_suppression(suppression)]
            if not any(excuse.silences(diagnosis) for excuse in excuses)
        }
        # A comment also silences the findings of the files whose paths run through it.
        importers = self.importers([path]) if unused else []
        driven = [found for at in importers for found in self._distinct(at, self.report(at))]
        for suppression, diagnosis in unused.items():
            if not any(map(suppression.silences, driven)):
                yield diagnosis
