"""The file that is being fixed. What is worked out about it serves all its fixes."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable
from functools import cached_property

import libcst as cst
from libcst.metadata import FunctionScope, Scope

from tf_leak_lint._fixes.editing.imports import Imports
from tf_leak_lint._fixes.editing.lines import Lines
from tf_leak_lint._fixes.editing.liveness import Liveness
from tf_leak_lint._fixes.editing.tree import Declined, Tree
from tf_leak_lint._fixes.editing.variables import Use, Variables
from tf_leak_lint._source.document import Cell, Document

_WORD = re.compile(r"[^\W\d]\w*")


class File:
    def __init__(self, document: Document) -> None:
        cells = document.cells
        codes = [cell.code for cell in cells]
        try:
            self.tree = _joined(codes)
        except Declined:
            codes = [code if _parses(code) else re.sub(".", " ", code) for code in codes]
            self.tree = _joined(codes)
        self.cell_starts = [0, *itertools.accumulate(len(code) + 1 for code in codes)][:-1]
        self.layout = Lines(self.tree, self.cell_starts)
        # Magics and broken cells may use any variable that they name.
        self.unparsed_words = {
            word for cell, code in zip(cells, codes, strict=True) for word in _unparsed(cell, code)
        }
        self._liveness: dict[tuple[str, Scope | None], Liveness] = {}
        self._new_names: dict[tuple[Scope | None, str], Hashable] = {}

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.tree)

    def liveness(self, use: Use) -> Liveness:
        key = use.name, use.owner
        if key not in self._liveness:
            self._liveness[key] = Liveness(self.tree, self.variables.of(*key), use.owner)
        return self._liveness[key]

    def imports(self) -> Imports:
        return Imports(self.tree, self.variables, self.layout)

    def new_name(self, wanted: str, scope: Scope | None, purpose: Hashable) -> str:
        """A name for a variable of `scope`, or for an attribute, that hides and changes nothing.

        Fixes with the same `purpose` get the same name, and others never do.
        """
        local = scope if isinstance(scope, FunctionScope) else None
        for name in itertools.chain([wanted], (f"{wanted}_{n}" for n in itertools.count(2))):
            is_free = self._is_free(name, local) and name not in self.unparsed_words
            if is_free and self._new_names.setdefault((local, name), purpose) == purpose:
                break
        return name

    def _is_free(self, name: str, function: FunctionScope | None) -> bool:
        if function is None:
            return name not in self._identifiers
        uses = self.variables.within(function.node)
        return name not in function and all(use.name != name for use in uses)

    @cached_property
    def _identifiers(self) -> set[str]:
        return {name.value for name in self.tree.within(self.tree.module, cst.Name)}


def _joined(codes: list[str]) -> Tree:
    return Tree("".join(code + "\n" for code in codes))


def _parses(code: str) -> bool:
    try:
        return cst.parse_module(code + "\n").code == code + "\n"
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return False


def _unparsed(cell: Cell, code: str) -> list[str]:
    if cell.text == code:
        return []
    lines = zip(cell.text.split("\n"), code.split("\n"), strict=True)
    return [
        word for written, parsed in lines if written != parsed for word in _WORD.findall(written)
    ]
