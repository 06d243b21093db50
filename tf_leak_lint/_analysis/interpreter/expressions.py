"""Evaluates expressions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Series, Table, listed, series_of, table
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.values import (
    Boolean,
    Constant,
    NoneValue,
    Number,
    String,
    Value,
)
from tf_leak_lint._analysis.interpreter import (
    attributes,
    branches,
    calls,
    containers,
    definitions,
    generators,
    indexing,
    loops,
    names,
    operators,
)
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir


def _constant(m: Machine, node: ir.Constant) -> Value:
    value = node.value
    if isinstance(value, str):
        return String(m.now, (), value)
    if isinstance(value, bool):
        return Boolean(m.now, (), value)
    if isinstance(value, (int, float)):
        return Number(m.now, (), value, value, isinstance(value, float))
    return NoneValue(m.now, ()) if value is None else m.unknown()


def _template(m: Machine, node: ir.Template) -> Value:
    return String(m.now, tuple([m.evaluate(part) for part in node.parts]))


def _attribute(m: Machine, node: ir.Attribute) -> Value:
    return attributes.get(m, m.evaluate(node.value), node.name, node)


def _call(m: Machine, node: ir.Call) -> Value:
    function = node.function
    if isinstance(function, ir.Attribute):
        receiver = m.evaluate(function.value)
        return calls.call_method(m, receiver, function.name, _arguments(m, node), node)
    return calls.call(m, m.evaluate(function), _arguments(m, node), node)


def _arguments(m: Machine, node: ir.Call) -> Arguments:
    positional: list[Value] = []
    keywords: dict[str, Value] = {}
    is_open = False
    for argument in node.arguments:
        if not isinstance(argument, ir.Starred):
            value = m.evaluate(argument)
            positional.append(Likely(m.now, value) if is_open else value)  # its place is not known
            continue
        spread = m.evaluate(argument.value)
        known = containers.known_items(m, spread)
        positional += containers.unpack(m, spread, 1, argument) if known is None else known
        is_open |= known is None or (isinstance(spread.base, Series) and spread.base.is_open)
    for keyword, argument in node.keywords:
        value = m.evaluate(argument)
        if keyword is not None:
            keywords[keyword] = value
        elif isinstance(value.base, Table):
            contents = containers.relied_on(m, value, value.base)
            keywords.update((str(key), item) for key, item in contents.entries.items())
            is_open |= contents.typical is not None or contents.may_lack_keys
        else:
            is_open = True
    return Arguments(positional, keywords, is_open)


def _operation(m: Machine, node: ir.Operation) -> Value:
    return operators.operate(m, node.operator, [m.evaluate(one) for one in node.operands], node)


def _display(m: Machine, node: ir.Display) -> Value:
    items = [m.evaluate(item) for item in node.items]
    if any(isinstance(item, ir.Starred) for item in node.items):
        spread = series_of(m.now, join(items, m.now))
        spread.is_frozen = node.kind == "tuple"
        return spread
    made = listed(m.now, items)
    if node.kind == "tuple":
        made.is_frozen, made.length = True, len(items)
    return made


def _starred(m: Machine, node: ir.Starred) -> Value:
    return containers.any_item(m, m.evaluate(node.value), node)


def _mapping(m: Machine, node: ir.Mapping) -> Value:
    entries: dict[Constant, Value] = {}
    others: list[Value] = []
    for key_node, value_node in node.pairs:
        key = None if key_node is None else m.evaluate(key_node)
        value = m.evaluate(value_node)
        if key is not None and key.constant is not None:
            entries[key.constant] = value
        elif key is None and isinstance(value.base, Table):
            spread = containers.relied_on(m, value, value.base)
            entries.update(spread.entries)
            others += [spread.typical] if spread.typical else []
        else:
            others.append(value if key is not None else m.unknown(value))
    if others:  # a key that is not known may be one of these
        entries = {key: Likely(m.now, value) for key, value in entries.items()}
    return table(m.now, entries, join(others, m.now) if others else None)


def _walrus(m: Machine, node: ir.Walrus) -> Value:
    value = m.evaluate(node.value)
    frame = m.frame
    while frame.is_comprehension and frame.parent is not None:
        frame = frame.parent
    with m.in_frame(frame):
        m.assign(node.target, value)
    return value


def _yield(m: Machine, node: ir.Yield) -> Value:
    value = m.evaluate(node.value) if node.value else NoneValue(m.now, ())
    path, loop = m.path, m.loop
    if node.delegates:
        value = loops.enter_loop(m, value, node)[1]
    generators.note_yield(m, value)
    m.leave_to(path, loop)
    return m.unknown(fresh=True)


EVALUATORS: dict[type[ir.Node], Callable[[Machine, Any], Value]] = {
    ir.Name: names.load,
    ir.Constant: _constant,
    ir.Template: _template,
    ir.Attribute: _attribute,
    ir.Subscript: indexing.subscript,
    ir.Starred: _starred,
    ir.Call: _call,
    ir.Operation: _operation,
    ir.Test: branches.test,
    ir.Conditional: branches.conditional,
    ir.Display: _display,
    ir.Mapping: _mapping,
    ir.Comprehension: loops.comprehend,
    ir.Walrus: _walrus,
    ir.Yield: _yield,
    ir.Function: definitions.make_function,
}
