"""The statements that an edit changes, and the markers that tell whether they ran."""

from __future__ import annotations

import ast
import difflib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._fixes.applying.splicing import apply_edits
from tf_leak_lint._fixes.edits import Edit
from tf_leak_lint._source.document import Cell, Unreadable, read_document
from tf_leak_lint._source.span import Span

_MARKER = "__tf_leak_lint_ran__"  # the probe makes it a builtin
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_REPORTING_CALLS = {"print", "debug", "info", "warning", "warn", "error", "exception"}


class SourceStatement(NamedTuple):
    """A simple statement, or the header of a compound one."""

    span: Span  # with its body
    meaning: str  # the same for statements that differ only in layout and comments
    marker: Span | None  # an empty one, at the first simple statement that shows it to have run
    only_reports: bool
    is_function: bool


class Changes(NamedTuple):
    old: list[SourceStatement]
    new: list[SourceStatement]


def statements_of(path: Path, content: bytes | None) -> list[SourceStatement]:
    """None of a file that is missing, or is not Python: its run will say what is wrong."""
    if content is None or path.suffix not in (".py", ".ipynb"):
        return []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            cells = read_document(path, content).cells
            trees = [(cell, _parsed(cell)) for cell in cells]
    except Unreadable:
        return []
    return [each for cell, tree in trees for each in _Lister(path, cell).block(tree, "")]


def _parsed(cell: Cell) -> list[ast.stmt]:
    try:
        return ast.parse(cell.code).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def changes_between(old: Sequence[SourceStatement], new: Sequence[SourceStatement]) -> Changes:
    """A function whose header changes, as by a decorator, changes with all of its body."""
    meanings = [each.meaning for each in old], [each.meaning for each in new]
    changes = Changes([], [])
    for kind, *ends in difflib.SequenceMatcher(None, *meanings, autojunk=False).get_opcodes():
        if kind != "equal":
            changes.old.extend(_with_bodies(old, old[ends[0] : ends[1]]))
            changes.new.extend(_with_bodies(new, new[ends[2] : ends[3]]))
    return Changes(*(list(dict.fromkeys(side)) for side in changes))


def _with_bodies(
    whole: Sequence[SourceStatement], changed: Sequence[SourceStatement]
) -> Iterator[SourceStatement]:
    for statement in changed:
        yield statement
        if statement.is_function:
            yield from (each for each in whole if holds(statement.span, *each.span[:3]))


def holds(span: Span, path: Path, cell: int | None, line: int) -> bool:
    return (span.path, span.cell) == (path, cell) and span.line <= line <= span.end_line


def marked(contents: Mapping[Path, bytes], markers: Sequence[Span]) -> dict[Path, bytes]:
    """The files that have markers, each numbered by its index. No line moves."""
    edits: dict[Path, list[Edit]] = {}
    for number, span in enumerate(markers):
        edits.setdefault(span.path, []).append(Edit(span, f"{_MARKER}[{number}]; "))
    return {path: apply_edits(path, contents[path], each) for path, each in edits.items()}


def markers_of(statements: Iterable[SourceStatement]) -> list[Span]:
    return list(dict.fromkeys(each.marker for each in statements if each.marker))


class _Lister:
    def __init__(self, path: Path, cell: Cell) -> None:
        self._path, self._cell = path, cell.number
        self._written, self._lines = cell.text.split("\n"), cell.code.split("\n")

    def block(self, nodes: Sequence[ast.AST], nesting: str) -> Iterator[SourceStatement]:
        for node in nodes:
            if isinstance(node, ast.stmt) and not _is_docstring(node):
                yield self._statement(node, nesting)
            for name in _BLOCKS:
                is_fresh = isinstance(node, _DEFINITIONS) or _is_main_guard(node)
                inner = "" if is_fresh else f"{nesting}{type(node).__name__}.{name} "
                yield from self.block(getattr(node, name, ()), inner)

    def _statement(self, node: ast.stmt, nesting: str) -> SourceStatement:
        own = {name: value for name, value in ast.iter_fields(node) if name not in _BLOCKS}
        handled = [handler.type for handler in getattr(node, "handlers", ())]
        patterns = [(case.pattern, case.guard) for case in getattr(node, "cases", ())]
        meaning = f"{nesting}{type(node).__name__}{_dumped([*own.values(), handled, patterns])}"
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        span = Span(self._path, self._cell, first, 1, node.end_lineno or first, 1)
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        return SourceStatement(span, meaning, self._marker(node), _only_reports(node), is_function)

    def _marker(self, node: ast.stmt) -> Span | None:
        if isinstance(node, ast.Match):
            return self._marker(node.cases[0].body[0])
        if body := getattr(node, "body", None):
            simple_first = sorted(body, key=lambda each: hasattr(each, "body"))
            return next(filter(None, map(self._marker, simple_first)), None)
        line = self._lines[node.lineno - 1]
        is_magic = line != self._written[node.lineno - 1]
        if is_magic or _is_docstring(node) or getattr(node, "module", None) == "__future__":
            return None
        column = len(line.encode()[: node.col_offset].decode()) + 1
        return Span(self._path, self._cell, node.lineno, column, node.lineno, column)


def _dumped(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_dumped, value))}]"
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _only_reports(node: ast.stmt) -> bool:
    """Whether it could not change training if it did run."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return name in _REPORTING_CALLS
        case ast.If(body=body, orelse=orelse):
            return all(map(_only_reports, [*body, *orelse]))
    return isinstance(node, ast.Pass | ast.Raise | ast.Import | ast.ImportFrom)
