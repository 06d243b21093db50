"""Lists, tuples, sets, dicts and generators."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from tf_leak_lint._analysis.domain.aliases import Carried, Likely
from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, Cardinality, LoopKind
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.values import NO_LAYOUT, Constant, Layout, Plain, Value

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.events import Context
    from tf_leak_lint._analysis.domain.paths import Loop, Step

MAX_LISTED = 64  # past this, one typical item stands for all
MAX_NESTING = 3  # how far to look into nested lists, one of which may hold itself
NO_ENTRIES: Mapping[Constant, Value] = MappingProxyType({})


@dataclass(eq=False, repr=False)
class Contents(Plain):
    """What a collection holds at one moment. A change puts new contents in its cell."""

    items: tuple[Value, ...] | None  # all of them, in order
    entries: Mapping[Constant, Value]  # by constant key
    typical: Value | None  # stands for what is not known one by one
    cardinality: Cardinality = UNCOUNTED
    may_lack_keys: bool = False  # an entry may have been removed

    def members(self) -> list[Value]:
        rest = () if self.typical is None else (self.typical,)
        return [*(self.items or ()), *self.entries.values(), *rest]

    @property
    def is_loose(self) -> bool:
        return self.may_lack_keys and all(member.is_carried for member in self.members())

    def loosened(self) -> Contents:
        """The same members, of which neither the value nor the place is certain."""
        return self._loosened

    @cached_property
    def _loosened(self) -> Contents:
        now = self.born
        rest = [*(self.items or ()), *([self.typical] if self.typical else ())]
        entries = {key: Carried(now, value) for key, value in self.entries.items()}
        typical = Carried(now, join(rest, now)) if rest else None
        return Contents(now, (), None, entries, typical, self.cardinality, True)

    def merged(self, group: Sequence[Value], now: int) -> Value:
        sides = [value for value in group if isinstance(value, Contents)]
        sizes = [side.cardinality.size for side in sides]
        longest = max(sides, key=lambda side: _size_or_more(side.cardinality)).cardinality
        listed = [side.items for side in sides if side.items is not None]
        if len(listed) == len(sides) and len(set(sizes)) == 1 and not any(s.entries for s in sides):
            items = tuple([join(column, now) for column in zip(*listed, strict=True)])
            return Contents(now, (), items, NO_ENTRIES, None, longest)
        by_key: dict[Constant, list[Value]] = {}
        for side in sides:
            for key, value in side.entries.items():
                by_key.setdefault(key, []).append(value)
        rest = [item for side in sides for item in (*(side.items or ()), side.typical) if item]
        entries = {key: join(values, now) for key, values in by_key.items()}
        for key, values in by_key.items():
            if len(values) < len(sides) and entries[key].exact:
                entries[key] = Likely(now, entries[key])
        typical = join(rest, now) if rest else None
        return Contents(
            now, (), None, entries, typical, longest, any(s.may_lack_keys for s in sides)
        )


def _size_or_more(cardinality: Cardinality) -> float:
    return float("inf") if cardinality.size is None else cardinality.size


@dataclass(eq=False, repr=False)
class Collection(Value):
    initial: Contents
    layout: Layout = NO_LAYOUT
    operator: str = ""

    @property
    def widening_key(self) -> Hashable:
        return self.types, frozenset([source.base.types for source in self.sources[:8]])


@dataclass(eq=False, repr=False)
class Generator:
    """One run of a generator's body, of which its consumers may need only the start."""

    born: int
    yielding_loops: list[Loop]  # those that yield on every pass
    later_loops: list[tuple[int, Loop]]  # each with the number of items surely yielded before it
    draws: list[tuple[Step | None, float | Loop]]  # where items are taken, and how many
    is_dropped_or_named: bool = False  # by the statement that made it


@dataclass(eq=False, repr=False)
class Series(Collection):
    """A list, a tuple or a set."""

    is_open: bool = False  # `*args` that may hold more than was seen
    is_bounded: bool = False  # it drops old items, as a `deque` with `maxlen` does
    is_frozen: bool = False  # a tuple or a range
    length: int | None = None  # only if it is certain, and cannot change
    draws_from: tuple[Generator, ...] = ()  # those that it advances as it is iterated

    types = ("list",)


@dataclass(eq=False, repr=False)
class Stream(Series):
    """A generator or an iterator: taking an item changes it."""

    context: Context | None = None  # at its `yield`, which a `with` on it continues in

    types = ("collections.abc.Iterator",)


@dataclass(eq=False, repr=False)
class Table(Collection):
    """A dict."""

    types = ("dict",)


def listed(now: int, items: Sequence[Value]) -> Series:
    held, counted = tuple(items), Cardinality(len(items))
    if len(held) > MAX_LISTED:
        return Series(now, held, Contents(now, (), None, NO_ENTRIES, join(held, now), counted))
    return Series(now, held, Contents(now, (), held, NO_ENTRIES, None, counted))


def alike(now: int, typical: Value | None, cardinality: Cardinality) -> Contents:
    return Contents(now, (), None, NO_ENTRIES, typical, cardinality)


def series_of(
    now: int, typical: Value | None, cardinality: Cardinality = UNCOUNTED, *sources: Value
) -> Series:
    sources = sources or (() if typical is None else (typical,))
    return Series(now, sources, alike(now, typical, cardinality))


def table(now: int, entries: Mapping[Constant, Value], typical: Value | None = None) -> Table:
    counted = Cardinality(None if typical else len(entries), LoopKind.SETTINGS)
    contents = Contents(now, (), None, entries, typical, counted)
    return Table(now, tuple(contents.members()), contents)
