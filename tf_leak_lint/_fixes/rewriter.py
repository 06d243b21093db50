"""Works out the edits for the plans of one file."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.changes import calls, compiled_models, decorators, methods, moves, steps
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.tree import Declined, Replacement
from tf_leak_lint._source.document import Document

__all__ = ["CellEdit", "Declined", "Rewriter"]

_CHANGES: dict[type, Callable[[Any, File], list[Replacement]]] = {
    plans.AssignResult: calls.assign_result,
    plans.CacheCall: decorators.cache_call,
    plans.CallInstead: calls.call_instead,
    plans.CallOnEachBatch: calls.call_on_each_batch,
    plans.CallOnResult: calls.call_on_result,
    plans.CompileModel: compiled_models.compile_model,
    plans.Decorate: decorators.decorate,
    plans.ExtractStep: steps.extract_step,
    plans.Hoist: moves.hoist,
    plans.MakeMethod: methods.make_method,
    plans.PassAsTensors: calls.pass_as_tensors,
    plans.Rename: calls.rename,
    plans.SetKeyword: calls.set_keyword,
}


class CellEdit(NamedTuple):
    """Lines and columns count from 1 within the cell, and the end is exclusive."""

    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Rewriter:
    """Use it on a deep stack. The file is parsed, and its scopes are found, at most once."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def edits(self, change: plans.Change) -> list[CellEdit]:
        """In order, and not overlapping. Raises `Declined`."""
        changes = change.changes if isinstance(change, plans.Together) else [change]
        replacements = [each for one in changes for each in _CHANGES[type(one)](one, self._file)]
        return [self._in_cell(each) for each in sorted(replacements, key=lambda each: each[:2])]

    @cached_property
    def _file(self) -> File:
        return File(self._document)

    def _in_cell(self, replacement: Replacement) -> CellEdit:
        index = bisect_right(self._file.cell_starts, replacement.start) - 1
        cell = self._document.cells[index]
        start, end = (offset - self._file.cell_starts[index] for offset in replacement[:2])
        if end > len(cell.code):
            raise Declined("the edit crosses the end of a cell")
        (line, column), (end_line, end_column) = _place(cell.code, start), _place(cell.code, end)
        if cell.text != cell.code:
            # The parser sees `!ls` as `pass`, and an edit of that line would write this back.
            is_line_insertion = start == end and column == 1 and replacement.text.endswith("\n")
            touched = slice(0 if is_line_insertion else end_line)
            written, parsed = (text.split("\n")[touched][line - 1 :] for text in cell[1:])
            if written != parsed or "\f" in cell.code:
                raise Declined("the edit touches a line that holds a magic")
        return CellEdit(cell.number, line, column, end_line, end_column, replacement.text)


def _place(code: str, offset: int) -> tuple[int, int]:
    return code.count("\n", 0, offset) + 1, offset - code.rfind("\n", 0, offset)
