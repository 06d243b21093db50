"""Count how often the statements of the static findings run.

A trace function would slow every call. Instead, a counter is compiled in before each one.
"""

import ast
import importlib.machinery
import os
import runpy
import sys
import types
from typing import Any, Dict, List, Optional, Set, Tuple, cast

from .patching import Function, Patches, loaded, note_fault

# It does nothing in another process, to which the function may be sent by value.
_COUNTER = '__import__("sys").__dict__.get("_tf_leak_lint_reach", int)({})'


class Reach:
    def __init__(self, lines: List[Tuple[str, int]], patches: Patches) -> None:
        self._lines = lines
        self._patches = patches
        self._names = {os.path.basename(path) for path, _ in lines}
        self.counts = [0] * len(lines)
        self.counted: Set[int] = set()  # the lines that have a counter
        self.traced: Set[int] = set()
        self._inside: Dict[Tuple[str, int], Set[int]] = {}  # a function's file and first line

    def install(self) -> None:
        if self._lines:
            self._patches.replace(sys, "_tf_leak_lint_reach", self._count)
            self._patches.wrap(importlib.machinery.SourceFileLoader, "get_code", self._loading)
            # A spawned worker loads the main script with `runpy.run_path`.
            self._patches.replace(runpy, "compile", self._compile_for_runpy)

    def start_afresh(self) -> None:
        self.counts = [0] * len(self._lines)
        self.traced = set()

    def attach_to_autograph(self) -> None:
        """AutoGraph runs its own translation of a function's source, which has no counters."""
        wrap, package = self._patches.wrap, "tensorflow.python.autograph.impl"
        if not wrap(loaded(f"{package}.api"), "_convert_actual", self._converting):
            wrap(loaded(f"{package}.conversion"), "convert", self._converting)

    def _count(self, index: int) -> None:
        self.counts[index] += 1

    def _converting(self, original: Function) -> Function:
        def convert(entity: Any, *args: Any, **kwargs: Any) -> Any:
            code = getattr(entity, "__code__", None)
            if code is not None:
                self.traced |= self._inside.get((code.co_filename, code.co_firstlineno), set())
            return original(entity, *args, **kwargs)

        return convert

    def _loading(self, original: Function) -> Function:
        def get_code(loader: Any, fullname: str) -> Any:
            # A subclass may change the code as it loads it, as type checkers do.
            is_plain = type(loader) is importlib.machinery.SourceFileLoader
            is_named = is_plain and os.path.basename(loader.path) in self._names
            if is_named and self._wanted(loader.path):
                # Past the bytecode cache, in both directions.
                return self.compile(loader.get_data(loader.path), loader.path)
            return original(loader, fullname)

        return get_code

    def _wanted(self, path: str) -> List[Tuple[int, int]]:
        names = (path, os.path.realpath(path))
        return [(index, line) for index, (each, line) in enumerate(self._lines) if each in names]

    def _compile_for_runpy(self, source: bytes, path: str, _mode: str) -> types.CodeType:
        return self.compile(source, path)

    def compile(self, source: Any, path: str, flags: int = 0) -> types.CodeType:
        if self._wanted(path):
            try:
                tree = self.add_counters(ast.parse(source, path), path)
                return cast(types.CodeType, compile(tree, path, "exec", flags, dont_inherit=True))
            except SyntaxError:
                pass  # the program's own, which the plain compilation raises in the usual way
            except Exception as error:
                note_fault(error)
        return cast(types.CodeType, compile(source, path, "exec", flags, dont_inherit=True))

    def add_counters(self, tree: ast.Module, path: str) -> ast.Module:
        for index, line in self._wanted(path):
            self._insert(tree, path, index, line)
            self.counted.add(index)
        return tree

    def _insert(self, tree: ast.AST, path: str, index: int, line: int) -> None:
        node, place = tree, None
        while True:
            inner = _statement_at(node, line)
            if inner is None:
                break
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self._inside.setdefault((path, _first_line(node)), set()).add(index)
            place, node = inner, inner[0][inner[1]]
        if place is not None:
            counter = ast.parse(_COUNTER.format(index)).body[0]
            for part in ast.walk(counter):
                ast.copy_location(part, node)
            place[0].insert(place[1], counter)


def _first_line(statement: ast.stmt) -> int:
    decorators: List[ast.expr] = getattr(statement, "decorator_list", [])
    return min([statement.lineno] + [decorator.lineno for decorator in decorators])


def _statement_at(node: ast.AST, line: int) -> Optional[Tuple[List[ast.stmt], int]]:
    """The last of the statements directly inside `node` that starts on or before the line."""
    clauses = [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]
    found = [
        (_first_line(statement), position, block)
        for clause in clauses
        for name in ("body", "orelse", "finalbody")
        for block in [getattr(clause, name, [])]
        for position, statement in enumerate(block)
        if _first_line(statement) <= line
    ]
    if not found:
        return None
    _, position, block = max(found, key=lambda entry: entry[:2])
    return block, position
