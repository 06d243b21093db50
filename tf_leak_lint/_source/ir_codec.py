"""Lowered files as JSON. Reading builds only the nodes of `ir.py`, so it can run no code.

The first line is the module. The body of each outermost function has a line of its own, and is
built only if it is read. A field that is added to a node needs no change here.
"""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from tf_leak_lint._source import ir
from tf_leak_lint._source.outline import outermost_definitions

_CLASSES = [
    kind for kind in vars(ir).values() if isinstance(kind, type) and dataclasses.is_dataclass(kind)
]
_ELLIPSIS = "..."


def encode(module: ir.Module) -> list[str]:
    """Call it on a deep stack. Raises `RecursionError` where Python's JSON has a lower limit."""
    functions = [definition.function for definition in outermost_definitions(module.body)]
    bodies = [function.statements for function in functions]
    try:
        for function in functions:
            function.statements = []
        return list(map(_ENCODER.encode, [module, *bodies]))
    finally:
        for function, body in zip(functions, bodies, strict=True):
            function.statements = body


def decode(line: str) -> Any:
    """The module, whose outermost functions are empty, or the body of one of those."""
    return _DECODER.decode(line)


def _fields(kind: type) -> list[dataclasses.Field[Any]]:
    """Those that are given by position come first."""
    stored = [field for field in dataclasses.fields(kind) if field.compare]
    return sorted(stored, key=lambda field: bool(field.kw_only))


def _flatten(value: Any) -> object:
    known = _GETTERS.get(type(value))
    if known is not None:
        return {known[0]: known[1](value)}
    if isinstance(value, set):
        return sorted(value)
    if value is ...:
        return {_ELLIPSIS: ()}
    raise TypeError(f"a lowered file cannot hold a {type(value).__name__}")


def _builder(kind: type) -> Callable[..., object]:
    """JSON has neither sets nor tuples, so the field's annotation says which a list was."""
    fields = _fields(kind)
    by_name = [field.name for field in fields if field.kw_only]
    count = len(fields) - len(by_name)
    restorers = [
        (index, restore)
        for index, field in enumerate(fields)
        for prefix, restore in _RESTORERS.items()
        if str(field.type).startswith(prefix)
    ]

    def build(*stored: Any) -> object:
        values = list(stored)
        for index, restore in restorers:
            values[index] = restore(values[index])
        return kind(*values[:count], **dict(zip(by_name, values[count:], strict=True)))

    return build if restorers or by_name else kind


def _build(data: dict[str, list[object]]) -> object:
    ((tag, values),) = data.items()
    return _BUILDERS[tag](*values)


_RESTORERS: dict[str, Callable[[Any], object]] = {
    "set[": set,
    "tuple[": tuple,
    "list[tuple[": lambda items: list(map(tuple, items)),
}
_GETTERS = {
    kind: (str(tag), attrgetter(*(field.name for field in _fields(kind))))
    for tag, kind in enumerate(_CLASSES)
}
_BUILDERS = {_GETTERS[kind][0]: _builder(kind) for kind in _CLASSES} | {_ELLIPSIS: lambda: ...}
_ENCODER = json.JSONEncoder(default=_flatten, check_circular=False, separators=(",", ":"))
_DECODER = json.JSONDecoder(object_hook=_build)
