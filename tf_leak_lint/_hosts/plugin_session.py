"""What flake8 and pylint have in common: one run, fed one buffer at a time."""

from __future__ import annotations

from pathlib import Path

from tf_leak_lint._checking.file_diagnoses import not_checked
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._errors import UsageError, describe_fault
from tf_leak_lint._hosts.cache_location import LinkedCache, open_cache
from tf_leak_lint._output.escaping import printable
from tf_leak_lint._output.wording import one_line
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.model import Overrides
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._source.document import Unreadable, is_notebook, read_document


class PluginSession:
    def __init__(self, overrides: Overrides | None = None) -> None:
        self._disk = Sources()
        try:
            cache = open_cache()
        except (LinkedCache, OSError):
            cache = None
        self.linter = Linter(self._disk, SettingsResolver(overrides), cache)

    def check(self, filename: str, source: str | bytes) -> list[tuple[Diagnosis, str]]:
        """Each finding with its line of text. Never raises: that would end the host's run."""
        path = absolute(filename)
        try:
            findings = self._check(path, source)
        except UsageError as error:
            findings = [not_checked(path, str(error))]
        except Exception as error:
            findings = [not_checked(path, describe_fault(error))]
        return [(finding, printable(one_line(finding))) for finding in findings]

    def _check(self, path: Path, source: str | bytes) -> list[Diagnosis]:
        if self.linter.settings.is_excluded(path):
            return []
        if is_notebook(path):  # an editor sends one cell's code under the notebook's name
            path = path.with_name(path.name + ".py")
        sources = self._disk if self._is_on_disk(path, source) else Sources({path: source})
        if self.linter.cache is not None:  # unsaved text is not worth a record, nor ours to keep
            self.linter.cache.is_read_only = sources is not self._disk
        if sources is not self.linter.sources:
            self.linter.refresh(sources)
        # These hosts fail on anything, so they get only what would fail the command.
        fails_on = self.linter.settings.for_path(path).fails_on
        return [finding for finding in self.linter.check(path) if fails_on(finding.severity)]

    def _is_on_disk(self, path: Path, source: str | bytes) -> bool:
        """Then the files of a run can share everything that was learnt about their imports."""
        try:
            return self._disk.document(path) == read_document(path, source)
        except Unreadable:
            return False
