"""Attributes of a library's object that are the same thing each time that they are read."""

from __future__ import annotations

from collections.abc import Callable

from tf_leak_lint._analysis.domain.aliases import part_of
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook

STRUCTURE = Cardinality(None, LoopKind.STRUCTURE)


def member(make: Callable[[int, tuple[Value, ...]], Value], name: str = "") -> Hook:
    """`make` is given the holder's time of birth, and the holder as its one source."""

    def read(call: Call) -> Value:
        holder = call.subject.base
        memo = call.machine.heap.cell(holder, "." + (name or call.name))
        memo.value = memo.value or make(memo.born, (holder,))
        return part_of(call.subject, memo.value, call.now)

    return read
