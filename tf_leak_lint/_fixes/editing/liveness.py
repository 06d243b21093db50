"""Whether the value that a variable has at some point can still be read."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import libcst as cst
from libcst.metadata import Scope

from tf_leak_lint._fixes.editing.tree import Tree
from tf_leak_lint._fixes.editing.variables import Use, between

_JUMPS = (cst.Break, cst.Continue)  # to pass over a `return` errs towards live


class _Exits(NamedTuple):
    """Whether the variable is live where each way out of a block leads."""

    onward: bool
    on_break: bool = False
    on_continue: bool = False


class Liveness:
    """Of one variable. Where the flow is not plain, as in `try`, it errs towards live."""

    def __init__(self, tree: Tree, uses: list[Use], owner: Scope | None) -> None:
        self._tree, self._uses, self._owner = tree, uses, owner
        self._blocks: dict[cst.CSTNode, tuple[list[int], list[_Exits]]] = {}

    def on_entering(self, statements: Sequence[cst.CSTNode]) -> bool:
        """The statements may read it before they write it."""
        return self._before_all(statements, _Exits(False))

    def survives(self, statements: Sequence[cst.CSTNode]) -> bool:
        """Some way through the statements does not write it."""
        return self._unread._before_all(statements, _Exits(True))

    @cached_property
    def _unread(self) -> Liveness:
        return Liveness(self._tree, [use for use in self._uses if use.is_write], self._owner)

    def after(self, statement: cst.CSTNode) -> bool:
        is_live = self._is_shared or self._exits_of(statement).onward
        return is_live or self._is_read_on_error(statement)

    @cached_property
    def _is_shared(self) -> bool:
        """Another function uses it, at a time that is not known here."""
        return any(use.user is not self._owner for use in self._uses)

    def _exits_of(self, statement: cst.CSTNode) -> _Exits:
        """A block is gone through once, and only at the statements that use it or jump."""
        tree, block = self._tree, self._tree.parent(statement)
        if block not in self._blocks:
            siblings = tree.siblings(statement)
            offsets = [use.offset for use in self._in(block)]
            offsets += [
                tree.extent(jump).start for kind in _JUMPS for jump in tree.within(block, kind)
            ]
            positions = sorted({tree.index(siblings, offset) for offset in offsets})
            exits = [self._exits_of_block(block)]
            for position in reversed(positions):
                exits.append(exits[-1]._replace(onward=self._before(siblings[position], exits[-1])))
            self._blocks[block] = positions, exits[::-1]
        positions, exits = self._blocks[block]
        return exits[bisect_right(positions, tree.position(statement))]

    def _exits_of_block(self, block: cst.CSTNode) -> _Exits:
        if isinstance(block, cst.Module):
            return _Exits(False)
        holder = statement = self._tree.parent(block)
        if isinstance(holder, (cst.FunctionDef, cst.ClassDef)):
            return _Exits(False)
        while not isinstance(self._tree.parent(statement), (cst.IndentedBlock, cst.Module)):
            statement = self._tree.parent(statement)  # from `else`, `elif` or `except`
        exits = self._exits_of(statement)
        if isinstance(holder, (cst.For, cst.While)):
            again = self._before_pass(holder, exits)
            return _Exits(again, exits.onward, again)
        return exits

    def _is_read_on_error(self, statement: cst.CSTNode) -> bool:
        for outer in self._tree.ancestors(statement):
            if isinstance(outer, (cst.FunctionDef, cst.ClassDef)):
                break
            if isinstance(outer, (cst.Try, cst.TryStar)):
                clauses = [*outer.handlers, outer.orelse, outer.finalbody]
                if any(map(self._reads, clauses)) or any(self._exits_of(outer)):
                    return True
        return False

    def _before_all(self, statements: Sequence[cst.CSTNode], exits: _Exits) -> bool:
        for statement in reversed(statements):
            exits = exits._replace(onward=self._before(statement, exits))
        return exits.onward

    def _before(self, node: cst.CSTNode | None, exits: _Exits) -> bool:
        if node is None:
            return exits.onward
        if isinstance(node, (cst.IndentedBlock, cst.SimpleStatementSuite, cst.SimpleStatementLine)):
            return self._before_all(node.body, exits)
        if isinstance(node, cst.Else):
            return self._before(node.body, exits)
        if isinstance(node, cst.If):
            branches = (self._before(branch, exits) for branch in (node.body, node.orelse))
            return self._reads(node.test) or any(branches)
        if isinstance(node, cst.For):
            return self._reads(node.iter) or self._before_pass(node, exits)
        if isinstance(node, cst.While):
            return self._before_pass(node, exits)
        if isinstance(node, cst.With):
            return self._before_all([*node.items, node.body], exits)
        if isinstance(node, (cst.Try, cst.TryStar, cst.Match)):
            return self._reads(node) or any(exits)
        if isinstance(node, cst.Break):
            return exits.on_break
        if isinstance(node, cst.Continue):
            return exits.on_continue
        ends = isinstance(node, cst.Return) or any(map(self._always_writes, self._in(node)))
        return self._reads(node) or (exits.onward and not ends)

    def _before_pass(self, loop: cst.For | cst.While, exits: _Exits) -> bool:
        # Coming round again reaches no read that the first pass could not reach.
        inner = _Exits(False, exits.onward, False)
        header = loop.target if isinstance(loop, cst.For) else loop.test
        return self._before_all([header, loop.body], inner) or self._before(loop.orelse, exits)

    def _always_writes(self, use: Use) -> bool:
        parent = self._tree.parent(use.node)
        is_declaration = isinstance(parent, cst.AnnAssign) and parent.value is None
        return use.is_write and not is_declaration and not isinstance(parent, cst.NamedExpr)

    def _reads(self, node: cst.CSTNode | None) -> bool:
        return node is not None and any(not use.is_write for use in self._in(node))

    def _in(self, node: cst.CSTNode) -> list[Use]:
        return between(self._uses, *self._tree.extent(node))
