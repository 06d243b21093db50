"""One value for several alternatives."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from tf_leak_lint._analysis.domain.aliases import Carried, Likely, part_of
from tf_leak_lint._analysis.domain.conditions import Assumption
from tf_leak_lint._analysis.domain.values import NoneValue, Union, Value, Why, unknown

WIDENING_LIMIT = 8
Assumptions = tuple[Assumption, ...]
_Groups = dict[Hashable, tuple[list[Value], Assumptions]]


def join(values: Sequence[Value], now: int, assumed: Sequence[Assumptions] = ()) -> Value:
    """Each value may come with what its branch assumed.

    Every kind of alternative is kept, however many there are. Numbers, strings and arrays merge
    into one of their class, which keeps what they agree on. Objects stay apart, until there are
    more than `WIDENING_LIMIT`: then one stands for all of its class. None is dropped, and leaves
    the result inexact.
    """
    if not values:
        return unknown(now, Why.DERIVED)
    first = values[0]
    if values.count(first) == len(values):
        return first
    groups: _Groups = {}
    is_exact, is_carried = True, False
    for index, value in enumerate(values):
        base, outer = value.base, assumed[index] if assumed else ()
        is_carried |= value.is_carried
        if type(base) is not Union:
            _add(groups, base.join_key, [value], outer)
            continue
        is_exact &= value.exact
        for option, inner in alternatives(value):
            _add(groups, option.base.join_key, [option], outer + inner)
    is_exact &= len(groups) == 1 or groups.pop(NoneValue.__name__, None) is None
    if len(groups) > WIDENING_LIMIT:
        narrow, groups = groups, {}
        for group, assumptions in narrow.values():
            _add(groups, group[0].base.widening_key, group, assumptions)
    merged = [_merge(group, now) for group, _ in groups.values()]
    joined = merged[0]
    if len(merged) > 1:
        joined = Union(now, tuple(merged), tuple([shared for _, shared in groups.values()]))
    if is_carried and not joined.is_carried:
        return Carried(now, joined)
    return joined if is_exact else Likely(now, joined)


def _add(groups: _Groups, key: Hashable, values: list[Value], assumptions: Assumptions) -> None:
    if key in groups:
        group, shared = groups[key]
        group += values
        if shared:
            groups[key] = group, tuple([one for one in shared if one in assumptions])
    else:
        groups[key] = values, assumptions


def _merge(group: list[Value], now: int) -> Value:
    if len(group) == 1:
        return group[0]
    base = group[0].base
    if all(value.base is base for value in group):
        # The latest alias knows the most about where it was read from.
        return max(group, key=lambda value: (not value.exact, value is not base, value.born))
    merged = base.merged(list(dict.fromkeys(group)), now)
    return merged if all(value.exact for value in group) else Likely(now, merged)


def alternatives(value: Value) -> list[tuple[Value, Assumptions]]:
    base = value.base
    if not isinstance(base, Union):
        return [(value, ())]
    return list(zip(options(value), base.assumptions, strict=True))


def options(value: Value) -> list[Value]:
    """What a value may be: itself, unless it is a union."""
    base = value.base
    if not isinstance(base, Union):
        return [value]
    if value is base:
        return list(base.sources)
    return [part_of(value, option, value.born) for option in base.sources]
