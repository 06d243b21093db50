"""Calls a model through a `tf.function` that is made once, where the model lives."""

from __future__ import annotations

import libcst as cst

from tf_leak_lint._fixes.changes.spelling import LRU_CACHE, TF_FUNCTION, caching
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.imports import Imports
from tf_leak_lint._fixes.editing.lines import call_lines
from tf_leak_lint._fixes.editing.tree import (
    Declined,
    Replacement,
    last_name,
    root_name,
    sole_statement,
)
from tf_leak_lint._fixes.plans import CompileModel


def compile_model(change: CompileModel, file: File) -> list[Replacement]:
    call = file.tree.call(change.call)
    model = file.tree.expression(change.model)
    imports = file.imports()
    if change.definitions:
        edits = _beside_definitions(change, file, imports, call, model)
    elif change.loop is not None:
        edits = _before_loop(change, file, imports, call, file.tree.statement(change.loop), model)
    else:
        edits = _through_shared_function(change, file, imports, call, model)
    return [*imports.added, *edits]


def _beside_definitions(
    change: CompileModel, file: File, imports: Imports, call: cst.Call, model: cst.BaseExpression
) -> list[Replacement]:
    tree = file.tree
    statements = [tree.statement(start) for start in sorted(change.definitions)]
    targets = [_target(statement, model) for statement in statements]
    scope = None
    if isinstance(model, cst.Name):
        scope = file.variables.owner(model.value, file.variables.scope(model))
        writes = file.variables.writes(model.value, scope)
        if {w.node for w in writes} != set(targets) or any(w.user is not scope for w in writes):
            raise Declined("the name is bound in another way too")
    homes = list(zip(statements, targets, strict=True))
    name = _made_already(file, homes, change.option)
    edits = []
    if name is None:
        purpose = change.definitions, change.option
        name = file.new_name(_compiled_name(model), scope, purpose)
        for statement, target in homes:
            line = _compiling(change, file, imports, _beside(file, target, name), target, statement)
            edits.append(file.layout.below(statement, line))
    return [*edits, Replacement(*tree.extent(call.func), _beside(file, model, name))]


def _before_loop(
    change: CompileModel,
    file: File,
    imports: Imports,
    call: cst.Call,
    loop: cst.CSTNode,
    model: cst.BaseExpression,
) -> list[Replacement]:
    root, scope = root_name(model), file.variables.scope(loop)
    if root is None or file.variables.scope(call) is not scope:
        raise Declined("the model cannot be named before the loop")
    if any(use.is_write and use.name == root.value for use in file.variables.within(loop)):
        raise Declined("the loop rebinds the model")
    purpose = change.loop, file.tree.text(model), change.option
    name = file.new_name(_compiled_name(model), scope, purpose)
    line = _compiling(change, file, imports, name, model, loop)
    return [file.layout.above(loop, line), Replacement(*file.tree.extent(call.func), name)]


def _through_shared_function(
    change: CompileModel, file: File, imports: Imports, call: cst.Call, model: cst.BaseExpression
) -> list[Replacement]:
    tree = file.tree
    place, step = tree.top_level(call), file.layout.indent_step(call)
    # A function for each model, since only a function's first trace may build a model.
    name = file.new_name("compiled", None, (tree.extent(place), change.option))
    arguments = ", ".join(["model", *([f"{change.option}=True"] if change.option else [])])
    lines = [
        caching(imports, LRU_CACHE, place),
        f"def {name}(model):",
        f"{step}return {imports.spell(TF_FUNCTION, place)}({arguments})",
    ]
    return [
        file.layout.definition_above(place, "\n".join(lines)),
        Replacement(*tree.extent(call.func), f"{name}({tree.text(model)})"),
    ]


def _target(statement: cst.CSTNode, model: cst.BaseExpression) -> cst.BaseExpression:
    """The name or attribute under which the statement binds the model."""
    assignment = sole_statement(statement)
    pending: list[cst.BaseExpression] = []
    if isinstance(assignment, cst.Assign):
        pending = [each.target for each in assignment.targets]
    elif isinstance(assignment, cst.AnnAssign):
        pending = [assignment.target]
    while pending:
        target = pending.pop()
        is_alike = type(target) is type(model) and last_name(target) == last_name(model)
        if is_alike and root_name(target) is not None:
            return target
        if isinstance(target, (cst.Tuple, cst.List)):
            pending += [element.value for element in target.elements]
    raise Declined("the model is not bound by a plain assignment")


def _made_already(
    file: File, homes: list[tuple[cst.CSTNode, cst.BaseExpression]], option: str | None
) -> str | None:
    """The name of the compiled model that follows every definition, as after an earlier fix."""
    names = set()
    for statement, target in homes:
        following = file.tree.after(statement)
        made = sole_statement(following[0]) if following else None
        if not isinstance(made, cst.Assign) or not isinstance(made.value, cst.Call):
            return None
        name = _compiled_name(target)
        written = [file.tree.text(node) for node in (made.targets[0].target, *made.value.args)]
        expected = [_beside(file, target, name), *_arguments(file, target, option)]
        if last_name(made.value.func) != "function" or written != expected:
            return None
        names.add(name)
    return names.pop()


def _compiling(
    change: CompileModel,
    file: File,
    imports: Imports,
    name: str,
    model: cst.BaseExpression,
    place: cst.CSTNode,
) -> str:
    head = f"{name} = {imports.spell(TF_FUNCTION, place)}"
    indent, step = file.layout.indent(place), file.layout.indent_step(place)
    return call_lines(indent, step, head, _arguments(file, model, change.option))


def _arguments(file: File, model: cst.BaseExpression, option: str | None) -> list[str]:
    return [file.tree.text(model), *([f"{option}=True"] if option else [])]


def _compiled_name(model: cst.BaseExpression) -> str:
    name = (last_name(model) or "model").replace("self", "model")
    prefix = "_" if isinstance(model, cst.Attribute) and name.startswith("_") else ""
    return f"{prefix}compiled_{name.lstrip('_')}"


def _beside(file: File, model: cst.BaseExpression, name: str) -> str:
    """`self.name` for `self.model`."""
    return f"{file.tree.text(model.value)}.{name}" if isinstance(model, cst.Attribute) else name
