"""The edits that mend a finding. Only a host that shows or applies them asks, as that is slow."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tf_leak_lint._fixes.applying.checks import Checks, Fixable
from tf_leak_lint._fixes.applying.other_callers import OtherCallers
from tf_leak_lint._fixes.edits import Edit, Fix
from tf_leak_lint._fixes.plans import Plan
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.deep_stack import on_deep_stack
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span

if TYPE_CHECKING:
    from tf_leak_lint._fixes.rewriter import Rewriter


class HeldBack(Exception):
    """A plan gives no fix, for this reason."""


class Writer:
    """Writes plans out as edits. Two fixes from one writer never bring the same new name."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._rewriters: dict[Path, Rewriter] = {}

    def fix(self, plan: Plan) -> Fix:
        """Whatever its obstacles. Raises `HeldBack` if the code as written does not allow it."""
        from tf_leak_lint._fixes.rewriter import Declined, Rewriter  # libcst is slow to import

        try:
            if plan.path not in self._rewriters:
                self._rewriters[plan.path] = Rewriter(self._sources.document(plan.path))
            edits = on_deep_stack(lambda: self._rewriters[plan.path].edits(plan.change))
        except (Declined, Unreadable) as error:
            raise HeldBack(str(error)) from None
        placed = (Edit(Span(plan.path, *edit[:5]), edit.text) for edit in edits)
        return Fix(plan.title, plan.safe, tuple(placed), plan.changes_results)


class Offers:
    """The fixes that nothing stands in the way of, for one state of the project."""

    def __init__(self, checks: Checks) -> None:
        self._writer, self._others = Writer(checks.sources), OtherCallers(checks)
        self.held_back: dict[Span, str] = {}  # by cause: the reasons that a help cannot give
        self.faults: dict[Path, Exception] = {}  # each costs the fixes of that file

    def of(self, finding: Fixable) -> Fix | None:
        plan = finding.fix
        if plan is None or plan.obstacles or plan.path in self.faults:
            return None
        try:
            if other := self._others.disputing(finding):
                raise HeldBack(f"{relative(other)} may run this code in another way")
            return self._writer.fix(plan)
        except HeldBack as reason:
            self.held_back[finding.cause] = str(reason)
        except Exception as error:
            self.faults[plan.path] = error
        return None
