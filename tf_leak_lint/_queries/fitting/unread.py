"""Finds objects that are made and then never read."""

from __future__ import annotations

from collections.abc import Callable

from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.paths import CallStep, Site, calls_around
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import during
from tf_leak_lint._source import ir

_SEES_ALL_NAMES = frozenset({"locals", "globals", "vars", "eval", "exec", "__all__"})


def reaches_nothing(program: Program, made: Event) -> bool:
    return _is_never_read(made.site, calls_around(made.path)) and not _may_register_itself(
        program, made
    )


def _may_register_itself(program: Program, made: Event) -> bool:
    """In a constructor of the program's own."""
    runs = [step for step in program.record.calls if step.site.node is made.site.node]
    calls = [call for run in runs for call in program.within(run, CallsUnknown)]
    given = [value for call in calls for value in call.arguments.values()]
    given += [write.value for run in runs for write in during(program.writes, run.start, run.end)]
    return any(value.base is made.result for value in given)


def _is_never_read(site: Site, calls: list[CallStep]) -> bool:
    """Whether it is dropped, or only put under names and into lists that nothing reads."""
    unit = site.unit
    function = calls[0].function if calls else None
    if not _SEES_ALL_NAMES.isdisjoint(unit.module.referenced):
        return False
    scope = _Scope(
        syntax.places(unit, function.body if function else unit.module.body),
        lambda: _is_direct(calls[0]) and _is_never_read(calls[0].site, calls[1:]),
    )
    shared = unit.module.shared_names if function else ()
    return site.node in scope.places and scope.drops(site.node, {*shared})


def _is_direct(call: CallStep) -> bool:
    """If not, a library or a decorator made the call, and may keep the result."""
    match call.site.node:
        case ir.Call(function=ir.Name(id=name) | ir.Attribute(name=name)):
            return name == call.function.name
    return False


class _Scope:
    def __init__(
        self, places: dict[ir.Node, syntax.Place], caller_drops: Callable[[], bool]
    ) -> None:
        self.places = places
        self._caller_drops = caller_drops
        self._names = [node for node in places if isinstance(node, ir.Name)]

    def _around(self, node: ir.Node) -> list[ir.Node]:
        parent = self.places[node].parent
        return [] if parent is None else [parent, *self._around(parent)]

    def drops(self, node: ir.Node, barred: set[str]) -> bool:
        """Whether the expression's value goes nowhere. A name in `barred` may be read elsewhere."""
        parent = self.places[node].parent
        if any(isinstance(outer, (ir.Class, ir.Function)) for outer in self._around(node)):
            return False
        match parent:
            case ir.Evaluate(values=[only]) if only is node:
                return True
            case ir.Jump(keyword="return"):
                return self._caller_drops()
            case ir.Display():
                return self.drops(parent, barred)
            case ir.Assign(targets=[ir.Name(id=name)], value=value) if value is node:
                return self._is_dead(name, parent, barred)
            case ir.Attribute(name="append") | ir.Call(function=ir.Attribute(name="append")):
                return self._fills_dead_list(node, parent, barred)
        return False

    def _fills_dead_list(self, node: ir.Node, parent: ir.Node, barred: set[str]) -> bool:
        if isinstance(parent, ir.Attribute):  # it is the list
            return True
        holder = getattr(getattr(parent, "function", None), "value", None)
        if not isinstance(holder, ir.Name):
            return False
        bindings = [one for one in self._bindings(holder.id) if one.start < node.start]
        is_own = bool(bindings) and isinstance(bindings[-1].value, ir.Display)
        return is_own and self._is_dead(holder.id, bindings[-1], barred)

    def _bindings(self, name: str) -> list[ir.Assign]:
        parents = [(node, self.places[node].parent) for node in self._names if node.id == name]
        return [p for node, p in parents if isinstance(p, ir.Assign) and node in p.targets]

    def _is_dead(self, name: str, binding: ir.Assign, barred: set[str]) -> bool:
        if name in barred:
            return False
        bindings = self._bindings(name)
        later = [
            one for one in bindings if one.block == binding.block and one.start > binding.start
        ]
        end = later[0].end if later else float("inf")
        is_looped = any(isinstance(outer, ir.Loop) for outer in self._around(binding))
        targets = {target for one in bindings for target in one.targets}
        return all(
            self.drops(node, barred | {name})
            for node in self._names
            if node.id == name and node not in targets
            if is_looped
            or binding.end <= node.start < end
            or any(isinstance(outer, ir.Function) for outer in self._around(node))
        )
