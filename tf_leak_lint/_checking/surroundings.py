"""What the evaluator may see of the project: one file's imports, and nothing else.

Each question goes into the log, by the name of the graph's method that answers it.
"""

from __future__ import annotations

from fnmatch import fnmatchcase
from pathlib import Path

from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._checking.cache.units import Units
from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._project.paths import is_in_test_folder
from tf_leak_lint._settings.options import Options
from tf_leak_lint._source.location import Location, Offers
from tf_leak_lint._source.unit import Unit


class Surroundings:
    def __init__(self, units: Units, graph: ImportGraph, options: Options) -> None:
        self._units = units
        self._graph = graph
        self.log = units.log
        self._declarations = [
            (pattern, meaning)
            for meaning, patterns in (
                (Declared.HOT, options.hot_functions),
                (Declared.MODEL, options.model_types),
                (Declared.WRAPPER, options.function_wrappers),
            )
            for pattern in patterns
        ]

    def unit(self, path: Path) -> Unit | None:
        return self._units.imported(path)

    def locate(self, importer: Path, dotted: str) -> Location | None:
        self.log.add((str(importer), "locate", dotted))
        return self._graph.locate(importer, dotted)

    def locate_in(self, importer: Path, folder: Path, name: str) -> Location | None:
        self.log.add((str(importer), "locate_in", str(folder), name))
        return self._graph.locate_in(importer, folder, name)

    def stars_offering(self, importer: Path, name: str) -> Offers:
        self.log.add((str(importer), "stars_offering", name))
        return self._graph.stars_offering(importer, name)

    def imports_any(self, path: Path, roots: frozenset[str]) -> bool:
        self.log.add((str(path), "imports_any", *sorted(roots)))
        return self._graph.imports_any(path, *roots)

    def mentions_framework(self, path: Path) -> bool:
        self.log.add((str(path), "mentions_framework"))
        return self._graph.mentions_framework(path)

    def mentions_any(self, path: Path, words: frozenset[str]) -> bool:
        self.log.add((str(path), "mentions_any", *sorted(words)))
        return self._graph.mentions_any(path, *sorted(words))

    def may_switch_mode(self, path: Path) -> bool:
        self.log.add((str(path), "may_switch_mode"))
        return self._graph.may_switch_mode(path)

    def is_in_test_folder(self, path: Path) -> bool:
        self.log.add((str(path), "is_in_test_folder"))
        return is_in_test_folder(path)

    def declared(self, name: str, path: Path | None = None) -> Declared | None:
        """A pattern may leave out leading parts: `Agent.act` is `pkg.agent.Agent.act` too."""
        if not self._declarations:
            return None
        if path is not None:
            parts = path.with_suffix("").parts[1:]
            name = ".".join((*(parts[:-1] if parts[-1] == "__init__" else parts), name))
        for pattern, meaning in self._declarations:
            if fnmatchcase(name, pattern) or fnmatchcase(name, "*." + pattern):
                return meaning
        return None
