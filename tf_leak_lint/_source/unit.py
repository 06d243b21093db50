"""A parsed file: its tree, and the way back from a node to its text and place."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from tf_leak_lint._source import ir
from tf_leak_lint._source.document import Cell, Document, Unreadable
from tf_leak_lint._source.lower_statements import StatementLowering
from tf_leak_lint._source.parser import parse


class Unit:
    """Build it on a deep stack. A cell that does not parse is left out, and named in `errors`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.code = "".join(cell.code + "\n" for cell in document.cells)
        self.module = ir.Module()
        self.errors: list[tuple[Cell, Unreadable]] = []
        self._cell_starts: list[int] = []
        start = 0
        for cell in document.cells:
            self._cell_starts.append(start)
            try:
                statements, code = parse(cell.code)
            except Unreadable as error:
                self.errors.append((cell, error))
            else:
                lowering = StatementLowering(self.code[:start] + code + "\n", start, self.module)
                self.module.body += lowering.lines(statements)
            start += len(cell.code) + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.code))]

    def place(self, offset: int) -> tuple[int | None, int, int]:
        """The cell, line and column of an offset."""
        index = bisect_right(self._cell_starts, offset) - 1
        line = bisect_right(self._line_starts, offset)
        first_line = bisect_right(self._line_starts, self._cell_starts[index])
        column = offset - self._line_starts[line - 1] + 1
        return self.document.cells[index].number, line - first_line + 1, column

    def text(self, node: ir.Node) -> str:
        return self.code[node.start : node.end]
