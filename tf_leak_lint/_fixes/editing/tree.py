"""A file's concrete syntax tree, with the way between nodes and offsets."""

from __future__ import annotations

import dataclasses
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

import libcst as cst

from tf_leak_lint._fixes.editing.metadata import positions_of
from tf_leak_lint._fixes.plans import Extent

_Node = TypeVar("_Node", bound=cst.CSTNode)
_STATEMENTS = (cst.SimpleStatementLine, cst.BaseCompoundStatement)
_MANY = (list, tuple)
_LAYOUT = ("comma", "dot", "lpar", "rpar", "header", "footer", "leading_lines")


class Declined(Exception):
    """The code, as it is written, does not allow the change."""


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


def insertion(offset: int, text: str) -> Replacement:
    return Replacement(offset, offset, text)


class Tree:
    def __init__(self, code: str) -> None:
        self.code = code
        try:
            self.module = cst.parse_module(code)
        except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
            raise Declined("the file does not parse") from error
        if self.module.code != code:
            raise Declined("libcst does not keep the file's layout")
        self._positions = positions_of(self.module)
        self._children: dict[cst.CSTNode, list[cst.CSTNode]] = {}
        self._within: dict[tuple[cst.CSTNode, type], list[Any]] = {}
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", code))]

    def extent(self, node: cst.CSTNode) -> Extent:
        """That of a definition includes its decorators."""
        decorators = getattr(node, "decorators", None)
        start = self._positions[decorators[0] if decorators else node].start
        end = self._positions[node].end
        starts = self._line_starts
        return Extent(starts[start.line - 1] + start.column, starts[end.line - 1] + end.column)

    def text(self, node: cst.CSTNode) -> str:
        start, end = self.extent(node)
        return self.code[start:end]

    def holds(self, node: cst.CSTNode, offset: int) -> bool:
        start, end = self.extent(node)
        return start <= offset < end

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._parents[node]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node is not self.module:
            node = self.parent(node)
            yield node

    def enclosing(self, node: cst.CSTNode, kind: type[_Node]) -> _Node | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, kind)), None)

    def top_level(self, node: cst.CSTNode) -> cst.CSTNode:
        """The module's own statement that holds the node."""
        return [node, *self.ancestors(node)][-2]

    def expression(self, extent: Extent) -> cst.BaseExpression:
        for node in self._by_start.get(extent.start, ()):
            if isinstance(node, cst.BaseExpression) and self.extent(node) == extent:
                return node
        raise Declined(f"no expression is at {extent}")

    def call(self, extent: Extent) -> cst.Call:
        node = self.expression(extent)
        if not isinstance(node, cst.Call):
            raise Declined(f"no call is at {extent}")
        return node

    def statement(self, start: int) -> cst.CSTNode:
        """The statement at `start`, which must have its lines to itself."""
        for node in self._by_start.get(start, ())[:1]:
            for outer in (node, *self.ancestors(node)):
                if isinstance(outer, cst.SimpleStatementSuite):
                    break
                if isinstance(outer, _STATEMENTS):
                    if isinstance(outer, cst.SimpleStatementLine) and len(outer.body) > 1:
                        break
                    return outer
        raise Declined("the statement shares its line")

    def siblings(self, statement: cst.CSTNode) -> Sequence[cst.CSTNode]:
        """The statements of the block that holds this one, itself among them."""
        block = self.parent(statement)
        if not isinstance(block, (cst.IndentedBlock, cst.Module)):
            raise Declined("the statement is in no block")
        return block.body

    def index(self, statements: Sequence[cst.CSTNode], offset: int) -> int:
        """Of the last of them that starts at or before the offset."""
        return bisect_right(statements, offset, key=lambda each: self.extent(each).start) - 1

    def position(self, statement: cst.CSTNode) -> int:
        return self.index(self.siblings(statement), self.extent(statement).start)

    def before(self, statement: cst.CSTNode) -> Sequence[cst.CSTNode]:
        return self.siblings(statement)[: self.position(statement)]

    def after(self, statement: cst.CSTNode) -> Sequence[cst.CSTNode]:
        return self.siblings(statement)[self.position(statement) + 1 :]

    def children(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """In source order, without the whitespace. libcst's own `children` copies the node."""
        found = self._children.get(node)
        if found is None:
            found = self._children[node] = []
            for name in _child_fields(type(node)):
                held = getattr(node, name)
                found += filter(
                    self._positions.__contains__, held if type(held) in _MANY else [held]
                )
            if len(found) > 1:
                found.sort(key=self._start)
        return found

    def _start(self, node: cst.CSTNode) -> tuple[int, int]:
        start = self._positions[node].start
        return start.line, start.column

    def walk(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """In source order, the node itself included."""
        pending = [node]
        while pending:
            inner = pending.pop()
            yield inner
            pending += reversed(self.children(inner))

    def within(self, node: cst.CSTNode, kind: type[_Node]) -> list[_Node]:
        if (node, kind) not in self._within:
            self._within[node, kind] = [each for each in self.walk(node) if isinstance(each, kind)]
        return self._within[node, kind]

    @cached_property
    def _parents(self) -> dict[cst.CSTNode, cst.CSTNode]:
        return {child: node for node in self.walk(self.module) for child in self.children(node)}

    @cached_property
    def _by_start(self) -> dict[int, list[cst.CSTNode]]:
        nodes: dict[int, list[cst.CSTNode]] = defaultdict(list)
        for node, position in self._positions.items():
            if isinstance(node, (cst.BaseExpression, cst.Decorator, *_STATEMENTS)):
                line, column = position.start.line, position.start.column
                nodes[self._line_starts[line - 1] + column].append(node)
        return nodes


@cache
def _child_fields(kind: type[cst.CSTNode]) -> list[str]:
    names = [field.name for field in dataclasses.fields(kind)]
    return [name for name in names if "whitespace" not in name and name not in _LAYOUT]


def root_name(node: cst.CSTNode) -> cst.Name | None:
    """`a` for `a.b.c`."""
    while isinstance(node, cst.Attribute):
        node = node.value
    return node if isinstance(node, cst.Name) else None


def last_name(node: cst.CSTNode) -> str | None:
    """`c` for `a.b.c`."""
    name = node.attr if isinstance(node, cst.Attribute) else node
    return name.value if isinstance(name, cst.Name) else None


def sole_statement(statement: cst.CSTNode) -> cst.CSTNode:
    """What a line of one simple statement holds; any other statement as it is."""
    if isinstance(statement, cst.SimpleStatementLine) and len(statement.body) == 1:
        return statement.body[0]
    return statement
