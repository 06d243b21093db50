"""Runs each side of a test from the same state, under its conditions, and joins what they did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from tf_leak_lint._analysis.domain.conditions import Assumption, Condition, Decision
from tf_leak_lint._analysis.domain.heap import Trail
from tf_leak_lint._analysis.domain.join import Assumptions, join
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Boolean, EitherOperand, Value
from tf_leak_lint._analysis.interpreter import comparisons, flow, operators, type_tests
from tf_leak_lint._analysis.interpreter.machine import Ending, Machine
from tf_leak_lint._source import ir

T = TypeVar("T")
Side = tuple[tuple[Condition, ...], Callable[[], Ending] | None]


def assumptions_in(conditions: Sequence[Condition]) -> Assumptions:
    return tuple([one for one in conditions if isinstance(one, Assumption)])


def branch(m: Machine, sides: Sequence[Side]) -> list[Ending]:
    """A side that ends in a jump has left its mark, and takes no part in the join."""
    endings: list[Ending] = []
    outcomes: list[tuple[Trail, Assumptions]] = []
    for conditions, run in sides:
        ending, changes = (None, {}) if run is None else _apart(m, Guard(conditions), run)
        endings.append(ending)
        if ending is None:
            outcomes.append((changes, assumptions_in(conditions)))
    _merge(m, outcomes)
    return endings


def choose(
    m: Machine, choices: Sequence[tuple[tuple[Condition, ...], Callable[[], Value]]]
) -> Value:
    """The value of one of several expressions, each of which may change the state."""
    values: list[Value] = []
    outcomes: list[tuple[Trail, Assumptions]] = []
    for conditions, evaluate in choices:
        value, changes = _apart(m, Guard(conditions), evaluate)
        values.append(value)
        outcomes.append((changes, assumptions_in(conditions)))
    _merge(m, outcomes)
    return join(values, m.now, [assumptions for _, assumptions in outcomes])


def _apart(m: Machine, guard: Guard, run: Callable[[], T]) -> tuple[T, Trail]:
    """Runs it under the guard, undoes its changes, and returns them."""
    path, loop = m.path, m.loop
    m.enter(guard)
    outer = m.heap.checkpoint(m.now)
    result = run()
    changes = m.heap.roll_back(outer)
    m.leave_to(path, loop)
    return result, changes


def _merge(m: Machine, outcomes: list[tuple[Trail, Assumptions]]) -> None:
    for cell in {cell: None for changes, _ in outcomes for cell in changes}:
        values = [changes.get(cell, cell.value) for changes, _ in outcomes]
        flow.merge(m, cell, values, [assumptions for _, assumptions in outcomes])


def boolean(m: Machine, decision: Decision, *sources: Value) -> Boolean:
    return Boolean(m.now, sources, decision.truth, decision)


def judge(m: Machine, node: ir.Node) -> Decision:
    return comparisons.truth_of(m, m.evaluate(node))


def _evaluate_if(m: Machine, decision: Decision, truth: bool, node: ir.Node) -> Value:
    value, changes = _apart(m, Guard(decision.side(truth)), partial(m.evaluate, node))
    if changes:
        sides = [(changes, decision.side(truth)), ({}, decision.side(not truth))]
        _merge(m, [(trail, assumptions_in(conditions)) for trail, conditions in sides])
    return value


def conditional(m: Machine, node: ir.Conditional) -> Value:
    decision = judge(m, node.test)
    if decision.truth is not None:
        return m.evaluate(node.then if decision.truth else node.otherwise)
    sides = ((decision.if_true, node.then), (decision.if_false, node.otherwise))
    return choose(m, [(conditions, partial(m.evaluate, part)) for conditions, part in sides])


def test(m: Machine, node: ir.Test) -> Value:
    name = node.operator
    if name in ("And", "Or"):
        return _logical(m, node)
    operands = [m.evaluate(operand) for operand in node.operands]
    if name == "Not":
        return boolean(m, comparisons.truth_of(m, operands[0]).negated(), *operands)
    if name == "Chain":
        return Boolean(m.now, tuple(operands))
    if name in comparisons.ORDERINGS and (result := operators.by_library(m, name, operands, node)):
        return result
    decision = type_tests.compare_types(m, name, *operands) or comparisons.compare(
        m, name, *operands
    )
    return boolean(m, decision, *operands)


def _logical(m: Machine, node: ir.Test) -> Value:
    goes_on = node.operator == "And"  # the truth of the left side that lets the right one run
    left = m.evaluate(node.operands[0])
    first = comparisons.truth_of(m, left)
    if first.truth is not None:
        return m.evaluate(node.operands[1]) if first.truth is goes_on else left
    right = _evaluate_if(m, first, goes_on, node.operands[1])
    are_bools = [isinstance(side.base, Boolean) for side in (left, right)]
    if not goes_on and not any(are_bools):
        return join([left, right], m.now)  # `given or default`
    second = comparisons.truth_of(m, right)
    if goes_on:
        decision = comparisons.both(first, second)
    else:
        decision = comparisons.both(first.negated(), second.negated()).negated()
    if all(are_bools) and left.exact and right.exact:
        return boolean(m, decision, left, right)
    return EitherOperand(m.now, (left, right), None, decision)
