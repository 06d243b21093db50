"""Changes within one call or statement."""

from __future__ import annotations

import libcst as cst

from tf_leak_lint._fixes.changes.spelling import converter
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, Tree, insertion
from tf_leak_lint._fixes.plans import (
    AssignResult,
    CallInstead,
    CallOnEachBatch,
    CallOnResult,
    PassAsTensors,
    Rename,
    SetKeyword,
)


def call_instead(change: CallInstead, file: File) -> list[Replacement]:
    tree = file.tree
    call = tree.call(change.call)
    if not isinstance(call.func, cst.Attribute):
        raise Declined("no method is named")
    edits = [Replacement(*tree.extent(call.func.attr), change.method)]
    for index, argument in enumerate(call.args):
        if _keyword(argument) in change.dropped:
            edits.append(_without(tree, call, index, change.dropped))
    if any("#" in tree.code[edit.start : edit.end] for edit in edits):
        raise Declined("a comment would be lost")
    return edits


def call_on_each_batch(change: CallOnEachBatch, file: File) -> list[Replacement]:
    tree, layout = file.tree, file.layout
    statement = tree.statement(change.statement)
    scope = file.variables.scope(statement)
    if any(file.variables.owner(name, scope) for name in ("range", "len", "slice")):
        raise Declined("a built-in name is hidden")
    arrays = [each.value for each in tree.call(change.instead.call).args if not each.keyword]
    start, batch = (file.new_name(name, scope, change.statement) for name in ("start", "batch"))
    slicing = [insertion(tree.extent(array).end, f"[{batch}]") for array in arrays]
    indent, lines = layout.indent(statement), layout.lines(statement)
    inner = indent + layout.indent_step(statement)
    loop = [
        f"{indent}for {start} in range(0, len({tree.text(arrays[0])}), {change.size}):",
        f"{inner}{batch} = slice({start}, {start} + {change.size})",
        layout.moved(statement, lines, inner, [*slicing, *call_instead(change.instead, file)]),
    ]
    return [Replacement(*lines, "\n".join(loop))]


def _without(tree: Tree, call: cst.Call, index: int, dropped: tuple[str, ...]) -> Replacement:
    start, end = tree.extent(call.args[index])
    if any(_keyword(argument) not in dropped for argument in call.args[:index]):
        return Replacement(tree.extent(call.args[index - 1]).end, end, "")
    if index + 1 == len(call.args):
        raise Declined("no argument would be left")
    return Replacement(start, tree.extent(call.args[index + 1]).start, "")


def set_keyword(change: SetKeyword, file: File) -> list[Replacement]:
    tree = file.tree
    call = tree.call(change.call)
    for argument in call.args:
        if _keyword(argument) == change.keyword:
            return [Replacement(*tree.extent(argument.value), change.value)]
        if argument.star or isinstance(argument.value, cst.GeneratorExp):
            raise Declined("the keyword may be there already, or cannot follow")
    text = f"{change.keyword}={change.value}"
    if not call.args:
        return [insertion(change.call.end - 1, text)]
    last = call.args[-1]
    start, end = tree.extent(last)
    indent = file.layout.indent(last)
    has_own_line = tree.code[:start].endswith("\n" + indent)
    if has_own_line and tree.code.startswith(",\n", end):
        return [insertion(end, f",\n{indent}{text}")]
    return [insertion(end, f", {text}")]


def rename(change: Rename, file: File) -> list[Replacement]:
    tree = file.tree
    node = tree.expression(change.expression)
    names = {node.attr.value: node.attr} if isinstance(node, cst.Attribute) else {}
    if isinstance(node, cst.Call):
        names = {each.keyword.value: each.keyword for each in node.args if each.keyword}
    if change.old not in names or change.new in names:
        raise Declined(f"`{change.old}` is not there, or `{change.new}` is")
    return [Replacement(*tree.extent(names[change.old]), change.new)]


def assign_result(change: AssignResult, file: File) -> list[Replacement]:
    start = file.tree.extent(file.tree.statement(change.statement)).start
    return [insertion(start, file.tree.code[change.target.start : change.target.end] + " = ")]


def call_on_result(change: CallOnResult, file: File) -> list[Replacement]:
    return [insertion(change.call.end, f".{change.method}")]


def pass_as_tensors(change: PassAsTensors, file: File) -> list[Replacement]:
    imports = file.imports()
    edits = []
    for extent, conversion in change.arguments:
        node = file.tree.expression(extent)
        opening, closing = converter(imports, conversion, node)
        edits += [insertion(extent.start, opening), insertion(extent.end, closing)]
    return [*imports.added, *edits]


def _keyword(argument: cst.Arg) -> str | None:
    return argument.keyword.value if argument.keyword else None
