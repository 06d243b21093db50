"""Which diagnoses only repeat another. That depends on the settings, so the engine cannot tell."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._source.span import Span


def is_redundant(
    diagnosis: Diagnosis, path: Path, settings: SettingsResolver, sources: Sources
) -> bool:
    """Whether a better rule that is selected, or another file that is checked, reports it."""
    enables = settings.for_path(path).enables
    if any(enables(code, path) for code in diagnosis.displaced_by):
        return True
    # A file that git ignores is left out too, unless the user has asked for such files by name.
    return any(
        not settings.is_excluded(other)
        and (not sources.is_skipped(other) or sources.is_skipped(path))
        for other in diagnosis.reported_in
    )


def one_per_cause(diagnoses: Iterable[Diagnosis]) -> list[Diagnosis]:
    """Of the paths by which a rule reaches one cause, the first of the loudest."""
    kept: dict[tuple[str, Span], Diagnosis] = {}
    for diagnosis in sorted(diagnoses, key=lambda d: (d.confidence == "low", d.severity == "info")):
        kept.setdefault((diagnosis.code, diagnosis.cause), diagnosis)
    return list(kept.values())
