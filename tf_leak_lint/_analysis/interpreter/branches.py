"""Runs each side of a test from the same state, under its conditions, and joins what they did."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.conditions import Assumption, Condition, Decision
from tf_leak_lint._analysis.domain.heap import Cell, Trail
from tf_leak_lint._analysis.domain.join import Assumptions, join
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Boolean, Value
from tf_leak_lint._analysis.interpreter import comparisons, operators, type_tests
from tf_leak_lint._analysis.interpreter.machine import Ending, Machine
from tf_leak_lint._source import ir

Side = tuple[tuple[Condition, ...], Callable[[], Ending] | None]


def assumptions_in(conditions: Sequence[Condition]) -> Assumptions:
    return tuple([one for one in conditions if isinstance(one, Assumption)])


def branch(m: Machine, sides: Sequence[Side]) -> list[Ending]:
    outcomes: list[tuple[Ending, Trail, Assumptions]] = []
    for conditions, run in sides:
        ending: Ending = None
        changes: Trail = {}
        if run is not None:
            path, loop = m.path, m.loop
            m.enter(Guard(conditions))
            outer = m.heap.checkpoint(m.now)
            ending = run()
            changes = m.heap.roll_back(outer)
            m.leave_to(path, loop)
        outcomes.append((ending, changes, assumptions_in(conditions)))
    for cell in {cell: None for _, changes, _ in outcomes for cell in changes}:
        _merge(m, cell, outcomes)
    return [ending for ending, _, _ in outcomes]


def _merge(m: Machine, cell: Cell, outcomes: list[tuple[Ending, Trail, Assumptions]]) -> None:
    is_local = cell.holder is m.frame
    values: list[Value] = []
    assumed: list[Assumptions] = []
    may_be_unset = False
    for ending, changes, assumptions in outcomes:
        if ending in (None, "break") or (ending != "raise" and not is_local):
            if (value := changes.get(cell, cell.value)) is None:
                may_be_unset = not is_local
            else:
                values.append(value)
                assumed.append(assumptions)
    if values:
        joined = join(values, m.now, assumed)
        is_doubtful = may_be_unset and joined.constant is not None  # its class may have a default
        m.heap.set(cell, Likely(m.now, joined) if is_doubtful else joined)


def boolean(m: Machine, verdict: Decision, *sources: Value) -> Boolean:
    return Boolean(m.now, sources, verdict.truth, verdict)


def judge(m: Machine, node: ir.Node) -> Decision:
    return comparisons.truth_of(m, m.evaluate(node))


def evaluate_under(m: Machine, conditions: tuple[Condition, ...], node: ir.Node) -> Value:
    path, loop = m.path, m.loop
    m.enter(Guard(conditions))
    value = m.evaluate(node)
    m.leave_to(path, loop)
    return value


def conditional(m: Machine, node: ir.Conditional) -> Value:
    verdict = judge(m, node.test)
    if verdict.truth is not None:
        return m.evaluate(node.then if verdict.truth else node.otherwise)
    sides = ((verdict.if_true, node.then), (verdict.if_false, node.otherwise))
    values = [evaluate_under(m, conditions, part) for conditions, part in sides]
    return join(values, m.now, [assumptions_in(conditions) for conditions, _ in sides])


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
    verdict = type_tests.compare_types(m, name, *operands) or comparisons.compare(
        m, name, *operands
    )
    return boolean(m, verdict, *operands)


def _logical(m: Machine, node: ir.Test) -> Value:
    goes_on = node.operator == "And"  # the truth of the left side that lets the right one run
    left = m.evaluate(node.operands[0])
    first = comparisons.truth_of(m, left)
    if first.truth is not None:
        return m.evaluate(node.operands[1]) if first.truth is goes_on else left
    right = evaluate_under(m, first.side(goes_on), node.operands[1])
    if not goes_on and not any(isinstance(side.base, Boolean) for side in (left, right)):
        return join([left, right], m.now)  # `given or default`
    second = comparisons.truth_of(m, right)
    if goes_on:
        return boolean(m, comparisons.both(first, second), left, right)
    return boolean(m, comparisons.both(first.negated(), second.negated()).negated(), left, right)
