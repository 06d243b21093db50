"""Phrases that several formats and hosts share."""

from __future__ import annotations

from tf_leak_lint._checking.places import place
from tf_leak_lint._engine.report import Diagnosis, Note

_PATH_WIDTH = 90


def one_line(finding: Diagnosis) -> str:
    """What happens and what to write, for hosts that show a single line."""
    return " ".join(f"{finding.message}; {finding.help}{doubt(finding)}".split())


def doubt(finding: Diagnosis) -> str:
    """What ends the line of a finding that rests on less evidence."""
    return " (low confidence)" if finding.confidence == "low" else ""


def remarks(finding: Diagnosis) -> list[tuple[str, list[str]]]:
    """The labelled lines below a finding's message. A long path has one step a line."""
    steps = [f"{place(span)} {text}" for span, text in finding.trace]
    steps[1:] = [f"-> {step}" for step in steps[1:]]
    if len(joined := " ".join(steps)) <= _PATH_WIDTH:
        steps = [joined]
    measured = finding.measured or ""
    labelled = [("repeats", steps), ("measured", [measured]), ("help", [finding.help])]
    return [(label, lines) for label, lines in labelled if lines[0]]


def path_to_cause(finding: Diagnosis) -> tuple[Note, ...]:
    """The trace, ending on the cause, for hosts in which the user steps through it."""
    if not finding.trace or finding.trace[-1].span == finding.cause:
        return finding.trace
    return (*finding.trace, Note(finding.cause, "the cause"))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
