"""Positions in a file as CI services see it: to them a notebook is a JSON file with no cells."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.decoding import Unreadable, decode_utf8
from tf_leak_lint._source.notebook_layout import NotebookLayout
from tf_leak_lint._source.span import Span


class Region(NamedTuple):
    line: int
    end_line: int
    columns: tuple[int, int] | None


class Regions:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._layouts: dict[Path, NotebookLayout] = {}

    def of(self, span: Span) -> Region:
        if span.cell is None:
            return Region(span.line, span.end_line, (span.column, span.end_column))
        try:
            layout = self._layout(span.path)
            first, last = (layout.file_line(span.cell, at) for at in (span.line, span.end_line))
        except (Unreadable, ValueError, LookupError):  # it changed after it was checked
            first = last = 1
        return Region(first, last, None)

    def _layout(self, path: Path) -> NotebookLayout:
        if path not in self._layouts:
            data = self._sources.content(path)
            self._layouts[path] = NotebookLayout(
                data if isinstance(data, str) else decode_utf8(data)
            )
        return self._layouts[path]


def cell_prefix(finding: Diagnosis) -> str:
    """Tells the reader the place that a region cannot."""
    span = finding.span
    return "" if span.cell is None else f"cell {span.cell}, line {span.line}: "
