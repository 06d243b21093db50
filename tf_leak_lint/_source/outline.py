"""Splits a file's code into parts, so that an edit invalidates only those that it touches.

The outline is the part that running the top level needs. It leaves out the bodies of functions, and
whole functions whose `def` only binds a name.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from tf_leak_lint._source import ir
from tf_leak_lint._source.comments import without_filler
from tf_leak_lint._source.reads import BODY, GLOBAL, OUTLINE

Parts = dict[tuple[str, ...], list[object]]


def outermost_definitions(body: list[ir.Statement]) -> Iterator[ir.Define]:
    """The functions and methods that lie in no other function, in source order."""
    pending = body[::-1]
    while pending:
        statement = pending.pop()
        if isinstance(statement, ir.Define):
            yield statement
        elif isinstance(statement, ir.If | ir.Loop):
            pending += reversed(statement.body + statement.otherwise)
        elif isinstance(statement, ir.Class | ir.With):
            pending += reversed(statement.body)
        elif isinstance(statement, ir.Try):
            handlers = [inner for handler in statement.handlers for inner in handler]
            inside = [*statement.body, *handlers, *statement.final]
            pending += sorted(inside, key=lambda inner: -inner.start)


def parts(code: str, module: ir.Module) -> Parts:
    """Splits the code. Two versions of a file behave alike in each part that is equal in both."""
    found: Parts = defaultdict(list)
    inert = dict(_inert_definitions(module))
    outline, summaries, position = [], [], 0
    for definition in outermost_definitions(module.body):
        function = definition.function
        summary = (
            function.is_generator,
            function.has_loop,
            sorted(function.globals),
            sorted(function.stored_attributes),
        )
        if definition in inert:
            header = without_filler(code[definition.start : definition.end])
            found[GLOBAL, function.name].append((inert[definition], header, summary))
            outline.append(code[position : definition.start])
        else:
            summaries.append(summary)
            outline.append(code[position : definition.end])
        position = definition.body_end
        found[BODY, function.qualified_name].append(without_filler(code[definition.end : position]))
    found[(OUTLINE,)] = [
        without_filler("".join(outline) + code[position:]),
        summaries,
        sorted(module.shared_names),
        sorted(module.rebound_attributes),
    ]
    return found


def _inert_definitions(module: ir.Module) -> Iterator[tuple[ir.Define, int]]:
    """The functions whose `def` only binds a name.

    Each comes with the number of other statements before it, which may use or rebind that name.
    """
    others = 0
    for statement in module.body:
        if isinstance(statement, ir.Define) and _only_binds(statement):
            yield statement, others
        else:
            others += 1


def _only_binds(definition: ir.Define) -> bool:
    function = definition.function
    return not definition.decorators and all(
        parameter.default is None or isinstance(parameter.default, ir.Constant)
        for parameter in function.positional + function.keyword_only
    )
