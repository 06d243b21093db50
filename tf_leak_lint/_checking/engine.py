"""Checks files one at a time, parsing each at most once and only if it can reach TensorFlow."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tf_leak_lint._checking.cache.answers import Answers
from tf_leak_lint._checking.cache.reports import Reports
from tf_leak_lint._checking.cache.units import Units
from tf_leak_lint._checking.reach import needs_analysis
from tf_leak_lint._checking.report import Report
from tf_leak_lint._checking.unreadable import unreadable
from tf_leak_lint._fixes.plans import Reach
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.options import Options
from tf_leak_lint._source.deep_stack import on_deep_stack
from tf_leak_lint._source.document import Unreadable

if TYPE_CHECKING:
    from tf_leak_lint._checking.checker import Checker


class Engine:
    def __init__(self, sources: Sources, folder: CacheFolder | None = None) -> None:
        self._folder = folder
        self._units = Units(sources, folder)
        self.refresh(sources)

    def refresh(self, sources: Sources) -> None:
        """Look at the project anew. A file whose text is the same is not parsed again."""
        self._sources = self._units.sources = sources
        self._graph = cache(lambda roots: ImportGraph(Modules(sources, roots, self._folder)))
        self._checker = cache(self._new_checker)
        self._reports = cache(self._new_reports)

    def check(self, path: Path, options: Options) -> Report:
        return self.recall(path, options) or self._analyse(path, options)

    def recall(self, path: Path, options: Options) -> Report | None:
        """The report, if it can be had without an evaluation."""
        reports = self._reports(options)
        if reports is not None and (report := reports.get(path)):
            return report
        try:
            self._sources.document(path)
        except Unreadable as error:
            return Report((unreadable(path, None, error),), ())
        is_needed = needs_analysis(self._graph(options.source_roots), path, options)
        return None if is_needed else Report((), ())

    def _analyse(self, path: Path, options: Options) -> Report:
        checker, reports = self._checker(options), self._reports(options)

        def evaluate_and_store() -> Report:
            with self._units.log.apart() as reads:
                report = checker.check(path)
            if reports is not None:
                reports.put(path, report, reads)
            return report

        return on_deep_stack(evaluate_and_store)

    def reach(self, path: Path, options: Options) -> Reach:
        return on_deep_stack(lambda: self._checker(options).reach(path))

    def parses(self, path: Path) -> bool:
        """A report does not tell, for a file that cannot reach TensorFlow."""
        unit = on_deep_stack(lambda: self._units.get(path))
        return unit is not None and not unit.errors

    def imports(self, path: Path, options: Options) -> set[Path]:
        """The project's files that this one imports, directly or not."""
        return set(self._graph(options.source_roots).closure(path)) - {path}

    def imports_any(self, path: Path, options: Options, files: Collection[Path]) -> bool:
        return self._graph(options.source_roots).reaches_any(path, files)

    def _new_checker(self, options: Options) -> Checker:
        from tf_leak_lint._checking.checker import Checker  # the analysis is slow to import

        return Checker(self._units, self._graph(options.source_roots), options)

    def _new_reports(self, options: Options) -> Reports | None:
        if self._folder is None:
            return None
        answers = Answers(self._units, self._graph(options.source_roots))
        return Reports(self._folder, self._sources, answers, options)
