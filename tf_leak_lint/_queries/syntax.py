"""Where each node of some statements stands, and what Python asks of its value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from enum import Enum, auto
from typing import NamedTuple

from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit


class Role(Enum):
    VALUE = auto()
    TESTED = auto()
    ITERATED = auto()
    UNPACKED = auto()


class Place(NamedTuple):
    site: Site
    parent: ir.Node | None
    is_conditional: bool  # it may be skipped when the statements run

    @property
    def role(self) -> Role:
        node, parent = self.site.node, self.parent
        match parent:
            case ir.If(test=test) | ir.Conditional(test=test) if test is node:
                return Role.TESTED
            case ir.Test(operator="And" | "Or" | "Not"):
                return Role.TESTED
            case ir.Loop(subject=subject, target=target) if subject is node:
                return Role.TESTED if target is None else Role.ITERATED
            case ir.Clause(iterable=iterable):
                return Role.ITERATED if iterable is node else Role.TESTED
            case ir.Starred():
                return Role.ITERATED
            case ir.Assign(targets=[ir.Display(), *_], value=value) if value is node:
                return Role.UNPACKED
            case ir.Evaluate() if is_assertion(self.site):
                return Role.TESTED
        return Role.VALUE


def is_assertion(site: Site) -> bool:
    statement = site.statement
    return isinstance(statement, ir.Evaluate) and site.unit.text(statement)[:7] in _ASSERT


_ASSERT = ("assert ", "assert(")
_READ_AS = {"statements": "body"}
_HOLDS_NODES = re.compile(r"\b(Node|Statement|Clause|Function)\b(?!\], None)")
_PARTS = {
    kind: [_READ_AS.get(f.name, f.name) for f in fields(kind) if _HOLDS_NODES.search(str(f.type))]
    for kind in vars(ir).values()
    if isinstance(kind, type) and issubclass(kind, ir.Node)
}
_BRANCHING = (ir.If, ir.Loop, ir.Try, ir.Conditional, ir.Comprehension, ir.Function)


def is_behind_a_version_test(site: Site, body: list[ir.Statement]) -> bool:
    """Whether an `if` around it reads `__version__`, or asks `hasattr` for a name that it uses.

    `body` is that of its function or module.
    """
    own = {node.name for node in walk(site.statement) if isinstance(node, ir.Attribute)}

    def tells_versions_apart(node: ir.Node) -> bool:
        if isinstance(node, ir.Call) and getattr(node.function, "id", "") == "hasattr":
            return any(isinstance(one, ir.Constant) and one.value in own for one in node.arguments)
        return isinstance(node, ir.Attribute) and node.name == "__version__"

    parents = parents_of_statements(body)
    outer = parents.get(site.statement)
    while outer is not None:
        if isinstance(outer, ir.If) and any(map(tells_versions_apart, walk(outer.test))):
            return True
        outer = parents.get(outer)
    return False


def places(unit: Unit, statements: Iterable[ir.Statement]) -> dict[ir.Node, Place]:
    """Of every node in the statements, in source order."""
    found: dict[ir.Node, Place] = {}
    pending = [Place(Site(unit, each, each), None, False) for each in statements][::-1]
    while pending:
        place = pending.pop()
        _, statement, node = place.site
        found[node] = place
        if not _PARTS[type(node)]:
            continue
        branches = isinstance(node, _BRANCHING) or getattr(node, "operator", "") in ("And", "Or")
        for child in reversed(children(node)):
            site = Site(unit, child if isinstance(child, ir.Statement) else statement, child)
            pending.append(Place(site, node, place.is_conditional or branches))
    return found


def parents_of_statements(body: Iterable[ir.Statement]) -> dict[ir.Node, ir.Node | None]:
    """Without those of the functions that they define."""
    pending: list[tuple[ir.Node, ir.Node | None]] = [(each, None) for each in body]
    for node, _ in pending:
        pending += [(each, node) for block in blocks_of(node) for each in block]
    return dict(pending)


def children(node: ir.Node) -> list[ir.Node]:
    found: list[ir.Node] = []
    for name in _PARTS[type(node)]:
        _add_nodes(getattr(node, name), found)
    return found


def walk(node: ir.Node) -> Iterator[ir.Node]:
    pending = [node]
    while pending:
        yield (inner := pending.pop())
        pending += reversed(children(inner))


def is_dotted(node: ir.Node) -> bool:
    """A name, or attributes of one."""
    return all(isinstance(part, (ir.Name, ir.Attribute)) for part in walk(node))


def end_of(statement: ir.Node) -> int:
    """With its body."""
    return max(node.end for node in walk(statement))


def blocks_of(statement: ir.Node) -> list[list[ir.Statement]]:
    own = [getattr(statement, name, []) for name in ("body", "otherwise", "final")]
    return [*own, *getattr(statement, "handlers", ())]


def _add_nodes(item: object, found: list[ir.Node]) -> None:
    if isinstance(item, ir.Node):
        found.append(item)
    elif isinstance(item, (list, tuple)):
        for each in item:
            _add_nodes(each, found)
