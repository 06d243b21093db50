"""Finds the files that may reach the code of a fix in another way.

A plan rests on the paths that one checked file has to its cause. The project may have more.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from tf_leak_lint._fixes.applying.checks import Checks, Fixable
from tf_leak_lint._fixes.plans import Plan
from tf_leak_lint._source.span import Span


class OtherCallers:
    """For one state of the project."""

    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self._importers = cache(lambda path: checks.importers([path]))
        self._imports = cache(checks.imports)
        self._reach = cache(checks.reach)
        self._plans = cache(self._plans_of)

    def disputing(self, finding: Fixable, cleared: Collection[Path] = ()) -> Path | None:
        """A file that may run the code without coming to the same fix. `cleared` are not asked."""
        plan, home = finding.fix, finding.cause.path
        if plan is None or not finding.cause_statement.scope:
            return None
        for other in (home, *self._importers(home)):
            if other == finding.span.path or other in cleared:
                continue
            theirs = self._plans(other).get((finding.code, finding.cause))
            agrees = theirs is not None and theirs.change == plan.change and not theirs.obstacles
            if not agrees and self._may_run(other, finding):
                return other
        return None

    def _plans_of(self, path: Path) -> dict[tuple[str, Span], Plan | None]:
        return {(one.code, one.cause): one.fix for one in self._checks.report(path).diagnoses}

    def _may_run(self, path: Path, finding: Fixable) -> bool:
        """A function on the finding's own path is no other caller where nothing calls it."""
        home, scope, reach = finding.cause.path, finding.cause_statement.scope, self._reach(path)
        own = {scope, *(step.statement.scope for step in finding.path)} - {""}
        is_run = any(
            (file, name) == (home, scope) and entry not in own for file, name, entry in reach.run
        )
        is_cut = any(
            entry not in own and (file == home or home in self._imports(file))
            for file, entry in reach.cut
        )
        may_be_called = any(
            method in _bare(own) and entry not in own for method, entry in reach.unknown_methods
        )
        return is_run or is_cut or may_be_called


def _bare(qualified_names: Iterable[str]) -> set[str]:
    return {name.rpartition(".")[2] for name in qualified_names} - {"__init__"}
