"""The "fix all" action: which fixes a request gets, and their edits to one buffer."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._fixes.applying.checks import Fixable
from tf_leak_lint._fixes.applying.drafts import Drafts
from tf_leak_lint._fixes.applying.no_new_findings import apply_fixes
from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._source.document import Cell, read_document
from tf_leak_lint._source.span import Span

_IN_NOTEBOOK = "notebook.source.fixAll.tf-leak-lint"
KINDS = ("source.fixAll.tf-leak-lint", _IN_NOTEBOOK)


class FixAll(NamedTuple):
    kind: str
    takes_unsafe: bool

    @classmethod
    def asked_for(cls, context: types.CodeActionContext) -> FixAll | None:
        """The action that a request asks for, if any.

        A plain `source.fixAll` on save was set up for other tools, so it gets only safe fixes.
        """
        only = context.only or ()
        for kind in KINDS:
            if any(f"{kind}.".startswith(f"{asked}.") for asked in only):
                is_invoked = context.trigger_kind == types.CodeActionTriggerKind.Invoked
                return cls(kind, takes_unsafe=is_invoked or kind in only)
        return None

    @property
    def title(self) -> str:
        return "Fix all tf-leak-lint findings" + (" (unsafe)" if self.takes_unsafe else "")

    def edits(self, texts: dict[Path, str], path: Path, cell: int | None) -> list[Edit]:
        """What `--fix` would do to this buffer alone, given the texts of all that are open."""

        def is_wanted(finding: Fixable) -> bool:
            plan = finding.fix
            is_in_scope = self.kind == _IN_NOTEBOOK or finding.span.cell == cell
            if plan is None or plan.path != path or not is_in_scope:
                return False
            return plan.safe or (self.takes_unsafe and not plan.changes_results)

        buffers = {at: text.encode("utf-8", "replace") for at, text in texts.items()}
        drafts = Drafts(Linter(Sources(buffers), SettingsResolver()), buffers, [path])
        drafts.watch([path])
        apply_fixes(drafts, is_wanted)
        if path not in drafts.fixed or path in drafts.failures:
            return []
        before = read_document(path, texts[path]).cells
        after = read_document(path, drafts.fixed[path].after.decode()).cells
        return [edit for pair in zip(before, after, strict=True) for edit in _changes(path, *pair)]


def _changes(path: Path, before: Cell, after: Cell) -> Iterator[Edit]:
    """Edits for the lines that differ, so that the cursor and breakpoints stay in place."""
    old, new = (re.split(r"(?<=\n)", cell.text) for cell in (before, after))

    def start_of(index: int) -> tuple[int, int]:
        return (index + 1, 1) if index < len(old) else (len(old), len(old[-1]) + 1)

    for tag, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            span = Span(path, before.number, *start_of(start), *start_of(end))
            yield Edit(span, "".join(new[first:last]))
