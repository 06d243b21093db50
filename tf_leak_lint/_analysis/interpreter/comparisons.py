"""Decides a test where it can, and otherwise gives the conditions of each side."""

from __future__ import annotations

import operator as python
from collections.abc import Callable, Hashable, Iterable

from tf_leak_lint._analysis.domain.aliases import LoopItem, Picked, aliases, loads
from tf_leak_lint._analysis.domain.collections import Collection, Series, Table
from tf_leak_lint._analysis.domain.conditions import (
    UNDECIDED,
    Assumption,
    Condition,
    Decision,
    Differs,
    Exceeds,
    Fills,
    FirstPasses,
    Fixed,
    Periodic,
    Predicate,
    StillSet,
    Unset,
)
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.objects import External, Frame, Function, Object, Wrapper
from tf_leak_lint._analysis.domain.values import (
    JOINED,
    Boolean,
    NoneValue,
    Number,
    String,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._analysis.interpreter import containers
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.names import MODULE_NAME

_BELOW: dict[str, Callable[[float, float], bool]] = {
    "LessThan": python.lt,
    "LessThanEqual": python.le,
}
_MIRRORED = {"GreaterThan": "LessThan", "GreaterThanEqual": "LessThanEqual"}
_OPPOSITES = {"NotEqual": "Equal", "IsNot": "Is", "NotIn": "In"}
ORDERINGS = _BELOW.keys() | _MIRRORED.keys()
_LONG_WAIT = 10  # steps or seconds


class Namespace(Value):
    """What `globals()` gives."""

    types = ("globals",)

    def __init__(self, call: Call) -> None:
        super().__init__(call.now, ())
        self.frame: Frame = call.machine.frame.module


class RarelyEqual(Number):
    """A number against which an `==` test is rarely true, such as the code of a key."""


def assume(
    m: Machine,
    value: Value,
    predicate: Predicate,
    operands: Iterable[Hashable],
    more: Decision = UNDECIDED,
) -> Decision:
    """The decision of a test that only the path so far can decide."""
    if value.is_carried:
        return more
    assumption = Assumption(_identity(value, predicate), predicate, frozenset(operands), True)
    if not value.exact:
        m.note_tested(assumption.subject, value)
    if_true, if_false = (assumption, *more.if_true), (assumption.negated(), *more.if_false)
    return Decision(m.decide(assumption), if_true, if_false)


def _identity(value: Value, predicate: Predicate) -> Value:
    """The subject of an assumption. Two items of a collection share a base, but may differ."""
    if predicate in (Predicate.TRUTH, Predicate.AMONG):
        for alias in aliases(value):
            if isinstance(alias, (LoopItem, Picked)):
                return alias
    return value.base


def _remembered(m: Machine, value: Value, decision: Decision) -> Decision:
    """The decision of an earlier test, whose result may since have been replaced."""
    sides = [decision.if_true, decision.if_false]
    if value.is_carried:
        sides = [tuple([one for one in side if not isinstance(one, Assumption)]) for side in sides]
    for one in (*sides[0], *sides[1]):
        if isinstance(one, Assumption):
            m.note_tested(one.subject, value)
    return Decision(None, *sides)


def truth_of(m: Machine, value: Value) -> Decision:
    base = value.base
    if isinstance(base, Boolean) and base.decision is not None:
        return (
            base.decision if value.exact or value is base else _remembered(m, value, base.decision)
        )
    if value.constant is not None:
        return Decision(bool(value.constant))
    if value.exact and isinstance(base, (NoneValue, Function, Wrapper)):
        return Decision(not isinstance(base, NoneValue))
    if (periodic := _periodic(value)) is not None:
        return Decision(if_false=(periodic,))
    cells = cells_behind(m, value)
    lazily = Decision(None, (StillSet(cells),), (Unset(cells),)) if cells else UNDECIDED
    is_setting = isinstance(base, (Unknown, Boolean, External)) and not base.fresh
    return assume(m, value, Predicate.TRUTH, (), lazily) if is_setting else lazily


def compare(m: Machine, name: str, left: Value, right: Value) -> Decision:
    if name in _OPPOSITES:
        return compare(m, _OPPOSITES[name], left, right).negated()
    if name in _MIRRORED:
        return compare(m, _MIRRORED[name], right, left)
    if name == "In":
        return _contains(m, left, right)
    if name in _BELOW:
        return _ordering(m, name, left, right)
    if _is_literal(left) and not _is_literal(right):
        left, right = right, left
    if isinstance(right.base, NoneValue) and right.exact:
        return _is_none(m, left)
    if left.constant is not None and right.constant is not None:
        is_main_test = MODULE_NAME in (left.base.operator, right.base.operator)
        is_mixed = name == "Is" and type(left.constant) is not type(right.constant)
        is_same = left.constant == right.constant and not is_mixed
        return Decision(is_same, (Fixed.MAIN_ONLY,) if is_main_test else ())
    return _equals(m, left, right)


def _is_literal(value: Value) -> bool:
    return value.constant is not None or (value.exact and isinstance(value.base, NoneValue))


def _contains(m: Machine, value: Value, container: Value) -> Decision:
    base = container.base
    if isinstance(base, Namespace) and isinstance(value.constant, str):
        return Decision(if_false=(Unset((m.heap.cell(base.frame, value.constant),)),))
    known = containers.known_items(m, container) if container.exact else None
    constants = [item.constant for item in known or ()]
    if constants and None not in constants:
        if value.constant is not None:
            return Decision(value.constant in constants)
        if not _counts(value):
            return assume(m, value, Predicate.AMONG, constants)
    if isinstance(base, Table) and value.constant is not None:
        entry = base.initial.entries.get(value.constant)
        if entry and entry.exact and not containers.relied_on(m, container, base).may_lack_keys:
            return Decision(True)
    listed: tuple[Condition, ...] = ()
    if _counts(value) and known:  # `if epoch in milestones`
        listed = (FirstPasses(value, len(known)),)
    elif _counts(value) and isinstance(base, Unknown):
        listed = (Periodic(None),)
    cells = [containers.storage(m, container)]
    if base.sources and not isinstance(base, (Table, Object)):  # as in `cache.keys()`
        cells.append(containers.storage(m, base.sources[0]))
    return Decision(None, listed, (Unset(tuple(cells), value),))


def _is_none(m: Machine, value: Value) -> Decision:
    base = value.base
    if value.exact and not isinstance(base, (Unknown, Union, External)):
        return Decision(isinstance(base, NoneValue))
    cells = cells_behind(m, value, with_contents=False)
    keys = [load.key for load in loads(value) if load.key is not None]
    lazily = Decision(if_true=(Unset(cells, keys[0] if keys else None),)) if cells else UNDECIDED
    return (
        assume(m, value, Predicate.AMONG, [None], lazily) if isinstance(base, Unknown) else lazily
    )


def possible_texts(value: Value) -> frozenset[str]:
    """All that a string may be, as in `for backend in ("jax", "torch")`. Empty if not known."""
    base = value.base
    # A loop sets its own target on every pass, whatever else the name is used for.
    is_rebound = any(
        load.key or (len(load.cell.writes) > 1 and not isinstance(load.sources[0], LoopItem))
        for load in loads(value)
    )
    return (
        base.among
        if isinstance(base, String) and not is_rebound and not value.is_carried
        else frozenset()
    )


def _equals(m: Machine, left: Value, right: Value) -> Decision:
    if left.exact and isinstance(left.base, NoneValue) and right.constant is not None:
        return Decision(False)
    if isinstance(right.constant, bool):
        decision = truth_of(m, left) if right.constant else truth_of(m, left).negated()
        # What is true, or false, need not equal that constant.
        is_bool = left.exact and isinstance(left.base, Boolean)
        return decision if is_bool or not decision.truth else decision._replace(truth=None)
    if (
        (texts := possible_texts(left))
        and right.constant is not None
        and right.constant not in texts
    ):
        return Decision(False)
    pairs = ((left, right), (right, left))
    for value, _ in pairs:
        if (periodic := _periodic(value)) is not None:
            return Decision(if_true=(periodic,))
    for value, other in pairs:
        if value.base.operator == "len" and other.constant == 0:
            return truth_of(m, value.base.sources[0]).negated()
        if _is_counter(value):
            return Decision(if_true=(FirstPasses(value, 1, other.estimate),))
        if filled := _fills(m, value, other):
            return Decision(if_true=filled)
    # `if wanted != loaded: loaded = wanted`
    changed = [Differs(cells, other) for value, other in pairs if (cells := cells_behind(m, value))]
    lazily = Decision(if_false=tuple(changed))
    if right.constant is not None and not left.base.fresh:
        return assume(m, left, Predicate.AMONG, [right.constant], lazily)
    return lazily


def _ordering(m: Machine, name: str, low: Value, high: Value) -> Decision:
    """`low < high`. Its false side is `high <= low`."""
    if isinstance(one := low.constant, (int, float)):  # noqa: SIM102
        if isinstance(other := high.constant, (int, float)):
            return Decision(_BELOW[name](one, other))
    is_inclusive = name == "LessThanEqual"
    return Decision(
        None,
        _stays_below(low, high, is_inclusive) + _exceeds(m, high, low),
        _stays_below(high, low, not is_inclusive) + _exceeds(m, low, high),
    )


def _stays_below(value: Value, bound: Value, is_inclusive: bool) -> tuple[Condition, ...]:
    base = value.base
    if bound.estimate is None or not isinstance(base, Number) or value.constant is not None:
        return ()
    if base.fresh and base.is_float and not base.sources:  # `random() < 0.01`
        is_long_odds = bound.constant is not None and 0 < bound.estimate < 1
        return (Periodic(1 / bound.estimate),) if is_long_odds else ()
    limit = max(bound.estimate + is_inclusive, 1)
    if (periodic := _periodic(value)) is not None:
        return (Periodic(periodic.period and periodic.period / limit),)
    is_fixed = not (isinstance(bound.base, Number) and bound.base.counts)
    is_countdown = _is_counter(bound) and (value.estimate or 0) > bound.estimate
    return (FirstPasses(value, limit),) if _is_counter(value) and is_fixed > is_countdown else ()


def _exceeds(m: Machine, value: Value, threshold: Value) -> tuple[Condition, ...]:
    """The condition for `step >= next_report` or `now - last_report > 60`."""
    base = value.base
    if filled := _fills(m, value, threshold):
        return filled
    if base.operator == "Subtract" and (threshold.estimate or _LONG_WAIT) >= _LONG_WAIT:
        cells = cells_behind(m, base.sources[1])
    elif _counts(value) or base.fresh or loads(value):
        cells = cells_behind(m, threshold)
    else:
        return ()
    return (Exceeds(cells),) if cells else ()


def _fills(m: Machine, value: Value, size: Value) -> tuple[Condition, ...]:
    """The condition for `len(batch) >= 64`."""
    base = value.base
    if base.operator != "len" or not isinstance(base.sources[0].base, Series):
        return ()
    return (Fills(cells_behind(m, base.sources[0]), size.estimate),)


def _counts(value: Value) -> bool:
    return isinstance(value.base, Number) and value.base.counts


def _is_counter(value: Value) -> bool:
    base = value.base
    return isinstance(base, Number) and not base.is_float and (base.counts or bool(loads(value)))


def _periodic(value: Value) -> Periodic | None:
    base = value.base
    if isinstance(base, RarelyEqual):
        return Periodic(None)
    if base.operator == "Modulo" and not isinstance(base, String):
        return Periodic(base.sources[-1].estimate or None)
    return None


def cells_behind(m: Machine, value: Value, *, with_contents: bool = True) -> tuple[Cell, ...]:
    """The places that the value was read from, as in `model = cache.get(key)`."""
    cells, base = [load.cell for load in loads(value)], value.base
    if isinstance(base, Union) or base.operator == JOINED:  # the same place in several holders
        cells += [load.cell for one in base.sources for load in loads(one) if load.key is not None]
    if with_contents and isinstance(base, (Series, Table)):
        cells.append(containers.storage(m, base))
    elif containers.is_item(base) and isinstance(base.sources[0].base, (Collection, Unknown)):
        cells.append(containers.storage(m, base.sources[0]))
    return tuple(cells)


def both(first: Decision, second: Decision) -> Decision:
    """`first and second`, where `first` is undecided."""
    if second.truth is not None:
        return first if second.truth else Decision(False)
    return Decision(None, first.if_true + second.if_true, _either(first.if_false, second.if_false))


def _either(first: tuple[Condition, ...], second: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """The conditions of a side that is taken for either of two reasons. It is rare if both are."""
    shared: list[Condition] = [
        one._replace(operands=one.operands | other.operands)
        for one in first
        for other in second
        if isinstance(one, Assumption)
        and isinstance(other, Assumption)
        and one.holds
        and (one.subject, one.predicate, True) == (other.subject, other.predicate, other.holds)
    ]
    rates = [[one for one in side if not isinstance(one, Assumption)] for side in (first, second)]
    if all(rates):  # a period says more than a count of first passes
        shared += max(rates, key=lambda side: isinstance(side[0], (Periodic, Unset)))
    return tuple(shared)
