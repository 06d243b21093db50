"""A finding as the Python API and the JSON output give it."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._project.paths import relative


@dataclass(frozen=True)
class Cause:
    path: str
    cell: int | None
    line: int


@dataclass(frozen=True)
class Step:
    path: str
    cell: int | None
    line: int
    note: str


@dataclass(frozen=True)
class Doubt:
    """The link of a finding's claim that the source does not show."""

    link: str
    claim: str


@dataclass(frozen=True)
class Finding:
    """One problem. The fields are those of the JSON output, but for `fix`.

    Paths are relative to the working directory. Lines, columns and cells count from 1, columns
    count code points, and `end_column` is one past the last.
    """

    code: str
    rule: str
    severity: str
    message: str
    help: str
    measured: str | None
    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    cause: Cause
    trace: tuple[Step, ...]
    confidence: str = "high"  # or "low"
    doubt: Doubt | None = None  # why the confidence is low


def public_finding(diagnosis: Diagnosis) -> Finding:
    span, cause = diagnosis.span, diagnosis.cause
    return Finding(
        code=diagnosis.code,
        rule=diagnosis.rule,
        severity=diagnosis.severity,
        message=diagnosis.message,
        help=diagnosis.help,
        measured=diagnosis.measured,
        path=relative(span.path),
        cell=span.cell,
        line=span.line,
        column=span.column,
        end_line=span.end_line,
        end_column=span.end_column,
        cause=Cause(relative(cause.path), cause.cell, cause.line),
        trace=tuple(
            Step(relative(at.path), at.cell, at.line, text) for at, text in diagnosis.trace
        ),
        confidence=diagnosis.confidence,
        doubt=diagnosis.missing_link and Doubt(*diagnosis.missing_link),
    )
