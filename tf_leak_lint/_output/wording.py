"""Phrases that several formats and hosts share."""

from __future__ import annotations

from collections.abc import Sequence

from tf_leak_lint._checking.places import place
from tf_leak_lint._checking.report import Diagnosis, Note
from tf_leak_lint._source.span import Span

_PATH_WIDTH = 90


def one_line(finding: Diagnosis) -> str:
    """What happens and what to write, for hosts that show a single line."""
    return " ".join(f"{finding.message}; {finding.help}{doubt(finding)}".split())


def doubt(finding: Diagnosis) -> str:
    """What ends the line of a finding that rests on less evidence."""
    link = finding.missing_link
    return f" (low confidence: the source does not show that {link.claim})" if link else ""


def remarks(finding: Diagnosis, drivers: Sequence[Span] = ()) -> list[tuple[str, list[str]]]:
    """The labelled lines below a finding's message. `drivers` are listed if there are several."""
    is_only_the_cause = [note.span for note in finding.trace] == [finding.cause]
    steps = [] if is_only_the_cause else [f"{place(span)} {text}" for span, text in finding.trace]
    labelled = [
        ("repeats", _fitted(steps, " -> ")),
        ("driven from", _fitted(list(map(place, drivers)) if drivers[1:] else [], ", ")),
        ("measured", [finding.measured or ""]),
        ("help", [finding.help]),
    ]
    return [(label, lines) for label, lines in labelled if lines[0]]


def _fitted(items: list[str], separator: str) -> list[str]:
    """On one line if they fit, or else one a line, with any arrows in the margin."""
    if len(joined := separator.join(items)) <= _PATH_WIDTH:
        return [joined]
    return [items[0], *(f"{separator.strip(', '):2} {item}" for item in items[1:])]


def path_to_cause(finding: Diagnosis) -> tuple[Note, ...]:
    """The trace, ending on the cause, for hosts in which the user steps through it."""
    if not finding.trace or finding.trace[-1].span == finding.cause:
        return finding.trace
    return (*finding.trace, Note(finding.cause, "the cause"))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
