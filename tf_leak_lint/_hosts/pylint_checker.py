"""The pylint checker."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pylint.checkers import BaseRawFileChecker

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._checking.suppression import waypoints
from tf_leak_lint._hosts.plugin_session import PluginSession
from tf_leak_lint._hosts.pylint_pragmas import Pragmas
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._rules.registry import all_rules

if TYPE_CHECKING:
    from astroid import nodes
    from pylint.lint import PyLinter


def message_id(code: str) -> str:
    """`TFL203` is `W6823`."""
    return f"W68{code[3]}{code[5]}"


class LeakChecker(BaseRawFileChecker):
    name = "tf-leak-lint"

    def __init__(self, linter: PyLinter) -> None:
        self.msgs = {message_id(rule.code): ("%s", rule.name, rule.summary) for rule in all_rules()}
        super().__init__(linter)
        # Made late, and not in `open`: under `-j` the checker is pickled, and opened for each file.
        self._session: PluginSession | None = None
        self._pragmas = Pragmas(LeakChecker)

    def process_module(self, node: nodes.Module) -> None:
        stream = node.stream()
        if stream is None or node.file is None:
            return
        with stream:
            data = stream.read()
        # A buffer has been encoded again as UTF-8, whatever its coding line says.
        source = data if node.file_bytes is None else data.decode("utf-8", "replace")
        session = self._session = self._session or PluginSession()
        path = absolute(node.file)
        for finding, text in session.check(node.file, source):
            if not self._disabled_here(finding, path) and not self._disabled_afar(session, finding):
                span = finding.span
                self.add_message(
                    finding.rule,
                    args=(text,),
                    line=span.line,
                    col_offset=span.column - 1,
                    end_lineno=span.end_line,
                    end_col_offset=span.end_column - 1,
                )
        if self.linter.is_message_enabled("useless-suppression") and self._is_named_in(data):
            # A comment on a cause is of use even if only another file's loop drives that cause.
            for finding in _findings_of_importers(session, path):
                self._disabled_here(finding, path)

    def _disabled_here(self, finding: Diagnosis, path: Path) -> bool:
        """Whether a comment in the current file disables the finding. Marks it as used."""
        if not self.linter.is_message_enabled(finding.rule):
            return False  # only `# pylint: enable` on its own line counts, and pylint sees to that
        lines = [line for at, line in _lines(finding) if at == path]
        disabled = [
            line for line in lines if not self.linter.is_message_enabled(finding.rule, line)
        ]
        for line in disabled:
            self.linter.add_ignored_message(finding.rule, line)
        return bool(disabled)

    def _disabled_afar(self, session: PluginSession, finding: Diagnosis) -> bool:
        return any(
            self._pragmas.disable(finding.rule, path, line, session.linter.sources)
            for path, line in _lines(finding)
            if path != finding.span.path
        )

    def _is_named_in(self, data: bytes) -> bool:
        names = [self.name, *self.msgs, *(rule.name for rule in all_rules())]
        return b"pylint:" in data and any(name.encode() in data for name in names)


def _lines(finding: Diagnosis) -> Iterator[tuple[Path, int]]:
    for span, statement in waypoints(finding):
        for line in range(statement.first_line, statement.last_line + 1):
            yield span.path, line


def _findings_of_importers(session: PluginSession, path: Path) -> list[Diagnosis]:
    linter = session.linter
    try:
        return [finding for other in linter.importers([path]) for finding in linter.check(other)]
    except Exception:  # it is reported when that file is checked, and must not end the run here
        return []
