"""TFL001: the finding for a file that cannot be checked."""

from __future__ import annotations

from pathlib import Path

from tf_leak_lint._checking.report import Diagnosis, Statement
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span


def unreadable(path: Path, cell: int | None, error: Unreadable) -> Diagnosis:
    span = Span(path, cell, error.line, 1, error.line, 1)
    statement = Statement(error.line, error.line, "", "")
    what = "file" if cell is None else "cell"
    return Diagnosis(
        code="TFL001",
        rule="unreadable-file",
        severity="error",
        message=f"this {what} was not checked: {error.reason}",
        help=f"mend the {what}, or leave the file out with the `exclude` setting",
        measured=None,
        span=span,
        statement=statement,
        cause=span,
        cause_statement=statement,
        trace=(),
        fix=None,
    )
