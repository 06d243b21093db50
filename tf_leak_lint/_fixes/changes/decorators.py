"""Puts a function, or a call that is made into one, under a decorator."""

from __future__ import annotations

import libcst as cst
from libcst.metadata import GlobalScope

from tf_leak_lint._fixes.changes.spelling import caching, decorator
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.lines import call_lines
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, insertion, last_name
from tf_leak_lint._fixes.plans import CacheCall, Decorate


def decorate(change: Decorate, file: File) -> list[Replacement]:
    function = file.tree.statement(change.function)
    if not isinstance(function, cst.FunctionDef):
        raise Declined("no function is there")
    imports = file.imports()
    line = decorator(imports, change.decorator, change.option, function)
    # Innermost, so that `staticmethod` and its kin still see a function.
    last = function.decorators[-1:]
    start = file.layout.lines(last[0]).end + 1 if last else file.layout.lines(function).start
    return [*imports.added, insertion(start, f"{file.layout.indent(function)}{line}\n")]


def cache_call(change: CacheCall, file: File) -> list[Replacement]:
    tree, variables = file.tree, file.variables
    call = tree.call(change.call)
    reads = [use for use in variables.within(call) if not use.is_write]
    keys = list(dict.fromkeys(use.name for use in reads if use.name in change.keys))
    for use in reads:
        if use.name not in keys and use.owner and not isinstance(use.owner, GlobalScope):
            raise Declined(f"`{use.name}` is local")
    place, imports = tree.top_level(call), file.imports()
    step = file.layout.indent_step(call)
    name = file.new_name(f"cached_{_subject(file, call)}", None, change.call)
    body = tree.text(call).replace("\n" + file.layout.indent(call), "\n" + step)
    lines = [
        caching(imports, change.decorator, place),
        call_lines("", step, f"def {name}", keys, ":"),
        f"{step}return {body}",
    ]
    definition = file.layout.definition_above(place, "\n".join(lines))
    return [*imports.added, definition, Replacement(*change.call, f"{name}({', '.join(keys)})")]


def _subject(file: File, call: cst.Call) -> str:
    statement = file.tree.parent(call)
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else None
    return (target and last_name(target)) or "model"
