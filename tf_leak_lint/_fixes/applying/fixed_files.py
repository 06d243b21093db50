"""A file's content with several fixes in it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._fixes.applying.splicing import apply_edits
from tf_leak_lint._fixes.edits import Edit, Fix
from tf_leak_lint._project.sources import CHANGED_MEANWHILE, Sources
from tf_leak_lint._project.writing import write_atomically
from tf_leak_lint._source.compiling import compiles
from tf_leak_lint._source.document import Document, Unreadable, read_document
from tf_leak_lint._source.span import Span

_CHANGED = "it changed while it was being checked"


class FixRefused(Exception):
    """The file stays as it is, for this reason."""


class FixedFile(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    fixes: int

    def save(self) -> None:
        target = Path(os.path.realpath(self.path))
        try:
            if target.read_bytes() != self.before:
                raise FixRefused(_CHANGED)
            write_atomically(target, self.after)
        except OSError as error:
            raise FixRefused(error.strerror) from None


def fixed_file(sources: Sources, path: Path, fixes: list[Fix]) -> FixedFile:
    """Nothing is written. The fixes must be `compatible`. Raises `FixRefused`."""
    try:
        data = sources.content(path)
        if sources.state(path) == CHANGED_MEANWHILE or isinstance(data, str):
            raise FixRefused(_CHANGED)
        draft = apply_edits(path, data, list(dict.fromkeys(e for fix in fixes for e in fix.edits)))
        if _broken_cells(read_document(path, draft)) - _broken_cells(sources.document(path)):
            raise FixRefused("the result would not parse")
    except Unreadable as error:
        raise FixRefused(error.reason) from None
    return FixedFile(path, data, draft, len(fixes))


def _broken_cells(document: Document) -> set[int | None]:
    return {cell.number for cell in document.cells if not compiles(cell.code)}


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Those that can be applied together. They may share an edit, such as a new import."""
    chosen = []
    taken: set[Edit] = set()
    by_line: dict[tuple[Path, int | None, int], list[Edit]] = defaultdict(list)
    for fix in fixes:
        own = [edit for edit in fix.edits if edit not in taken]
        placed = [(edit, by_line[line]) for edit in own for line in _lines(edit.span)]
        if own and not any(_clash(edit, other) for edit, others in placed for other in others):
            chosen.append(fix)
            taken.update(own)
            for edit, others in placed:
                if not _is_definition(edit) or not others:  # one stands for all at its place
                    others.append(edit)
    return chosen


def _lines(span: Span) -> Iterator[tuple[Path, int | None, int]]:
    return ((span.path, span.cell, line) for line in range(span.line, span.end_line + 1))


def _clash(one: Edit, other: Edit) -> bool:
    first, second = one.span, other.span
    touch = first[2:4] <= second[4:] and second[2:4] <= first[4:]
    return touch and not (_is_definition(one) and _is_definition(other))


def _is_definition(edit: Edit) -> bool:
    """Whole lines that are added, and that a blank line sets apart from what follows."""
    return edit.span[2:4] == edit.span[4:] and edit.span.column == 1 and edit.text.endswith("\n\n")
