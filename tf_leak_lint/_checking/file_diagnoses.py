"""The diagnoses about a file itself that are made outside the engine."""

from __future__ import annotations

from pathlib import Path

from tf_leak_lint._checking.report import Diagnosis, Statement
from tf_leak_lint._checking.suppression import Suppression
from tf_leak_lint._settings.selectors import UNREADABLE_FILE, UNUSED_SUPPRESSION
from tf_leak_lint._source.span import Span


def unused_suppression(suppression: Suppression) -> Diagnosis:
    selector = f" of `{suppression.selector}`" if suppression.selector else ""
    flaw = suppression.flaw()
    message = f"the suppression {flaw}" if flaw else f"the suppression{selector} silences nothing"
    advice = "mend it or remove it" if flaw else "remove it"
    return _at(suppression.span, UNUSED_SUPPRESSION, "unused-suppression", message, advice)


def not_checked(path: Path, reason: str) -> Diagnosis:
    """An error as a `TFL001` finding, for hosts that can show nothing but findings."""
    span = Span(path, None, 1, 1, 1, 1)
    message = f"the file was not checked: {reason}"
    advice = "`tf-leak-lint check --verbose` on this file shows more"
    return _at(span, UNREADABLE_FILE, "unreadable-file", message, advice)._replace(severity="error")


def _at(span: Span, code: str, rule: str, message: str, advice: str) -> Diagnosis:
    statement = Statement(span.line, span.line, "", "")
    return Diagnosis(
        code, rule, "warning", message, advice, None, span, statement, span, statement, (), None
    )
