"""Moves a statement out of a loop or a function."""

from __future__ import annotations

import libcst as cst
from libcst.metadata import GlobalScope

from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, Tree
from tf_leak_lint._fixes.editing.variables import Use
from tf_leak_lint._fixes.plans import Hoist

_JUMPS = (cst.Break, cst.Continue, cst.Return, cst.Raise, cst.Assert)


def hoist(change: Hoist, file: File) -> list[Replacement]:
    tree, layout = file.tree, file.layout
    statement = tree.statement(change.statement)
    if len(tree.siblings(statement)) == 1:
        raise Declined("nothing would be left of the block")
    place = tree.top_level(statement) if change.loop is None else tree.statement(change.loop)
    is_definition = isinstance(statement, cst.FunctionDef)
    if not is_definition and not _runs_on_every_pass(tree, statement, place):
        raise Declined("it does not always run")
    for use in file.variables.within(statement):
        if _is_free(tree, use, statement):
            _check_variable(file, use, statement, place)
    lines = layout.lines_with_comments(statement)
    text = layout.moved(statement, lines, layout.indent(place))
    stands_apart = is_definition or isinstance(place, (cst.FunctionDef, cst.ClassDef))
    arrival = layout.definition_above(place, text) if stands_apart else layout.above(place, text)
    if is_definition and tree.code.startswith("\n\n", lines.end):
        lines = lines._replace(end=lines.end + 1)
    return [arrival, layout.removal(lines)]


def _is_free(tree: Tree, use: Use, statement: cst.CSTNode) -> bool:
    """The variable is not one of the statement's own, such as a parameter."""
    home = getattr(use.owner, "node", None)
    return use.owner is not None and not (home and tree.holds(statement, tree.extent(home).start))


def _check_variable(file: File, use: Use, statement: cst.CSTNode, place: cst.CSTNode) -> None:
    tree, variables = file.tree, file.variables
    start, place_start = tree.extent(statement).start, tree.extent(place).start
    others = [u for u in variables.of(use.name, use.owner) if not tree.holds(statement, u.offset)]
    if any(
        tree.holds(place, other.offset)
        and (other.is_write or (use.is_write and other.offset < start))
        for other in others
    ):
        raise Declined(f"`{use.name}` is bound, or read earlier, in the code that it would leave")
    if variables.scope(place) is variables.scope(statement):
        return
    if use.is_write:
        rivals = [other for other in variables.named(use.name) if other.owner is not use.owner]
        if any(other.owner is None or isinstance(other.owner, GlobalScope) for other in rivals):
            raise Declined(f"the name `{use.name}` is taken at the top level")
    elif not isinstance(use.owner, GlobalScope):
        raise Declined(f"`{use.name}` is local")
    elif use.user is variables.scope(statement) and any(
        other.is_write and other.offset > place_start for other in others
    ):
        raise Declined(f"`{use.name}` is bound later")


def _runs_on_every_pass(tree: Tree, statement: cst.CSTNode, place: cst.CSTNode) -> bool:
    while statement is not place:
        if any(isinstance(n, _JUMPS) for each in tree.before(statement) for n in tree.walk(each)):
            return False
        statement = tree.parent(tree.parent(statement))
        if not isinstance(statement, (cst.For, cst.While, cst.FunctionDef, cst.ClassDef)):
            return False
    return True
