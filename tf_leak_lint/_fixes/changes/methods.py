"""Turns a function that a method defines into a method beside it."""

from __future__ import annotations

import libcst as cst
from libcst.metadata import GlobalScope

from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, insertion, last_name
from tf_leak_lint._fixes.plans import MakeMethod


def receiver_of(method: cst.FunctionDef, file: File) -> str:
    """The name of `self`."""
    parameters = [*method.params.posonly_params, *method.params.params]
    decorators = {last_name(each.decorator) for each in method.decorators}
    if not parameters or decorators & {"staticmethod", "classmethod"}:
        raise Declined("the method has no instance")
    name = parameters[0].name.value
    if len(file.variables.writes(name, file.variables.scope(method.body))) > 1:
        raise Declined(f"`{name}` is rebound")
    return name


def make_method(change: MakeMethod, file: File) -> list[Replacement]:
    tree, layout, variables = file.tree, file.layout, file.variables
    function = tree.statement(change.function)
    method = tree.enclosing(function, cst.FunctionDef)
    if not isinstance(function, cst.FunctionDef) or method is None:
        raise Declined("it is no function in a method")
    if len(tree.siblings(function)) == 1:
        raise Declined("nothing would be left of the block")
    receiver = receiver_of(method, file)
    _check_free_variables(file, function, receiver)
    uses = variables.of(function.name.value, variables.scope(function))
    if sum(use.is_write for use in uses) > 1:
        raise Declined(f"`{function.name.value}` is rebound")
    if any(variables.owner(receiver, use.user) is not use.owner for use in uses):
        raise Declined(f"`{receiver}` is hidden where the function is used")
    wanted = f"_{change.prefix}{function.name.value.lstrip('_')}"
    name = file.new_name(wanted, variables.scope(method), change.function)
    lines = layout.lines_with_comments(function)
    header = [Replacement(*tree.extent(function.name), name), _parameter(file, function, receiver)]
    text = layout.moved(function, lines, layout.indent(method), header)
    if tree.code.startswith("\n\n", lines.end):
        lines = lines._replace(end=lines.end + 1)
    reads = [tree.extent(use.node) for use in uses if not use.is_write]
    return [
        layout.definition_above(method, text),
        layout.removal(lines),
        *[Replacement(*read, f"{receiver}.{name}") for read in reads],
    ]


def _check_free_variables(file: File, function: cst.FunctionDef, receiver: str) -> None:
    """The header will be evaluated with the class, and the body sees only `self` of the method."""
    tree, around = file.tree, file.variables.scope(function)
    for use in file.variables.within(function):
        home = getattr(use.owner, "node", None)
        is_own = home is not None and tree.holds(function, tree.extent(home).start)
        if use.name == "super" or (is_own and use.name == receiver):
            raise Declined(f"`{use.name}` would mean something else")
        if use.node is function or is_own or use.owner is None:
            continue
        in_header = use.user is around
        if not isinstance(use.owner, GlobalScope):
            if in_header or use.name != receiver:
                raise Declined(f"`{use.name}` is local")
        elif in_header and any(
            write.offset > use.offset for write in file.variables.writes(use.name, use.owner)
        ):
            raise Declined(f"`{use.name}` is bound later")


def _parameter(file: File, function: cst.FunctionDef, receiver: str) -> Replacement:
    code = file.tree.code
    opening = code.index("(", file.tree.extent(function.name).end) + 1
    if code[opening] == ")":
        return insertion(opening, receiver)
    if code[opening].isspace() or function.type_parameters:
        raise Declined("the parameters do not start on the line of the name")
    return insertion(opening, f"{receiver}, ")
