"""Withhold fixes that would rewrite IPython's own syntax."""

from __future__ import annotations

from tf_leak_lint._engine.report import Diagnosis, Fix, Span
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.document import Cell, Unreadable


def sparing_magics(diagnosis: Diagnosis, sources: Sources) -> Diagnosis:
    """The engine sees `!ls` as `pass`, and a fix that moved the line would write that back."""
    if not isinstance(diagnosis.fix, Fix) or diagnosis.span.cell is None:
        return diagnosis
    try:
        cells = {cell.number: cell for cell in sources.document(diagnosis.span.path).cells}
    except Unreadable:
        cells = {}
    spans = [edit.span for edit in diagnosis.fix.edits]
    if all(span.cell in cells and _is_plain(cells[span.cell], span) for span in spans):
        return diagnosis
    return diagnosis._replace(fix=None)


def _is_plain(cell: Cell, span: Span) -> bool:
    last = span.end_line - 1 if span.end_column == 1 else span.end_line
    lines = slice(span.line - 1, max(last, span.line))
    return cell.text.split("\n")[lines] == cell.code.split("\n")[lines]
