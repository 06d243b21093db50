"""The same thing, seen through a variable, a loop, an index or its holder.

One pass stands for all the passes of a loop. An alias keeps what may make a later pass differ.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tf_leak_lint._analysis.domain.values import SCALARS, Value

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.heap import Cell
    from tf_leak_lint._analysis.domain.paths import Loop


class Alias(Value):
    """Its first source is what it stands for. Ask `base` what kind of value that is."""

    __slots__ = ("base",)
    base: Value

    def __init__(self, now: int, sources: tuple[Value, ...], exact: bool) -> None:
        seen = sources[0]
        self.born = now
        self.sources = sources
        self.base = seen.base
        self.estimate = seen.estimate
        if exact and seen.exact:
            self.constant = seen.constant
        else:
            self.exact = False
            if seen.is_carried:
                self.is_carried = True


class Likely(Alias):
    """Probably this: a default that a caller may override, or a value that may be None."""

    def __init__(self, now: int, seen: Value) -> None:
        super().__init__(now, (seen,), False)


class Carried(Alias):
    """Stands for a value that is known to be replaced, by a later pass or by a generator.

    Nothing is concluded from it: not its type, not its parts, not that two tests of it agree.
    """

    is_carried = True

    def __init__(self, now: int, seen: Value) -> None:
        super().__init__(now, (seen,), False)


class Loaded(Alias):
    """Read from a place that may be written again."""

    def __init__(self, now: int, seen: Value, cell: Cell, key: Value | None = None) -> None:
        super().__init__(now, (seen,), False)
        self.cell = cell
        self.key = key  # if the place is a container


class LoopItem(Alias):
    """What a loop hands out."""

    def __init__(self, now: int, seen: Value, loop: Loop) -> None:
        super().__init__(now, (seen,), True)
        self.loop = loop


class Picked(Alias):
    """One of a container's items, chosen by an index."""

    def __init__(self, now: int, seen: Value, index: Value, among: float | None = None) -> None:
        super().__init__(now, (seen, index), False)
        self.index = index
        self.among = among


class Part(Alias):
    """An attribute, item or alternative of something that is itself seen through an alias."""

    def __init__(self, now: int, seen: Value, holder: Value) -> None:
        super().__init__(now, (seen, holder), True)
        self.holder = holder


def part_of(holder: Value, part: Value, now: int) -> Value:
    if not isinstance(holder, Alias):
        return part
    if holder.is_carried and not part.is_carried:
        part = Carried(now, part)
    elif part.exact and isinstance(part.base, SCALARS):
        rely_on(holder, now)
    return Part(now, part, holder)


def rely_on(value: Value, now: int) -> None:
    """Note a conclusion that holds only if no loop rebinds the places that the value came from."""
    for cell in places_of(value):
        cell.relied_on_at = now


def places_of(value: Value) -> Iterator[Cell]:
    """The cells that it, or what holds it, was read from."""
    for alias in aliases(value):
        if isinstance(alias, Loaded):
            yield alias.cell
        elif isinstance(alias, Part):
            yield from places_of(alias.holder)


def aliases(value: Value) -> Iterator[Alias]:
    """From the outermost to the one that is nearest to the base."""
    while isinstance(value, Alias):
        yield value
        value = value.sources[0]


def is_one_of_several(value: Value) -> bool:
    """Whether its base stands for several objects, of which a write changes only one."""
    return any(
        isinstance(alias, Picked) or (isinstance(alias, Part) and is_one_of_several(alias.holder))
        for alias in aliases(value)
    )


def loads(value: Value) -> list[Loaded]:
    if value.exact:  # no load is
        return []
    return [alias for alias in aliases(value) if isinstance(alias, Loaded)]
