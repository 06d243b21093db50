"""Calls a model through a `tf.function` that is made once."""

from __future__ import annotations

import libcst as cst

from tf_leak_lint._fixes.changes.spelling import LRU_CACHE, TF_FUNCTION, caching
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.lines import call_lines
from tf_leak_lint._fixes.editing.tree import (
    Declined,
    Replacement,
    last_name,
    root_name,
    sole_statement,
)
from tf_leak_lint._fixes.editing.variables import between
from tf_leak_lint._fixes.plans import CompileModel

_HELPER = "compiled"
_PARAMETERS = "model, **options"


def compile_model(change: CompileModel, file: File) -> list[Replacement]:
    tree = file.tree
    call, model = tree.call(change.call), tree.expression(change.model)
    arguments = [tree.text(model), *([f"{change.option}=True"] if change.option else [])]
    if change.loop is None:
        name, edits = _helper(file, call)
        name = f"{name}({', '.join(arguments)})"
    else:
        name, edits = _before_loop(file, call, tree.statement(change.loop), model, arguments)
    return [*edits, Replacement(*tree.extent(call.func), name)]


def _before_loop(
    file: File, call: cst.Call, loop: cst.CSTNode, model: cst.BaseExpression, arguments: list[str]
) -> tuple[str, list[Replacement]]:
    root, scope, imports = root_name(model), file.variables.scope(loop), file.imports()
    if root is None or file.variables.scope(call) is not scope:
        raise Declined("the model cannot be named before the loop")
    if between(file.variables.writes(root.value, scope), *file.tree.extent(loop)):
        raise Declined("the loop rebinds the model")
    wanted = f"{_HELPER}_{(last_name(model) or 'model').replace('self', 'model').lstrip('_')}"
    name = file.new_name(wanted, scope, (loop, *arguments))
    head = f"{name} = {imports.spell(TF_FUNCTION, loop)}"
    line = call_lines(file.layout.indent(loop), file.layout.indent_step(loop), head, arguments)
    return name, [*imports.added, file.layout.above(loop, line)]


def _helper(file: File, call: cst.Call) -> tuple[str, list[Replacement]]:
    """One for the file, after its imports. Only a function's first trace may build a model."""
    tree, user = file.tree, file.tree.top_level(call)
    loading = next((s for s in tree.module.body if _imports_tensorflow(file, s)), None)
    place = next((s for s in (tree.after(loading) if loading else ()) if not _is_import(s)), user)
    if tree.position(place) > tree.position(user):
        raise Declined("TensorFlow is imported only later")
    if isinstance(place, cst.FunctionDef) and _is_helper(file, place):
        return place.name.value, []
    name, imports = file.new_name(_HELPER, None, _HELPER), file.imports()
    lines = [
        caching(imports, LRU_CACHE, place),
        f"def {name}({_PARAMETERS}):",
        f"{tree.module.default_indent}return {imports.spell(TF_FUNCTION, place)}({_PARAMETERS})",
    ]
    return name, [*imports.added, file.layout.definition_above(place, "\n".join(lines))]


def _is_helper(file: File, function: cst.FunctionDef) -> bool:
    """As an earlier fix wrote it."""
    decorators = [last_name(getattr(each.decorator, "func", each)) for each in function.decorators]
    body = function.body.body
    is_plain = len(body) == 1 and file.tree.text(body[0]).endswith(f".function({_PARAMETERS})")
    return decorators == ["lru_cache"] and is_plain


def _is_import(statement: cst.CSTNode) -> bool:
    return isinstance(sole_statement(statement), (cst.Import, cst.ImportFrom))


def _imports_tensorflow(file: File, statement: cst.CSTNode) -> bool:
    return _is_import(statement) and file.tree.text(statement).split()[1].startswith(
        ("tensorflow", "keras", "tf_keras")
    )
