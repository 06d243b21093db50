"""Every read and write of a variable, with the scope that the variable belongs to."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import libcst as cst
from libcst.metadata import Assignment, ComprehensionScope, Scope

from tf_leak_lint._fixes.editing.metadata import scopes_of
from tf_leak_lint._fixes.editing.tree import Tree, root_name

_OFFSET = attrgetter("offset")


class Use(NamedTuple):
    offset: int
    is_write: bool
    name: str
    node: cst.CSTNode
    owner: Scope | None  # None for a builtin, or a name that nothing in the file binds
    user: Scope  # the function, class or module that the use is written in


def between(uses: list[Use], start: int, end: float) -> list[Use]:
    """The uses must be in source order."""
    return uses[bisect_left(uses, start, key=_OFFSET) : bisect_left(uses, end, key=_OFFSET)]


class Variables:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._scopes = scopes_of(tree.module)
        scopes = {scope for scope in self._scopes.values() if scope is not None}
        self._uses = sorted(
            (use for scope in scopes for use in self._uses_in(scope)), key=lambda use: use[:3]
        )
        self._by_name: dict[str, list[Use]] = defaultdict(list)
        self._by_variable: dict[tuple[str, Scope | None], list[Use]] = defaultdict(list)
        self._writes: dict[tuple[str, Scope | None], list[Use]] = defaultdict(list)
        for use in self._uses:
            self._by_name[use.name].append(use)
            self._by_variable[use.name, use.owner].append(use)
            self._writes[use.name, use.owner] += [use] if use.is_write else []

    def scope(self, node: cst.CSTNode) -> Scope:
        """The function, class or module that the node is evaluated in."""
        scopes = map(self._scopes.get, (node, *self._tree.ancestors(node)))
        return _outside_comprehensions(next(scope for scope in scopes if scope is not None))

    def within(self, node: cst.CSTNode) -> list[Use]:
        return between(self._uses, *self._tree.extent(node))

    def named(self, name: str) -> list[Use]:
        """In every scope."""
        return self._by_name.get(name, [])

    def of(self, name: str, owner: Scope | None) -> list[Use]:
        return self._by_variable[name, owner]

    def writes(self, name: str, owner: Scope | None) -> list[Use]:
        return self._writes[name, owner]

    def owner(self, name: str, scope: Scope) -> Scope | None:
        bindings = (binding for binding in scope[name] if isinstance(binding, Assignment))
        return next((binding.scope for binding in bindings), None)

    def _uses_in(self, scope: Scope) -> Iterator[Use]:
        for access in scope.accesses:
            if (root := root_name(access.node)) is not None:
                offset, owner = self._tree.extent(root).start, self.owner(root.value, scope)
                yield Use(offset, False, root.value, root, owner, _outside_comprehensions(scope))
        for binding in scope.assignments:
            if isinstance(binding, Assignment) and "." not in binding.name:
                node = binding.node
                offset, user = self._tree.extent(node).start, self.scope(node)
                write = Use(offset, True, binding.name, node, scope, user)
                yield write
                if isinstance(self._tree.parent(node), cst.AugAssign):
                    yield write._replace(is_write=False)


def _outside_comprehensions(scope: Scope) -> Scope:
    while isinstance(scope, ComprehensionScope):
        scope = scope.parent
    return scope
