"""What an annotation says of a value."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS
from tf_leak_lint._analysis.domain.conditions import Assumption, Predicate
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import (
    Annotation,
    Class,
    External,
    Frame,
    Supplied,
    type_identity,
)
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.library_calls import declared_name
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._source import ir

ANNOTATED_CLASS = (
    "<annotated>"  # the cell of an unknown value that holds the project's class for it
)


def meanings(m: Machine, annotation: ir.Node) -> list[Value]:
    """The classes in `X`, `"X"`, `Optional[X]` or `X | None`, and any supplier of the value."""
    if isinstance(annotation, ir.Constant) and isinstance(text := annotation.value, str):
        start, end = annotation.start, annotation.end
        first, *rest = text.split(".")
        annotation = ir.Name(start, end, first)
        for name in rest:
            annotation = ir.Attribute(start, end, annotation, name)
    found: list[Value] = []
    pending = [m.evaluate(annotation)]
    for value in pending:
        for base in [option.base for option in options(value)]:
            if isinstance(base, Annotation):
                pending += base.sources
            elif isinstance(base, (Class, External, Supplied)):
                found.append(base)
    return found


def annotated(m: Machine, value: Value, annotation: ir.Node) -> Value:
    """The value, after the libraries have taken the annotation as evidence of its type."""
    if not isinstance(value.base, Unknown) or m.registry.is_foreign(value):
        return value
    types = meanings(m, annotation)
    if len(types) == 1 and isinstance(types[0], Class):
        m.heap.cell(value.base, ANNOTATED_CLASS).value = types[0]
    return taken_for(m, value, types, annotation)


def annotated_in(m: Machine, frame: Frame, value: Value, annotation: ir.Node) -> Value:
    """As `annotated`, with the names of the frame around the function."""
    if not isinstance(value.base, Unknown):
        return value
    with m.in_frame(frame):
        return annotated(m, value, annotation)


def taken_for_tested(m: Machine, value: Value, of_type: Value, node: ir.Node) -> None:
    """Take an `isinstance` test as an annotation, on the paths where it holds."""
    if isinstance(value.base, Unknown) and not m.registry.is_foreign(value):
        tested = Assumption(
            value.base, Predicate.TYPE, frozenset([type_identity(of_type.base)]), True
        )
        with m.within(Guard((tested,))):
            taken_for(m, value, [of_type.base], node)


def taken_for(m: Machine, value: Value, types: list[Value], node: ir.Node) -> Value:
    for of_type in types:
        names: list[str] = []
        if isinstance(of_type, Class):
            names = of_type.library_bases
        elif isinstance(of_type, External):
            is_declared = m.project.declared(of_type.spelling) is Declared.MODEL
            names = [declared_name(Declared.MODEL) if is_declared else of_type.name]
        for name in names:
            hook = m.registry.annotations.get(name)
            if hook is not None and (found := hook(Call(m, node, name, value, NO_ARGUMENTS))):
                return found
    return value
