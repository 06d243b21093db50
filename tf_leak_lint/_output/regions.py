"""Positions in a file as CI services see it: to them a notebook is a JSON file with no cells."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.applying.splicing import Splice, content_encoding, splices
from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.document import Unreadable, is_notebook
from tf_leak_lint._source.notebook_layout import NotebookLayout
from tf_leak_lint._source.span import Span


class Region(NamedTuple):
    line: int
    end_line: int
    columns: tuple[int, int] | None


class StoredFile:
    """A file's text as it is on disk. A notebook's can be very long, so each part is found once."""

    def __init__(self, path: Path, data: bytes | str) -> None:
        text = data if isinstance(data, str) else data.decode(content_encoding(path, data))
        self._text = text.removeprefix("\ufeff")
        self._path = path

    @cached_property
    def layout(self) -> NotebookLayout:
        return NotebookLayout(self._text)

    def splices(self, edits: Sequence[Edit]) -> list[Splice]:
        layout = self.layout if is_notebook(self._path) else None
        return splices(self._path, self._text, edits, layout)

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        # A search for one character is many times faster than one for either of two.
        line_end = r"\r\n?|\n" if "\r" in self._text else "\n"
        return [0, *(end.end() for end in re.finditer(line_end, self._text))]


class Regions:
    def __init__(self, sources: Sources) -> None:
        self.stored = cache(lambda path: StoredFile(path, sources.content(path)))

    def of(self, span: Span) -> Region:
        if span.cell is None:
            return Region(span.line, span.end_line, (span.column, span.end_column))
        try:
            layout = self.stored(span.path).layout
            first, last = (layout.file_line(span.cell, at) for at in (span.line, span.end_line))
        except (Unreadable, ValueError, LookupError):  # it changed after it was checked
            first = last = 1
        return Region(first, last, None)


def cell_prefix(finding: Diagnosis) -> str:
    """Tells the reader the place that a region cannot."""
    span = finding.span
    return "" if span.cell is None else f"cell {span.cell}, line {span.line}: "
