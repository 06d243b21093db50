"""Evaluates each imported module's top level once, for all the files that import it."""

from __future__ import annotations

from pathlib import Path

from tf_leak_lint._analysis.domain.heap import Heap
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.interpreter import entry_points
from tf_leak_lint._analysis.interpreter.evaluation import Evaluation
from tf_leak_lint._analysis.interpreter.project import Project
from tf_leak_lint._analysis.interpreter.registry import Registry
from tf_leak_lint._source.reads import Reads
from tf_leak_lint._source.unit import Unit

_TIMELESS = -1  # when a library's names were made: in an era that no heap owns


class Workspace:
    """A top level depends only on the modules that it needs, never on who asked for it first.

    In an import cycle it does matter where the cycle is entered. So only the module that was asked
    for is kept, with its own runs of the others, and they are run again when asked for themselves.
    """

    def __init__(self, project: Project, registry: Registry) -> None:
        self.project = project
        self.registry = registry
        self._externals: dict[str, External] = {}
        self._heaps: dict[int, Heap] = {}
        self._finished: dict[Path, Evaluation] = {}
        self._reads: dict[Evaluation, Reads] = {}
        # Those that are running, and those that are finished but needed one that still is.
        self._unsettled: dict[Path, Evaluation] = {}

    def check(self, unit: Unit) -> Evaluation:
        evaluation = Evaluation(unit, 0, Heap(0, self._heaps), self)
        try:
            entry_points.explore(evaluation)
        finally:
            self._unsettled.clear()
        return evaluation

    def external(self, spelling: str) -> External:
        found = self._externals.get(spelling)
        if found is None:
            found = External(_TIMELESS, (), self.registry.canonical(spelling), spelling)
            self._externals[spelling] = found
        return found

    def top_level(self, path: Path) -> Evaluation | None:
        if path in self._unsettled:
            return self._unsettled[path]
        known = self._finished.get(path)
        if known is not None and self._unsettled.keys().isdisjoint(known.imports):
            self.project.log.include(self._reads[known])
            return known
        # Loading it counts as its own read, or its importers' logs would tell who asked first.
        with self.project.log.apart() as reads:
            unit = self.project.unit(path)
            evaluation = self._run(unit) if unit else None
        if evaluation is not None and self._finished.get(path) is evaluation:
            self._reads[evaluation], reads.module = reads, str(path)
        self.project.log.include(reads)
        return evaluation

    def _run(self, unit: Unit) -> Evaluation:
        era = -2 - len(self._heaps)
        self._heaps[era] = Heap(era, self._heaps)
        evaluation = Evaluation(unit, era, self._heaps[era], self)
        before = len(self._unsettled)
        self._unsettled[unit.path] = evaluation
        entry_points.run_top_level(evaluation)
        earlier = list(self._unsettled)[:before]
        if evaluation.imports.keys().isdisjoint(earlier):
            self._unsettled = {path: self._unsettled[path] for path in earlier}
            self._finished[unit.path] = evaluation
        return evaluation
