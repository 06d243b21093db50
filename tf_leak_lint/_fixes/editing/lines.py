"""Whole lines: their indentation, and moving and adding them in the file's own style."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import libcst as cst

from tf_leak_lint._fixes.editing.tree import Replacement, Tree, insertion
from tf_leak_lint._fixes.plans import Extent

_LINE_LENGTH = 88
_MARGIN = re.compile(r"[ \t]*")
_FILE_HEADER = re.compile(r"#!|#.*coding[:=]")


class Lines:
    def __init__(self, tree: Tree, cell_starts: Iterable[int]) -> None:
        self._tree = tree
        self._code = tree.code
        self._cell_starts = frozenset(cell_starts)

    def lines(self, statement: cst.CSTNode) -> Extent:
        """From the start of its first line to the end of its last, without that line's end."""
        start, end = self._tree.extent(statement)
        return Extent(self._line_start(start), self._code.index("\n", end))

    def lines_with_comments(self, statement: cst.CSTNode) -> Extent:
        """With the comment lines that stand directly above it."""
        start, end = self.lines(statement)
        header = self._tree.module.header if self._is_first(statement) else ()
        for line in reversed([*header, *getattr(statement, "leading_lines", ())]):
            if line.comment is None or start in self._cell_starts:
                break
            if _FILE_HEADER.match(line.comment.value):
                break
            start = self._line_start(start - 1)
        return Extent(start, end)

    def indent(self, node: cst.CSTNode) -> str:
        """Of the line that the node starts on."""
        return _margin(self._code, self._line_start(self._tree.extent(node).start))

    def indent_step(self, node: cst.CSTNode) -> str:
        """One level, as the block around the node has it."""
        block = self._tree.enclosing(node, cst.IndentedBlock)
        return (block and block.indent) or self._tree.module.default_indent

    def moved(
        self, statement: cst.CSTNode, lines: Extent, indent: str, edits: Iterable[Replacement] = ()
    ) -> str:
        """The edited text of lines that are indented as `statement` is, at another indentation."""
        old = self.indent(statement)
        edits = list(edits)
        kept = [*self._strings(statement, lines), *(Extent(e.start - 1, e.end) for e in edits)]
        start = lines.start
        for line in self._code[lines.start : lines.end].split("\n"):
            if not any(first < start < last for first, last in kept):
                if not line.strip():
                    edits.append(Replacement(start, start + len(line), ""))
                elif line.startswith(old):
                    edits.append(Replacement(start, start + len(old), indent))
            start += len(line) + 1
        pieces, position = [], lines.start
        for edit in sorted(edits):
            pieces += [self._code[position : edit.start], edit.text]
            position = edit.end
        return "".join(pieces) + self._code[position : lines.end]

    def above(self, statement: cst.CSTNode, text: str) -> Replacement:
        return insertion(self.lines_with_comments(statement).start, text + "\n")

    def below(self, statement: cst.CSTNode, text: str) -> Replacement:
        return insertion(self.lines(statement).end, "\n" + text)

    def definition_above(self, statement: cst.CSTNode, text: str) -> Replacement:
        """With the blank lines that a `def` has around it."""
        start = self.lines_with_comments(statement).start
        wanted = 1 if self.indent(statement) else 2
        blank, line = 0, start
        while line not in self._cell_starts and not self._line_before(line).strip():
            blank, line = blank + 1, self._line_start(line - 1)
        opens_block = line in self._cell_starts or self._tree.siblings(statement)[0] is statement
        missing = 0 if opens_block else max(wanted - blank, 0)
        return insertion(start, "\n" * missing + text + "\n" * (wanted + 1))

    def removal(self, lines: Extent) -> Replacement:
        """The line end before them goes, since the last line of a cell has none after it."""
        if lines.start in self._cell_starts:
            return Replacement(lines.start, lines.end + 1, "")
        return Replacement(lines.start - 1, lines.end, "")

    def _is_first(self, statement: cst.CSTNode) -> bool:
        return self._tree.module.body[0] is statement

    def _strings(self, statement: cst.CSTNode, lines: Extent) -> list[Extent]:
        """Those of many lines, whose indentation is their content."""
        tree, siblings = self._tree, self._tree.siblings(statement)
        return [
            tree.extent(node)
            for sibling in siblings[tree.position(statement) : tree.index(siblings, lines.end) + 1]
            for node in tree.walk(sibling)
            if isinstance(node, (cst.SimpleString, cst.FormattedString))
        ]

    def _line_start(self, offset: int) -> int:
        return self._code.rfind("\n", 0, offset) + 1

    def _line_before(self, line_start: int) -> str:
        return self._code[self._line_start(line_start - 1) : line_start]


def call_lines(indent: str, step: str, head: str, items: Sequence[str], tail: str = "") -> str:
    """`head(items)tail` on one line if it fits, or else wrapped as formatters do."""
    joined = ", ".join(items)
    if len(line := f"{indent}{head}({joined}){tail}") <= _LINE_LENGTH or not items:
        return line
    inner = indent + step
    if len(inner + joined) > _LINE_LENGTH:
        joined = f",\n{inner}".join(items) + ","
    return f"{indent}{head}(\n{inner}{joined}\n{indent}){tail}"


def _margin(code: str, line_start: int) -> str:
    match = _MARGIN.match(code, line_start)
    return match[0] if match else ""
