"""Apply edits to a file's content, changing no other byte."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._source.decoding import Unreadable, source_encoding
from tf_leak_lint._source.document import is_notebook
from tf_leak_lint._source.notebook_layout import NotebookLayout

_LINE_END = re.compile(r"\r\n?|\n")

Splice = tuple[int, int, str]  # a start, an end and the new text, in the file as it is stored


def apply_edits(path: Path, data: bytes, edits: Sequence[Edit]) -> bytes:
    """The edits must not overlap. Raises `Unreadable` when the encoding cannot carry them."""
    encoding = content_encoding(path, data)
    text = data.decode(encoding)
    try:
        if text.encode(encoding) == data:
            return _spliced(text, splices(path, text, edits)).encode(encoding)
    except UnicodeEncodeError:
        pass
    raise Unreadable(f"writing it back as {encoding} would change other characters")


def splices(
    path: Path, text: str, edits: Sequence[Edit], layout: NotebookLayout | None = None
) -> list[Splice]:
    """The edits with the file's own line ends, and for a notebook as JSON. They are in order."""
    if not is_notebook(path):
        return _in_text(text, edits)
    layout = layout or NotebookLayout(text)
    found = []
    for cell in sorted({edit.span.cell or 0 for edit in edits}):
        source = layout.source(cell)
        edited = _spliced(source, _in_text(source, [e for e in edits if e.span.cell == cell]))
        found.append(layout.with_source(cell, edited))
    return found


def content_encoding(path: Path, data: bytes) -> str:
    if is_notebook(path):
        return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    return source_encoding(data)


def _in_text(text: str, edits: Sequence[Edit]) -> list[Splice]:
    ends = list(_LINE_END.finditer(text))
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in ends)]

    def offset(line: int, column: int) -> int:
        return starts[line - 1] + column - 1 if line <= len(starts) else len(text)

    found = []
    for span, new in sorted(edits, key=lambda edit: edit.span[2:]):
        line_end = ends[min(span.line, len(ends)) - 1][0] if ends else "\n"
        start, end = offset(span.line, span.column), offset(span.end_line, span.end_column)
        found.append((start, end, new.replace("\n", line_end)))
    return found


def _spliced(text: str, changes: Sequence[Splice]) -> str:
    pieces, position = [], 0
    for start, end, new in changes:
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]
