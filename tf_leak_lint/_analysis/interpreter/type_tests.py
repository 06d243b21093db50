"""`isinstance`, `hasattr` and their kin: decided where the type is known, and else narrowing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from tf_leak_lint._analysis.domain.aliases import rely_on
from tf_leak_lint._analysis.domain.conditions import UNDECIDED, Decision, Predicate, Unset
from tf_leak_lint._analysis.domain.objects import Class, External, Object, class_of, type_identity
from tf_leak_lint._analysis.domain.values import NoneValue, Number, Union, Unknown, Value
from tf_leak_lint._analysis.interpreter import attributes, comparisons
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import hook_for, type_names

TYPE_OF = "type"
_LOOK_ALIKE = {"tuple": "list", "set": "list", "int": "numbers.Number", "float": "numbers.Number"}


def is_instance(m: Machine, value: Value, types: Sequence[Value]) -> Decision:
    def test(option: Value) -> bool | None:
        answers = [_is_one(m, option, one.base) for one in types]
        return True if True in answers else None if None in answers or not answers else False

    return _narrow(m, value, test, Predicate.TYPE, [type_identity(one.base) for one in types])


def compare_types(m: Machine, name: str, left: Value, right: Value) -> Decision | None:
    """`type(value) is list`, or None for any other comparison."""
    if left.base.operator != TYPE_OF:
        left, right = right, left
    if left.base.operator != TYPE_OF or name not in ("Is", "Equal", "IsNot", "NotEqual"):
        return None
    decision = is_instance(m, left.base.sources[0], [right])
    return decision if name in ("Is", "Equal") else decision.negated()


def _is_one(m: Machine, value: Value, of_type: Value) -> bool | None:
    base, owner = value.base, class_of(value)
    if isinstance(base, (Unknown, External)) or (isinstance(base, NoneValue) and not value.exact):
        is_modelled = isinstance(of_type, External) and of_type.name in m.registry.type_names
        is_library_type = is_modelled and "." in str(type_identity(of_type))
        return False if is_library_type and m.registry.is_foreign(base) else None
    if isinstance(of_type, Class):
        if owner is not None and owner.derives_from(of_type):
            return True
        return None if owner is not None and owner.has_unknown_base else False
    if not isinstance(of_type, External):
        return None
    name, own = of_type.name, type_names(base)
    if isinstance(base, Number) and name in ("int", "float"):
        return base.is_float == (name == "float") if base.constant is not None else None
    if _LOOK_ALIKE.get(name) in own or (name == "list" and name in own):
        return None  # the analysis does not tell a tuple from a list
    if name in own:
        return True
    if owner is not None and (owner.has_unknown_base or (owner.library_bases and not base.types)):
        return None
    is_other = name in m.registry.type_names or m.registry.is_foreign_name(name)
    return False if is_other and (base.types or owner) else None


def has_attribute(m: Machine, value: Value, name: str) -> Decision:
    def test(option: Value) -> bool | None:
        base, owner = option.base, class_of(option)
        if owner is not None and name in owner.setters:
            return None
        if owner is not None and attributes.class_cell(m, owner, name) is not None:
            return True
        if base.types and hook_for(m.registry.methods, base, name) is not None:
            return True
        is_plain = isinstance(base, Object) and owner is not None and not owner.library_bases
        is_closed = is_plain and owner is not None and not owner.has_unknown_base
        if is_closed and owner is not None and not name.startswith(("_", "<")):
            is_open = owner.defines("__getattr__") or m.heap.value(base, name) is not None
            return None if is_open or name in m.frame.unit.module.rebound_attributes else False
        return None

    base = value.base
    cell = m.heap.cell(base.frame if isinstance(base, Class) else base, name)
    return _narrow(
        m, value, test, Predicate.ATTRIBUTE, [name], Decision(if_false=(Unset((cell,)),))
    )


def _narrow(
    m: Machine,
    value: Value,
    test: Callable[[Value], bool | None],
    predicate: Predicate,
    operands: Sequence[Hashable],
    more: Decision = UNDECIDED,
) -> Decision:
    if value.is_carried:
        return more
    answers = {option.base: test(option) for option in m.options(value)}
    outcomes = set(answers.values())
    if outcomes != {None}:
        rely_on(value, m.now)
    if len(outcomes) == 1 and None not in outcomes:
        return Decision(outcomes.pop())
    if isinstance(value.base, Union) and outcomes != {None}:
        passing = [option for option, answer in answers.items() if answer is not False]
        failing = [option for option, answer in answers.items() if answer is not True]
        if_true = comparisons.assume(m, value, Predicate.OPTION, passing).if_true
        if_false = comparisons.assume(m, value, Predicate.OPTION, failing).if_true
        more = Decision(None, more.if_true + if_true, more.if_false + if_false)
        if None not in outcomes:
            return more
    return comparisons.assume(m, value, predicate, operands, more)
