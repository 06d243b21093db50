"""The edits that mend a finding. Only a host that shows or applies them asks, as that is slow."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tf_leak_lint._engine.report import Diagnosis, Edit, Fix, Span
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.deep_stack import on_deep_stack
from tf_leak_lint._source.document import Unreadable

if TYPE_CHECKING:
    from tf_leak_lint._fixes.rewriter import Rewriter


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
        from tf_leak_lint._fixes.rewriter import Declined, Rewriter  # libcst is slow to import

        try:
            if plan.path not in self._rewriters:
                self._rewriters[plan.path] = Rewriter(self._sources.document(plan.path))
            edits = on_deep_stack(lambda: self._rewriters[plan.path].edits(plan.change))
        except (Declined, Unreadable):
            return None
        placed = (Edit(Span(plan.path, *edit[:5]), edit.text) for edit in edits)
        return Fix(plan.title, plan.safe, tuple(placed), plan.changes_results)
