"""The edits that mend a finding. Only a host that shows or applies them asks, as that is slow."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.edits import Edit, Fix
from tf_leak_lint._fixes.plans import Plan
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.sources import Sources, digest
from tf_leak_lint._source.deep_stack import on_deep_stack
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span

if TYPE_CHECKING:
    from tf_leak_lint._fixes.rewriter import Rewriter

_KIND = "edits"
# Each is a cell, its lines and columns, and the new text. None if the code allows no fix.
_Edits = Sequence[tuple[int | None, int, int, int, int, str]] | None


class Fixes:
    """For one state of the project. Two fixes from one of these never bring the same new name."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._rewriters: dict[Path, Rewriter] = {}

    def of(self, finding: Diagnosis) -> Fix | None:
        """None if it has no plan, or if the code as it is written does not allow that."""
        plan = finding.fix
        if plan is None:
            return None
        return _fix(plan, self.edits(plan))

    def edits(self, plan: Plan) -> _Edits:
        from tf_leak_lint._fixes.rewriter import Declined, Rewriter  # libcst is slow to import

        try:
            if plan.path not in self._rewriters:
                self._rewriters[plan.path] = Rewriter(self._sources.document(plan.path))
            return on_deep_stack(lambda: self._rewriters[plan.path].edits(plan.change))
        except (Declined, Unreadable):
            return None


def fixes_to_report(
    findings: Sequence[Diagnosis], sources: Sources, cache: CacheFolder | None
) -> list[Fix | None]:
    """One for each finding. They may come from the cache, so never apply them."""
    by_file: dict[Path, list[Plan]] = {}
    for finding in findings:
        if finding.fix is not None:
            by_file.setdefault(finding.fix.path, []).append(finding.fix)
    edits = {path: iter(_edits_in(path, plans, sources, cache)) for path, plans in by_file.items()}
    return [one.fix and _fix(one.fix, next(edits[one.fix.path])) for one in findings]


def _edits_in(
    path: Path, plans: list[Plan], sources: Sources, cache: CacheFolder | None
) -> list[_Edits]:
    """They are stored together, since each fix's new names depend on those before it."""
    try:
        key = digest(repr((sources.document(path).cells, plans)))
    except Unreadable:
        return [None] * len(plans)
    if cache is not None and (stored := cache.read(path, _KIND, key)):
        with contextlib.suppress(ValueError):
            edits: list[_Edits] = json.loads(stored)
            return edits
    edits = list(map(Fixes(sources).edits, plans))
    if cache is not None:
        cache.write(path, _KIND, json.dumps(edits).encode(), key)
    return edits


def _fix(plan: Plan, edits: _Edits) -> Fix | None:
    if edits is None:
        return None
    placed = (Edit(Span(plan.path, *edit[:5]), edit[5]) for edit in edits)
    return Fix(plan.title, plan.safe, tuple(placed), plan.changes_results)
