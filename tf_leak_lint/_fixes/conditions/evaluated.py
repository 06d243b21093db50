"""The value that each expression had, each time that it was evaluated."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir


class Result(NamedTuple):
    position: int  # in the order of evaluation, in which the parts come before the whole
    time: int
    node: ir.Node
    value: Value


class Results:
    def __init__(self, machine: Machine, evaluated: list[tuple[int, ir.Node, Value]]) -> None:
        self._machine = machine
        self._all = evaluated
        self._positions: dict[ir.Node, list[int]] = defaultdict(list)
        for position, (_, node, _) in enumerate(evaluated):
            self._positions[node].append(position)

    def __len__(self) -> int:
        return len(self._all)

    def at(self, position: int) -> Result:
        return Result(position, *self._all[position])

    def of(self, node: ir.Node) -> list[Result]:
        return [self.at(position) for position in self._positions.get(node, ())]

    def since(self, time: int, node: ir.Node) -> Result | None:
        """That of the call which made an event at this time."""
        return next((result for result in self.of(node) if result.time >= time), None)

    def part(self, whole: Result, node: ir.Node) -> Result | None:
        positions = self._positions.get(node, [])
        before = bisect_left(positions, whole.position)
        return self.at(positions[before - 1]) if before else None

    def value(self, whole: Result, node: ir.Node | None) -> Value | None:
        part = node and self.part(whole, node)
        return part.value if part else None

    def origin(self, value: Value) -> Result | None:
        """The expression that made it."""
        position = self._first_seen.get(value.base)
        return None if position is None else self.at(position)

    def library_name(self, call: Result) -> str | None:
        """The qualified name of the function that is called, if it is a library's."""
        if not isinstance(call.node, ir.Call):
            return None
        function = call.node.function
        held = self.value(call, function.value if isinstance(function, ir.Attribute) else function)
        named = held and held.base
        if named is not None and isinstance(function, ir.Attribute):
            if isinstance(named, External):
                return self._machine.external(f"{named.spelling}.{function.name}").name
            stored = self._machine.heap.value(named, function.name)
            named = stored and stored.base
        return named.name if isinstance(named, External) else None

    @cached_property
    def _first_seen(self) -> dict[Value, int]:
        found: dict[Value, int] = {}
        for position, (_, _, value) in enumerate(self._all):
            found.setdefault(value.base, position)
        return found

    def calls(self, is_wanted: Callable[[str], object]) -> list[Result]:
        """By the qualified name of a library's function, or else by `.name` for a method."""
        return [call for name in filter(is_wanted, self._calls) for call in self._calls[name]]

    def reads_of(self, attribute: str) -> list[tuple[Result, Value]]:
        """Wherever an attribute of this name is read, with what it is read from."""
        reads = [(read, node) for node in self._attributes[attribute] for read in self.of(node)]
        return [(read, holder) for read, node in reads if (holder := self.value(read, node.value))]

    def site(self, result: Result) -> Site:
        """The expression stands for its statement."""
        calls = [call for call in self._machine.calls if call.start <= result.time < call.end]
        node = result.node
        unit = calls[-1].unit if calls else self._machine.unit
        return Site(unit, ir.Statement(node.start, node.end), node)

    @cached_property
    def _calls(self) -> dict[str, list[Result]]:
        found = defaultdict(list)
        for node in self._positions:
            for call in self.of(node) if isinstance(node, ir.Call) else ():
                method = getattr(getattr(node, "function", None), "name", "")
                found[self.library_name(call) or f".{method}"].append(call)
        return found

    @cached_property
    def _attributes(self) -> dict[str, list[ir.Attribute]]:
        found = defaultdict(list)
        for node in self._positions:
            if isinstance(node, ir.Attribute):
                found[node.name].append(node)
        return found
