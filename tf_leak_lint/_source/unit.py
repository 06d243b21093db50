"""A parsed file: its tree, and the way back from a node to its text and place."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from tf_leak_lint._source import ir, ir_codec, outline
from tf_leak_lint._source.document import Cell, Document, Unreadable
from tf_leak_lint._source.reads import BODY, CODE, GLOBAL, TEXT, ReadLog


class Unit:
    """A lowered file. Build it on a deep stack.

    A cell that does not parse is left out, and named in `errors`. Whatever is read of the file
    beyond its outline goes into the log.
    """

    def __init__(
        self, document: Document, log: ReadLog | None = None, encoded: list[str] | None = None
    ) -> None:
        self.document = document
        self.path = document.path
        self.log = log or ReadLog()
        self.errors: list[tuple[Cell, Unreadable]] = []
        self._name = str(self.path)
        self._code = "".join(cell.code + "\n" for cell in document.cells)
        self._cell_starts = [0, *accumulate(len(cell.code) + 1 for cell in document.cells)][:-1]
        self.module: ir.Module = ir_codec.decode(encoded[0]) if encoded else self._lower()
        functions = [one.function for one in outline.outermost_definitions(self.module.body)]
        self._encoded_bodies = dict(zip(functions, encoded[1:], strict=True)) if encoded else {}
        for function in functions:
            function.before_reading = self._open

    def _lower(self) -> ir.Module:
        # A run that finds its files in the cache does not import these.
        from tf_leak_lint._source.lower_statements import StatementLowering, repeated
        from tf_leak_lint._source.parser import parse

        module = ir.Module()
        assigned: list[str] = []
        for cell, start in zip(self.document.cells, self._cell_starts, strict=True):
            try:
                statements, code = parse(cell.code)
            except Unreadable as error:
                self.errors.append((cell, error))
            else:
                lowering = StatementLowering(self._code[:start] + code + "\n", start, module)
                module.body += lowering.lines(statements)
                module.is_python2 |= code is not cell.code
                assigned += lowering.assigned
        module.reassigned = repeated(assigned)
        return module

    def _open(self, function: ir.Function) -> None:
        self.log.add((self._name, BODY, function.qualified_name))
        if function in self._encoded_bodies:
            function.statements = ir_codec.decode(self._encoded_bodies.pop(function))

    def note_global(self, name: str | None) -> None:
        """Logs that the analysis looked for this global, or with None for all of them."""
        self.log.add((self._name, CODE) if name is None else (self._name, GLOBAL, name))

    @cached_property
    def parts(self) -> outline.Parts | None:
        """The file's outline and function bodies, or None if its text cannot be split."""
        if self.errors or self.module.is_python2:
            return None
        return outline.parts(self._code, self.module)

    @property
    def code(self) -> str:
        self.log.add((self._name, TEXT))
        return self._code

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._code))]

    def place(self, offset: int) -> tuple[int | None, int, int]:
        """The cell, line and column of an offset."""
        self.log.add((self._name, TEXT))
        index = bisect_right(self._cell_starts, offset) - 1
        line = bisect_right(self._line_starts, offset)
        first_line = bisect_right(self._line_starts, self._cell_starts[index])
        column = offset - self._line_starts[line - 1] + 1
        return self.document.cells[index].number, line - first_line + 1, column

    def text(self, node: ir.Node) -> str:
        text = self._code[node.start : node.end]
        if "\n" in text:  # only then can it hold a comment
            self.log.add((self._name, TEXT))
        return text
