"""Repeats the reads of an earlier run, so that the cache can see whether their results changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from tf_leak_lint._checking.cache.units import Units
from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._project.paths import is_in_test_folder
from tf_leak_lint._project.sources import digest
from tf_leak_lint._source.comments import without_filler
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.reads import CODE, TEXT

Question = Sequence[str]  # a read without its path


class Answers:
    def __init__(self, units: Units, graph: ImportGraph) -> None:
        self._units = units
        self._queries: dict[str, Callable[..., object]] = {
            query.__name__: query
            for query in (
                graph.imports_any,
                graph.stars_offering,
                graph.locate,
                graph.locate_in,
                graph.may_switch_mode,
                graph.mentions_any,
                graph.mentions_framework,
                graph.reaches_framework,
                is_in_test_folder,
            )
        }
        self.path = cache(Path)
        self.state = cache(lambda name: units.sources.state(self.path(name)))
        self.code = cache(self._code)
        self._of_import = cache(self._ask_graph)
        self._of_part = cache(self._part)

    def of_imports(self, name: str, questions: Sequence[Question]) -> str:
        return digest(" ".join([self._of_import(name, *question) for question in questions]))

    def of_content(self, name: str, questions: Sequence[Question]) -> str:
        """A digest of the parts of a file that the questions name.

        Call it on a deep stack, unless the only question is of the whole text or code.
        """
        return digest(" ".join([self._of_part(name, *question) for question in questions]))

    def _ask_graph(self, name: str, query: str, *arguments: str) -> str:
        answer = self._queries[query](self.path(name), *arguments)
        return "\0".join(map(str, answer)) if isinstance(answer, tuple) else str(answer)

    def _part(self, name: str, *question: str) -> str:
        if question == (TEXT,):
            return self._digest(name, lambda code: code)
        unit = None if question == (CODE,) else self._units.imported(self.path(name))
        if unit is None or unit.parts is None:
            return self.code(name)
        return digest(repr(unit.parts.get(question)))

    def _code(self, name: str) -> str:
        return self._digest(name, without_filler)

    def _digest(self, name: str, reduce: Callable[[str], str]) -> str:
        try:
            cells = self._units.sources.document(self.path(name)).cells
        except Unreadable as error:
            return f"{error.line} {error.reason}"
        return digest("\0".join(f"{cell.number} {reduce(cell.code)}" for cell in cells))
