"""The settings that hold for one file."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.patterns import Patterns
from tf_leak_lint._settings.options import Options
from tf_leak_lint._settings.selectors import UNUSED_SUPPRESSION, Selection, longest_match

SEVERITIES = ("info", "warning", "error")
CONFIDENCES = ("high", "low")
BACKENDS = ("tensorflow", "jax", "torch")


class Settings(NamedTuple):
    options: Options = Options()
    selections: tuple[Selection, ...] = ()  # a later one overrides an earlier one
    per_file_ignores: tuple[tuple[Patterns, tuple[str, ...]], ...] = ()
    severities: tuple[tuple[str, str], ...] = ()  # code prefix, severity
    excludes: tuple[Patterns, ...] = ()
    force_exclude: bool = False
    fail_on: str = "warning"
    confidence: str = "high"  # the lowest that is shown
    baseline: Path | None = None
    obeys_noqa: bool = True
    file: Path | None = None  # the `pyproject.toml` that they were read from
    origins: tuple[str, ...] = ()  # for --verbose: which versions were taken, and from where
    is_version_installed: bool = False  # it comes from the environment, and from no file
    warnings: tuple[str, ...] = ()  # about project files that may name a version and cannot be read

    def enables(self, code: str, path: Path) -> bool:
        enabled = code != UNUSED_SUPPRESSION
        for selection in self.selections:
            enabled = selection.decide(code, otherwise=enabled)
        return enabled and not any(
            code.startswith(prefixes) and patterns.covers(path)
            for patterns, prefixes in self.per_file_ignores
        )

    def shows(self, confidence: str) -> bool:
        return confidence == "high" or self.confidence == "low"

    def severity(self, code: str, otherwise: str) -> str:
        by_prefix = dict(self.severities)
        prefix = longest_match(by_prefix, code)
        return otherwise if prefix is None else by_prefix[prefix]

    def is_excluded(self, path: Path, is_folder: bool = False) -> bool:
        return any(patterns.covers(path, is_folder=is_folder) for patterns in self.excludes)

    def fails_on(self, severity: str) -> bool:
        return SEVERITIES.index(severity) >= SEVERITIES.index(self.fail_on)


class Overrides(NamedTuple):
    """What a host's command line says, for every file."""

    selection: Selection = Selection()
    exclude: Patterns | None = None
    force_exclude: bool = False
    fail_on: str | None = None
    confidence: str | None = None
    baseline: Path | None = None
    no_baseline: bool = False
    disable_noqa: bool = False
    verbose: bool = False
    tensorflow: str | None = None
    keras: str | None = None  # with `backend`, what a run was seen to use
    backend: str | None = None

    def apply(self, settings: Settings) -> Settings:
        confidence = self.confidence or settings.confidence
        options = settings.options._replace(shows_low=confidence == "low", with_notes=self.verbose)
        return settings._replace(
            options=options,
            selections=(*settings.selections, self.selection),
            excludes=(*settings.excludes, self.exclude) if self.exclude else settings.excludes,
            force_exclude=settings.force_exclude or self.force_exclude,
            fail_on=self.fail_on or settings.fail_on,
            confidence=confidence,
            baseline=None if self.no_baseline else self.baseline or settings.baseline,
            obeys_noqa=not self.disable_noqa,
        )
