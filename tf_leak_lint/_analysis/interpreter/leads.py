"""Tells, without running it, whether a function leads to a library's costly names.

This only decides what the budget is spent on.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Set

from tf_leak_lint._source import ir
from tf_leak_lint._source.outline import outermost_definitions
from tf_leak_lint._source.unit import Unit


class Leads:
    def __init__(self, costly_names: Set[str]) -> None:
        self._costly_names = costly_names
        self._by_name: dict[Unit, dict[str, list[ir.Function]]] = {}
        self._answers: dict[ir.Function, bool] = {}

    def from_function(self, function: ir.Function, unit: Unit) -> bool:
        """Whether it calls such a name, or a function or class of its own file that does."""
        if function not in self._answers:
            self._answers[function] = self._search(function, unit)
        return self._answers[function]

    def _search(self, function: ir.Function, unit: Unit) -> bool:
        by_name, pending = self._functions_of(unit), [function]
        seen: set[str] = set()
        for caller in pending:
            if caller.body and not self._costly_names.isdisjoint(caller.called_names):
                return True
            for name in sorted(caller.called_names - seen):
                seen.add(name)
                unit.note_global(name)
                pending += by_name.get(name, ())
        return False

    def _functions_of(self, unit: Unit) -> dict[str, list[ir.Function]]:
        if unit not in self._by_name:
            by_name = self._by_name[unit] = defaultdict(list)
            for definition in outermost_definitions(unit.module.body):
                called_as = definition.function.qualified_name.removesuffix(".__init__")
                by_name[called_as.rpartition(".")[2]].append(definition.function)
        return self._by_name[unit]
