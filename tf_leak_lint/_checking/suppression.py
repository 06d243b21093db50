"""The comments that silence findings: flake8's, and our own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.report import Diagnosis, Waypoint
from tf_leak_lint._errors import UsageError
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.selectors import code_prefix
from tf_leak_lint._source.comments import Comment, comments
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span

# As in flake8, anything but codes after `noqa` silences every rule.
_NOQA = re.compile(r"#\s*noqa(?::\s*((?:[A-Z]+[0-9]+[,\s]*)+))?", re.IGNORECASE)
# All that may be meant as our comment, so that a misspelt one can be pointed out.
_DIRECTIVE = re.compile(r"#\s*tf[-_]leak[-_]lint(?:\s*:|\s+ignore)[^#]*(?<!\s)", re.IGNORECASE)
_IGNORE_LISTED = re.compile(r"#\s*tf-leak-lint:\s*ignore\s*\[[,\s]*([^\],\s][^\]]*)\]")
_IGNORE_ALL = re.compile(r"#\s*tf-leak-lint:\s*ignore(?:\s+(?:--?\s.*|(?P<reason>\w.*)))?")
# A reason that reads like a rule is a list without its brackets.
_RULE_LIKE = re.compile(r"(?i)tfl|\d{3}|\w[-_]\w|\[|^\S+$")
_WORD = re.compile(r"[^,\s]+")


class Suppression(NamedTuple):
    """One rule that a comment names."""

    span: Span
    selector: str | None  # None for every rule
    is_noqa: bool = False
    is_malformed: bool = False

    @property
    def is_ours(self) -> bool:
        """Whether the comment is meant for this tool. A bare `noqa` may be for another."""
        return self.selector is not None or not self.is_noqa

    def silences(self, diagnosis: Diagnosis) -> bool:
        return self._names(diagnosis) and self.is_on(diagnosis)

    def is_on(self, diagnosis: Diagnosis) -> bool:
        # Another tool's comment on a loop must not hide all that the loop drives.
        stops = waypoints(diagnosis if self.is_ours else diagnosis._replace(path=()))
        return any(
            statement.first_line <= self.span.line <= statement.last_line
            and self.span.cell == span.cell
            and self.span.path == span.path
            for span, statement in stops
        )

    def flaw(self) -> str | None:
        """Why the comment can silence nothing, as a clause for the user."""
        if self.is_malformed:
            return f"is malformed, and silences nothing; write `{suppression_comment('RULE')}`"
        try:
            code_prefix(self.selector or "ALL")
        except UsageError as error:
            return f"names an {error}"
        return None

    def _names(self, diagnosis: Diagnosis) -> bool:
        if self.is_malformed:
            return False
        if self.selector is None or self.selector.lower() in (diagnosis.rule, "all"):
            return True
        return len(self.selector) >= len("TFL") and diagnosis.code.startswith(self.selector.upper())


class Suppressions:
    """The suppressions of a project's files, each file scanned when first asked about."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._by_path: dict[Path, list[Suppression]] = {}

    def in_file(self, path: Path) -> list[Suppression]:
        if path not in self._by_path:
            self._by_path[path] = list(self._scan(path))
        return self._by_path[path]

    def on(self, diagnosis: Diagnosis) -> list[Suppression]:
        """The suppressions on the statements of a finding's path, whichever rules they name."""
        paths = dict.fromkeys(span.path for span, _ in waypoints(diagnosis))
        return [found for path in paths for found in self.in_file(path) if found.is_on(diagnosis)]

    def silence(self, diagnosis: Diagnosis, *, with_noqa: bool) -> bool:
        return any(
            found.silences(diagnosis) and (with_noqa or not found.is_noqa)
            for found in self.on(diagnosis)
        )

    def _scan(self, path: Path) -> Iterator[Suppression]:
        try:
            cells = self._sources.document(path).cells
        except Unreadable:
            return
        for cell in cells:
            folded = cell.code.lower()
            if "leak" in folded or "noqa" in folded:
                for comment in comments(cell.code):
                    yield from _in_comment(path, cell.number, comment)


def waypoints(diagnosis: Diagnosis) -> tuple[Waypoint, ...]:
    """The finding's own statement, its cause's, and the loops and calls that lead there."""
    return (
        Waypoint(diagnosis.span, diagnosis.statement),
        Waypoint(diagnosis.cause, diagnosis.cause_statement),
        *diagnosis.path,
    )


def suppression_comment(rule: str) -> str:
    return f"# tf-leak-lint: ignore[{rule}]"


def _in_comment(path: Path, cell: int | None, comment: Comment) -> Iterator[Suppression]:
    def span(match: re.Match[str]) -> Span:
        start, end = (comment.column + offset for offset in match.span())
        return Span(path, cell, comment.line, start, comment.line, end)

    for noqa in _NOQA.finditer(comment.text):
        if noqa[1] is None:
            yield Suppression(span(noqa), None, is_noqa=True)
            continue
        for word in _WORD.finditer(comment.text, *noqa.span(1)):
            if word[0].upper().startswith("TFL"):
                yield Suppression(span(word), word[0], is_noqa=True)
    for directive in _DIRECTIVE.finditer(comment.text):
        if listed := _IGNORE_LISTED.match(comment.text, *directive.span()):
            for word in _WORD.finditer(comment.text, *listed.span(1)):
                yield Suppression(span(word), word[0])
        else:
            yield Suppression(span(directive), None, is_malformed=not _ignores_all(directive[0]))


def _ignores_all(directive: str) -> bool:
    match = _IGNORE_ALL.fullmatch(directive)
    return match is not None and not _RULE_LIKE.search(match["reason"] or "")
