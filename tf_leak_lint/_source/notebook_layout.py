"""Where a cell's source lies in a notebook's JSON text, to point at it and to edit it in place."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

_GAP = re.compile(r"[\s\ufeff,:]*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_DECODER = json.JSONDecoder()


class _Value(NamedTuple):
    start: int
    end: int


class NotebookLayout:
    """Finds cells in a notebook's JSON. The text must be one that `code_cells` accepts."""

    def __init__(self, text: str) -> None:
        self._text = text
        top = self._members(self._skip(0))
        sheets = [top] if self._is_list(top.get("cells")) else []
        sheets = sheets or [self._members(at.start) for at in self._items(top["worksheets"].start)]
        cells = [cell for sheet in sheets for cell in self._items(sheet["cells"].start)]
        self._cells = dict(enumerate(cells, 1))
        self._source_value = cache(self._find_source)  # finding it reads the outputs too

    def source(self, cell: int) -> str:
        """A cell's source, with its line ends unchanged."""
        return "".join(map(self._string, self._literals(cell)))

    def file_line(self, cell: int, line: int) -> int:
        """The line of the file that holds a line of a cell."""
        start = self._cells[cell].start
        for literal in self._literals(cell):
            start = literal.start
            line -= self._string(literal).count("\n")
            if line < 1:
                break
        return bisect_left(self._line_ends, start) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer("\n", self._text)]

    def with_source(self, cell: int, source: str) -> tuple[int, int, str]:
        """The start and end of the text to replace, and the JSON, to give a cell a new source."""
        literals = self._literals(cell)
        return literals[0].start, literals[-1].end, self._encode(cell, source)

    def _encode(self, cell: int, source: str) -> str:
        literals = self._literals(cell)
        as_written = {self._string(at): self._text[at.start : at.end] for at in literals}
        is_ascii = self._text.isascii()
        whole = self._source_value(cell)
        if whole is None or not self._is_list(whole):
            return json.dumps(source, ensure_ascii=is_ascii)
        if len(literals) > 1:
            separator = self._text[literals[0].end : literals[1].start]
        else:
            separator = "," + self._text[whole.start + 1 : literals[0].start]
        return separator.join(
            as_written.get(line) or json.dumps(line, ensure_ascii=is_ascii)
            for line in _LINE.findall(source)
        )

    def _find_source(self, cell: int) -> _Value | None:
        members = self._members(self._cells[cell].start)
        return members.get("source") or members.get("input")

    def _literals(self, cell: int) -> list[_Value]:
        whole = self._source_value(cell)
        if whole is None:
            return []
        return list(self._items(whole.start)) if self._is_list(whole) else [whole]

    def _is_list(self, value: _Value | None) -> bool:
        return value is not None and self._text[value.start] == "["

    def _string(self, value: _Value) -> str:
        return str(json.loads(self._text[value.start : value.end]))

    def _members(self, start: int) -> dict[str, _Value]:
        items = self._items(start)
        return {self._string(key): next(items) for key in items}

    def _items(self, start: int) -> Iterator[_Value]:
        """The values of the array, or the keys and values of the object, that opens at `start`."""
        start = self._skip(start + 1)
        while self._text[start] not in "]}":
            _, end = _DECODER.raw_decode(self._text, start)
            yield _Value(start, end)
            start = self._skip(end)

    def _skip(self, start: int) -> int:
        gap = _GAP.match(self._text, start)
        return gap.end() if gap else start
