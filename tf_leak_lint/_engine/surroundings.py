"""What the evaluator may see of the project: one file's imports, and nothing else."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._engine.report import Options
from tf_leak_lint._project.modules import Modules, Scan
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.location import Location
from tf_leak_lint._source.unit import Unit


class Surroundings:
    def __init__(
        self,
        sources: Sources,
        modules: Modules,
        load: Callable[[Path], Unit | None],
        options: Options,
    ) -> None:
        self._sources = sources
        self._modules = modules
        self._load = load
        self._closure = cache(modules.closure)
        self._libraries = cache(self._libraries_of)
        self._mentions = cache(self._file_mentions)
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
        return self._load(path)

    def locate(self, importer: Path, dotted: str) -> Location | None:
        return self._modules.scan(importer).modules.get(dotted)

    def locate_in(self, importer: Path, folder: Path, name: str) -> Location | None:
        closure: dict[Path, Scan] = self._closure(importer)
        package, file = folder / name, folder / f"{name}.py"
        if package / "__init__.py" in closure:
            return Location(package / "__init__.py", package)
        if file in closure:
            return Location(file, None)
        bare = Location(None, package)
        return bare if any(bare in scan.modules.values() for scan in closure.values()) else None

    def imports_any(self, path: Path, roots: frozenset[str]) -> bool:
        return not roots.isdisjoint(self._libraries(path))

    def _libraries_of(self, path: Path) -> frozenset[str]:
        return frozenset().union(*[scan.libraries for scan in self._closure(path).values()])

    def mentions_framework(self, path: Path) -> bool:
        return self._modules.scan(path).mentions_framework

    def mentions_any(self, path: Path, words: frozenset[str]) -> bool:
        return any(self._mentions(file, words) for file in self._closure(path))

    def _file_mentions(self, path: Path, words: frozenset[str]) -> bool:
        try:
            cells = self._sources.document(path).cells
        except Unreadable:
            return False
        return any(word in cell.code for cell in cells for word in words)

    def may_switch_mode(self, path: Path) -> bool:
        return self._modules.scan(path).may_switch_mode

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
