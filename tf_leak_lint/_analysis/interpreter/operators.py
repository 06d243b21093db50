"""Arithmetic on Python's numbers, strings and lists. Libraries bring that of their own types."""

from __future__ import annotations

import operator as python
from collections.abc import Callable, Sequence

from tf_leak_lint._analysis.domain.aliases import loads
from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, Cardinality
from tf_leak_lint._analysis.domain.collections import Series
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.objects import Annotation, Class, External
from tf_leak_lint._analysis.domain.values import (
    Boolean,
    Data,
    Layout,
    Number,
    String,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._analysis.interpreter import containers
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import hook_for
from tf_leak_lint._source import ir

_FOLDS: dict[str, Callable[[float, float], float]] = {
    "Add": python.add,
    "Subtract": python.sub,
    "Multiply": python.mul,
    "Divide": python.truediv,
    "FloorDivide": python.floordiv,
    "Modulo": python.mod,
    "Power": lambda base, exponent: float(base) ** exponent,
    "Minus": lambda operand, _: -operand,
}
_LARGEST = 1e15
_LONGEST = 200
_SCALARS = (Number, Boolean)


def operate(m: Machine, name: str, operands: Sequence[Value], node: ir.Node) -> Value:
    left, right = operands[0].base, operands[-1].base
    if isinstance(left, _SCALARS) and isinstance(right, _SCALARS):
        return _number(m, name, operands)
    if (result := by_library(m, name, operands, node)) is not None:
        return result
    kinds = {type(left), type(right)}
    if Series in kinds and (name == "Add" or Number in kinds):
        return containers.concatenate(m, name, operands[0], operands[-1], node)
    is_mixed_sum = name == "Add" and Number in kinds  # one of the two must be something else
    if String in kinds and name != "Divide" and not is_mixed_sum:
        if name == "Add" and isinstance(one := operands[0].constant, str):  # noqa: SIM102
            if isinstance(other := operands[-1].constant, str) and len(one + other) <= _LONGEST:
                return String(m.now, tuple(operands), one + other, name)
        return String(m.now, tuple(operands), None, name)
    if name == "BitOr" and kinds & {Class, External, Annotation}:
        return Annotation(m.now, tuple(operands))
    if isinstance(left, Union) and len(operands) == 2 and not isinstance(right, Union):
        choices = m.options(operands[0])
        return join([operate(m, name, [one, operands[1]], node) for one in choices], m.now)
    layout = Layout(extent=tuple([one for one in operands if not isinstance(one.base, Number)]))
    for base in (left, right):
        if isinstance(base, Data) and not isinstance(base, Unknown):
            return base.derived(m.now, tuple(operands), layout, name)
    if _scales_counter(left, right) or _scales_counter(right, left):
        return _number(m, name, operands)
    if Number in kinds and name in ("Modulo", "FloorDivide"):
        return _number(m, name, operands)
    named = next((one.name for one in (left, right) if isinstance(one, Unknown) and one.name), "")
    return Unknown(m.now, tuple(operands), layout, False, name, _counted(operands), name=named)


def by_library(m: Machine, name: str, operands: Sequence[Value], node: ir.Node) -> Value | None:
    for operand in operands:
        if operand.base.types and (hook := hook_for(m.registry.methods, operand, "__operator__")):
            return hook(Call(m, node, name, operand, Arguments(operands)))
    return None


def _scales_counter(number: Value, other: Value) -> bool:
    """Whether a loop's counter is combined with an unknown setting: `epoch / self.epochs`."""
    is_setting = isinstance(other, Unknown) and not other.fresh and not other.operator
    return is_setting and isinstance(number, Number) and number.counts


def _counted(operands: Sequence[Value]) -> Cardinality:
    """What the result counts: `len(rows) // 32` still counts rows."""
    counted = operands[0].base.cardinality if isinstance(operands[0].base, Number) else UNCOUNTED
    return UNCOUNTED if counted is UNCOUNTED else counted._replace(size=None)


def _number(m: Machine, name: str, operands: Sequence[Value]) -> Number:
    left, right = operands[0], operands[-1]
    numbers = [base for base in (left.base, right.base) if isinstance(base, Number)]
    is_float = name == "Divide" or any(number.is_float for number in numbers)
    counts = any(number.counts for number in numbers)
    distinct = None
    if name == "Modulo":
        distinct = right.estimate or 0
    elif name == "BitAnd":
        distinct = (right.estimate or -1) + 1
    elif name == "Multiply" and not (is_float or counts) and bool(loads(left)):
        distinct = 0  # a whole number cannot be doubled very often
    estimate = _fold(name, left.estimate, right.estimate)
    constant = estimate if left.constant is not None and right.constant is not None else None
    return Number(
        m.now,
        tuple(operands),
        constant,
        estimate,
        is_float,
        counts,
        operator=name,
        distinct=distinct,
        cardinality=_counted(operands),
    )


def _fold(name: str, left: float | None, right: float | None) -> float | None:
    if left is None or right is None or name not in _FOLDS:
        return None
    try:
        folded = _FOLDS[name](left, right)
    except ArithmeticError:
        return None
    return None if isinstance(folded, complex) or abs(folded) >= _LARGEST else folded
