"""The statements and loops of the user's files, as they were when the run began."""

from __future__ import annotations

import ast
import contextlib
import os
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tf_leak_lint._project.paths import relative
from tf_leak_lint._runtime.profiling.report import Place

_LOOPS = (ast.For, ast.AsyncFor, ast.While)


class Outline:
    def __init__(self) -> None:
        self._files: dict[str, tuple[list[str], ast.Module]] = {}
        self._chains: dict[Place, list[ast.stmt]] = {}
        self._cells: dict[str, tuple[Path, int]] = {}

    def add_cell(self, name: str, notebook: Path, number: int, text: str, code: str) -> None:
        """`name` is the file name that the cell's code has while it runs."""
        key = os.path.realpath(name)
        # A cell magic and the cell around it have one number, and the later is the one that runs.
        self._cells = {name: at for name, at in self._cells.items() if at != (notebook, number)}
        self._cells[key] = (notebook, number)
        self._files[key] = text.removesuffix("\n").split("\n"), _parse(code)

    def _file(self, path: str) -> tuple[list[str], ast.Module]:
        if path not in self._files:
            text = ""  # the report then names the line without quoting it
            with contextlib.suppress(OSError, SyntaxError, ValueError):
                if os.path.isfile(path):  # reading a pipe would take the program's text from it
                    with tokenize.open(path) as stream:
                        text = stream.read()
            self._files[path] = text.removesuffix("\n").split("\n"), _parse(text)
        return self._files[path]

    def tree(self, path: str) -> ast.Module:
        return self._file(path)[1]

    def cells(self) -> list[str]:
        return list(self._cells)

    def shown(self, place: Place) -> dict[str, Any]:
        """The place as a report gives it."""
        path, cell = self._cells.get(place.path, (Path(place.path), None))
        return {"path": relative(path), "cell": cell, "line": place.line}

    def place(self, path: str, cell: int | None, line: int) -> Place:
        """The reverse of `shown`."""
        real = os.path.realpath(path)
        for key, (notebook, number) in self._cells.items():
            if number == cell and os.path.realpath(notebook) == real:
                return Place(key, line)
        return Place(real, line)

    def lines(self, path: str) -> list[str]:
        return self._file(path)[0]

    def source(self, place: Place) -> str:
        return "".join(self.lines(place.path)[place.line - 1 : place.line]).strip()

    def statements(self, place: Place) -> list[ast.stmt]:
        """The statements around a line, outermost first."""
        if place not in self._chains:
            self._chains[place] = [
                node
                for node in ast.walk(self._file(place.path)[1])
                if isinstance(node, ast.stmt)
                and _first_line(node) <= place.line <= (node.end_lineno or 0)
            ]
        return self._chains[place]

    def loops(self, place: Place) -> list[Place]:
        around = self.statements(place)
        return [Place(place.path, node.lineno) for node in around if isinstance(node, _LOOPS)]

    def local_files(self, main: Path, root: Path, own: Path) -> list[Path]:
        """`main` and what it imports, directly or not, from `own` or the working directory."""
        found = [main]
        for path in found:
            cells = [key for key, (notebook, _) in self._cells.items() if notebook == path]
            body = [node for key in cells or [str(path)] for node in self.tree(key).body]
            tree = ast.Module(body, [])
            candidates = [each for each in _imported(tree, path, root) if each.is_relative_to(own)]
            if not is_installed(path):
                candidates += _imported(tree, path, Path.cwd())
            for candidate in candidates:
                if candidate.is_file() and candidate.resolve() not in found:
                    found.append(candidate.resolve())
        return found


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def _imported(tree: ast.Module, path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names, bases = [alias.name for alias in node.names], [root]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
            bases = list(path.parents)[node.level - 1 : node.level] if node.level else [root]
        else:
            continue
        for name in names:
            for folder in bases:
                for part in filter(None, name.split(".")):
                    yield folder / f"{part}.py"
                    folder /= part
                    yield folder / "__init__.py"
