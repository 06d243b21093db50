"""Places as messages name them: relative to the working directory, like every other path."""

from __future__ import annotations

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._project.paths import relative
from tf_leak_lint._source.span import Span


def place(span: Span) -> str:
    """`train.py:12`, or `train.ipynb:cell 3:12` as ruff writes it."""
    cell = "" if span.cell is None else f":cell {span.cell}"
    return f"{relative(span.path)}{cell}:{span.line}"


def far_cause(diagnosis: Diagnosis) -> str:
    """The end of a finding's message that names its cause, if that is in another file."""
    is_far = diagnosis.cause.path != diagnosis.span.path
    return f" (in {place(diagnosis.cause)})" if is_far else ""
