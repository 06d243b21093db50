"""The arguments of a call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from tf_leak_lint._analysis.domain.values import Value


class Arguments(NamedTuple):
    positional: Sequence[Value] = ()
    keywords: Mapping[str, Value] = MappingProxyType({})
    is_open: bool = False  # there may be more than are listed
    is_bound: bool = False  # the first is the instance of a bound method

    def get(self, position: int | None, *names: str) -> Value | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return None

    def values(self) -> tuple[Value, ...]:
        return (*self.positional, *self.keywords.values())

    def bound_to(self, receiver: Value) -> Arguments:
        return Arguments([receiver, *self.positional], self.keywords, self.is_open, True)

    def after(self, leading: Arguments) -> Arguments:
        return Arguments(
            [*leading.positional, *self.positional],
            {**leading.keywords, **self.keywords},
            self.is_open or leading.is_open,
        )


NO_ARGUMENTS = Arguments()
UNSEEN_ARGUMENTS = Arguments(is_open=True)
