"""The static findings of the files that a run involves, and the user's suppressions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tf_leak_lint._checking.finding import Finding, public_finding
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis, Statement, Waypoint
from tf_leak_lint._checking.suppression import Suppressions
from tf_leak_lint._errors import describe_fault
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._rules.registry import all_rules
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.report import GrowthEntry, Place
from tf_leak_lint._settings.model import BACKENDS, Overrides
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._source.span import Span

_FILE_RULES = "TFL0"
_MOST_FILES = 500


def with_versions(overrides: Overrides, versions: Mapping[str, str | None]) -> Overrides:
    """`versions` are the probe's, and may be such as `2.22.0-rc0`."""
    found = (re.match(r"\d+(\.\d+)+", versions.get(name) or "") for name in ("tensorflow", "keras"))
    tensorflow, keras = (match and match[0] for match in found)
    backend = versions.get("backend") if versions.get("backend") in BACKENDS else None
    return overrides._replace(tensorflow=tensorflow, keras=keras, backend=backend)


class StaticCheck:
    """The run goes ahead whatever happens here, with a note."""

    def __init__(self, outline: Outline, buffers: Mapping[Path, str] | None = None) -> None:
        self._outline = outline
        self._sources = Sources(buffers)
        self._suppressions = Suppressions(self._sources)
        self._checked: dict[Path, None] = {}
        self._start(Overrides(confidence="low"))

    def _start(self, overrides: Overrides) -> None:
        self._linter = Linter(self._sources, SettingsResolver(overrides))
        self._in_baseline: set[tuple[str, Path, int | None, int]] = set()
        self.findings: list[Finding] = []
        self.fixable: set[Finding] = set()
        self.notes: list[str] = []

    def use_versions(self, versions: Mapping[str, str | None]) -> None:
        """Check with those that ran, whatever the project declares; also the files so far."""
        overrides = with_versions(Overrides(confidence="low"), versions)
        if overrides != self._linter.settings.overrides:
            files, self._checked = self._checked, {}
            self._start(overrides)
            self.add(files)

    def add(self, files: Iterable[Path]) -> None:
        new = [path for path in files if path not in self._checked and self._sources.is_file(path)]
        self._checked.update(dict.fromkeys(new))
        if len(new) > _MOST_FILES:
            self.notes.append(f"Only {_MOST_FILES} of the {len(new):,} files were checked.")
        for path in new[:_MOST_FILES]:
            try:
                self._check(path)
            except (OSError, ValueError) as error:
                self._note(f"The source was not checked: {error}")
            except Exception as error:
                self._note(f"The source was not checked: {describe_fault(error)}")

    def _note(self, text: str) -> None:
        self.notes += [] if text in self.notes else [text]

    def _check(self, path: Path) -> None:
        triage = self._linter.triage(path, self._linter.report(path))
        for known in triage.known:
            self._in_baseline.add((known.rule, *known.cause[:3]))
        for diagnosis in triage.shown:
            finding = public_finding(diagnosis)
            if finding.code == "TFL001":
                self._note(f"{finding.path}: {finding.message}")
            elif not finding.code.startswith(_FILE_RULES):
                self.fixable.update([finding] if diagnosis.fix else [])
                self.findings.append(finding)

    def silences(self, entry: GrowthEntry) -> bool:
        """By a comment on its line, its callers or their loops, by a setting or the baseline."""
        shown = [{"path": entry.path, "cell": entry.cell, "line": entry.line}, *entry.callers]
        stack = [self._outline.place(**at) for at in shown]
        loops = [loop for at in stack for loop in self._outline.loops(at)]
        own, *path = [self._waypoint(place) for place in (*stack, *loops)]
        code = next((rule.code for rule in all_rules() if rule.name == entry.rule), "")
        as_a_finding = Diagnosis(
            code=code,
            rule=entry.rule or "",
            severity="warning",
            message="",
            help="",
            measured=None,
            span=own.span,
            statement=own.statement,
            cause=own.span,
            cause_statement=own.statement,
            trace=(),
            fix=None,
            path=tuple(path),
        )
        try:
            settings = self._linter.settings.for_path(own.span.path)
        except ValueError:  # it has been noted
            return False
        return (
            (bool(code) and not settings.enables(code, own.span.path))
            or any((entry.rule, *at.span[:3]) in self._in_baseline for at in (own, *path))
            # A bare `noqa` is meant for a linter, and must not excuse what only a run can see.
            or self._suppressions.silence(as_a_finding, with_noqa=bool(code))
        )

    def _waypoint(self, place: Place) -> Waypoint:
        shown, first, last = self._outline.shown(place), place.line, place.line
        for statement in self._outline.statements(place)[-1:]:
            body = getattr(statement, "body", None)
            first = min(statement.lineno, first)
            last = max(body[0].lineno - 1, first) if body else statement.end_lineno or last
        span = Span(absolute(shown["path"]), shown["cell"], place.line, 1, place.line, 1)
        return Waypoint(span, Statement(first, last, "", ""))
