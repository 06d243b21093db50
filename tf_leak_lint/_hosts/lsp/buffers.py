"""The editor's open files and their findings. Knows nothing of the protocol."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.file_diagnoses import not_checked
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._errors import UsageError
from tf_leak_lint._fixes.applying.offers import Offers
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._settings.selectors import UNREADABLE_FILE
from tf_leak_lint._source.document import is_notebook


class Checked(NamedTuple):
    text: str
    findings: list[Diagnosis]
    sources: Sources  # the texts that the findings' positions refer to


class Buffers:
    def __init__(self) -> None:
        self._linter = Linter(Sources(), SettingsResolver())
        self.texts: dict[Path, str] = {}
        # The last state of each that parsed. Importers see this one while the user types.
        self.last_good: dict[Path, Checked] = {}

    def close(self, path: Path) -> None:
        self.texts.pop(path, None)
        self.last_good.pop(path, None)

    def is_current(self, path: Path) -> bool:
        return path in self.last_good and self.last_good[path].text == self.texts.get(path)

    def importers(self, paths: set[Path]) -> list[Path]:
        """The other open files that import any of `paths`."""
        return [path for path in self.texts if path not in paths and paths & self._imports(path)]

    def check(self, path: Path, *, is_typing: bool) -> Checked | None:
        """What to show for a buffer, or None when what is shown should stay."""
        text = self.texts[path]
        buffers = {at: checked.text for at, checked in self.last_good.items()}
        sources = Sources(self.texts | buffers | {path: text})
        # Settings and files on disk change behind the editor's back.
        self._linter.settings = SettingsResolver()
        self._linter.refresh(sources)
        try:
            report = self._linter.report(path)
            is_excluded = self._linter.settings.is_excluded(path)
            findings = [] if is_excluded else self._linter.findings(path, report)
        except UsageError as error:
            return Checked(text, [not_checked(path, str(error))], sources)
        if is_notebook(path) and is_typing:  # a half-typed cell hides no other
            findings = [finding for finding in findings if finding.code != UNREADABLE_FILE]
        checked = Checked(text, findings, sources)
        if is_notebook(path) or self._linter.engine.parses(path):
            self.last_good[path] = checked
            return checked
        if path not in self.last_good:
            return checked
        if is_typing:
            return None
        good = self.last_good[path]
        return good._replace(findings=[*good.findings, *findings])

    def offers(self, checked: Checked) -> Offers:
        self._linter.refresh(checked.sources)
        return Offers(self._linter)

    def _imports(self, path: Path) -> set[Path]:
        try:
            return self._linter.imports(path)
        except UsageError:  # shown when that file is checked
            return set()
