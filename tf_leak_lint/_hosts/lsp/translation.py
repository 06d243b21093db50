"""Findings as the protocol's diagnostics, code actions and hovers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._checking.suppression import suppression_comment
from tf_leak_lint._fixes.applying.offers import Offers
from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._hosts.lsp.buffers import Checked
from tf_leak_lint._hosts.lsp.pages import link_to_page, summary_of
from tf_leak_lint._output.wording import path_to_cause
from tf_leak_lint._settings.selectors import UNREADABLE_FILE, UNUSED_SUPPRESSION
from tf_leak_lint._source.comments import comments
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span

SOURCE = "tf-leak-lint"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


class Translation:
    """Turns the findings of one check of one buffer into the protocol's types."""

    def __init__(
        self,
        checked: Checked,
        codec: PositionCodec,
        uri_of: Callable[[Span], str],
        offers: Callable[[], Offers],
    ) -> None:
        self._checked = checked
        self._codec = codec
        self._uri_of = uri_of
        self._offers = offers
        self._lines = cache(self._read_lines)

    def diagnostics(self) -> list[types.Diagnostic]:
        return [self._diagnostic(finding) for finding in self._checked.findings]

    def actions(
        self, wanted: types.Range, half_typed: Collection[Path] = ()
    ) -> Iterator[types.CodeAction]:
        """The quick fixes for a range. None edits a `half_typed` buffer, whose places are stale."""
        fixes = self._offers()
        for finding in self._checked.findings:
            span = finding.span
            if not (span.line - 1 <= wanted.end.line and wanted.start.line <= span.end_line - 1):
                continue
            if finding.cause.path not in half_typed and (fix := fixes.of(finding)):
                warning = " (changes results)" if fix.changes_results else " (unsafe)"
                title = fix.title + ("" if fix.safe else warning)
                yield self._action(title, finding, fix.edits, is_preferred=fix.safe)
            if edit := self._suppression(finding):
                yield self._action(f"Ignore {finding.rule} here", finding, (edit,))

    def hover(self, position: types.Position) -> types.Hover | None:
        for finding in self._checked.findings:
            extent = self._range(finding.span)
            if extent.start <= position < extent.end:
                page = types.MarkupContent(types.MarkupKind.Markdown, summary_of(finding.code))
                return types.Hover(page, extent)
        return None

    def workspace_edit(self, edits: Sequence[Edit]) -> types.WorkspaceEdit:
        content = self._checked.sources.content(edits[0].span.path)
        stored = content if isinstance(content, str) else content.decode("latin-1")
        line_end = "\r\n" if "\r\n" in stored else "\n"
        changes: dict[str, list[types.TextEdit]] = {}
        for span, text in edits:
            change = types.TextEdit(self._range(span), text.replace("\n", line_end))
            changes.setdefault(self._uri_of(span), []).append(change)
        return types.WorkspaceEdit(changes=changes)

    def _diagnostic(self, finding: Diagnosis) -> types.Diagnostic:
        measured = f"\nmeasured: {finding.measured}" if finding.measured else ""
        link = link_to_page(finding.code)
        return types.Diagnostic(
            range=self._range(finding.span),
            message=f"{finding.message}{measured}\nhelp: {finding.help}",
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            code_description=types.CodeDescription(link) if link else None,
            source=SOURCE,
            related_information=[
                types.DiagnosticRelatedInformation(
                    types.Location(self._uri_of(span), self._range(span)), text
                )
                for span, text in path_to_cause(finding)
            ],
        )

    def _action(
        self, title: str, finding: Diagnosis, edits: tuple[Edit, ...], is_preferred: bool = False
    ) -> types.CodeAction:
        return types.CodeAction(
            title=title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[self._diagnostic(finding)],
            is_preferred=is_preferred,
            edit=self.workspace_edit(edits),
        )

    def _suppression(self, finding: Diagnosis) -> Edit | None:
        """The edit that silences a finding with a comment.

        It goes on the first line of the statement that ends neither in a string nor in a backslash.
        """
        if finding.code in (UNREADABLE_FILE, UNUSED_SUPPRESSION):
            return None
        path, cell, statement = finding.span.path, finding.span.cell, finding.statement
        lines = self._lines(path, cell)
        addition = f"  {suppression_comment(finding.rule)}"
        for number in range(finding.span.line, statement.last_line + 1):
            line = lines[number - 1]
            trial = "\n".join(lines[statement.first_line - 1 : number]) + addition
            last = statement.first_line - 1 + max((c.line for c in comments(trial)), default=0)
            if last == number and not line.endswith("\\"):
                return Edit(
                    Span(path, cell, number, len(line) + 1, number, len(line) + 1), addition
                )
        return None

    def _range(self, span: Span) -> types.Range:
        return types.Range(
            self._position(span, span.line, span.column),
            self._position(span, span.end_line, span.end_column),
        )

    def _position(self, span: Span, line: int, column: int) -> types.Position:
        lines = self._lines(span.path, span.cell)
        before = lines[line - 1][: column - 1] if 0 < line <= len(lines) else ""
        return types.Position(max(line - 1, 0), self._codec.client_num_units(before))

    def _read_lines(self, path: Path, number: int | None) -> list[str]:
        try:
            cells = self._checked.sources.document(path).cells
        except Unreadable:
            return []
        return next((cell.text.split("\n") for cell in cells if cell.number == number), [])
