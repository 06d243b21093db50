"""What a `setup.py` passes to `setup`, read without running it."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator


class SetupScript:
    """Raises `ValueError` for a script that does not parse."""

    def __init__(self, text: str) -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(text)
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise ValueError(error) from None
        self._values: defaultdict[str, list[ast.AST]] = defaultdict(list)
        for node in ast.walk(tree):
            for name, value in _bindings(node):
                self._values[name].append(value)

    def strings_in(self, name: str) -> list[str]:
        """The lines of all the string literals that can flow into this keyword argument."""
        lines, seen, pending = [], {name}, list(self._values[name])
        while pending:
            node = pending.pop()
            if (text := self._text(node)) is not None:
                lines += text.splitlines()
            elif isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                pending += self._values[node.id]
            else:
                pending += _sources(node)
        return lines

    def _text(self, node: ast.AST) -> str | None:
        """A string that is put together from literals, and from names that hold one literal."""
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name(id=name):
                match self._values[name]:
                    case [ast.Constant(value=str(text))]:
                        return text
            case ast.FormattedValue(value=value):
                return self._text(value)
            case ast.BinOp(op=ast.Add()) | ast.JoinedStr():
                parts = node.values if isinstance(node, ast.JoinedStr) else [node.left, node.right]
                texts = [self._text(part) for part in parts]
                return None if None in texts else "".join(filter(None, texts))
        return None


def _bindings(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Variables, keywords and dictionary keys share one namespace, since `**` mixes them."""
    match node:
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.Dict(keys=keys, values=values):
            for key, value in zip(keys, values, strict=True):
                yield from ((name, value) for name in _name(key))
        case ast.Assign(targets=targets, value=value):
            yield from ((name, value) for target in targets for name in _name(target))
        case ast.AugAssign(target=target, value=value):
            yield from ((name, value) for name in _name(target))
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield from ((name, value) for name in _name(target))
        case ast.Call(func=ast.Attribute(value=target, attr="append" | "extend"), args=[value]):
            yield from ((name, value) for name in _name(target))
        case ast.FunctionDef(name=name):
            returns = (inner for inner in ast.walk(node) if isinstance(inner, ast.Return))
            yield from ((name, statement) for statement in returns)


def _name(node: ast.AST | None) -> Iterator[str]:
    match node:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            yield name
        case ast.Subscript(value=holder, slice=key):
            yield from (*_name(holder), *_name(key))


def _sources(node: ast.AST) -> list[ast.AST]:
    """The parts of an expression that can end up in its value."""
    match node:
        case ast.Dict(values=values):
            return list(values)
        case ast.IfExp(body=body, orelse=orelse):
            return [body, orelse]
        case ast.Subscript(slice=ast.Constant(value=str(key))):
            return [ast.Name(key)]
    return list(ast.iter_child_nodes(node))
