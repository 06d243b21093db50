"""Every kind of syntax that libcst gives a node, and a way to compare lowered trees."""

import dataclasses

EVERY_KIND = '''\
"""A docstring."""
import a.b as c, d
from . import (e as f, g,)
from ..h.i import *


@decorator(1, *rest, key=2.5, **more)  # a comment
async def first[T: int, *Ts, **P](p, /, q: int = 1j, *args: str, r, s=..., **kwargs) -> None:
    global counter
    counter += -p ** 2 @ q
    async with (lock as held, other):
        async for item in await source:
            yield item
        else:
            yield
    values = [x async for x in source if x if not x for y in x]

    def inner(*, only):
        nonlocal values
        yield from lambda a, *b, c=1, **d: (a, *b)
        return

    del values[1:2, ::3], values[:], values[*p]
    return f"{p!r:>{q}} text {r=}" "more" f'{{}}'


class Second[T](Base, metaclass=Meta):
    field: int
    other: "str" = b"bytes"; pass

    class Inner: ...


type Pair[T] = tuple[T, T]
for index, (left, *right) in {**a, 1: 2}, {1, 2}, (), {k: v for k, v in a}, {k for k in a}:
    while (n := (z for z in a)) is not None and 1 < n <= 2 or n not in a:
        if a:
            break
        elif (b) if c else ~d:
            continue
        else:
            assert a, "why"
    else:
        assert b
try:
    raise
except (A, B) as error:
    raise C from error
except:
    raise D
else:
    x = y = 0x10
finally:
    pass
try:
    pass
except* A:
    pass
match command.split():
    case [one, *_, (2 | -3.5 | 1 + 2j) as number] if one:
        pass
    case {"key": None, a.B: True, **others} | Point(0, y=other, z="s" "t") | (a, *others):
        pass
    case _:
        pass
'''


def dump(node):
    """Nested lists that are equal only for equal trees."""
    if dataclasses.is_dataclass(node):
        getattr(node, "body", None)  # one from the cache is built when it is read
        names = [field.name for field in dataclasses.fields(node) if field.compare]
        return [type(node).__name__, *(dump(getattr(node, name)) for name in names)]
    if isinstance(node, list | tuple):
        return [type(node).__name__, *map(dump, node)]
    return sorted(node) if isinstance(node, set) else repr(node)
