"""What a compiled function has to be given, because it is not the same for all the runs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.objects import Class, Frame, Function, Object, Static
from tf_leak_lint._analysis.domain.paths import Loop, outward
from tf_leak_lint._analysis.domain.values import (
    SHAPE,
    Boolean,
    Data,
    NoneValue,
    Number,
    String,
    Unknown,
    Value,
)
from tf_leak_lint._fixes.conditions.captures import captures
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, unknown
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Tensor, Variable
from tf_leak_lint._queries import syntax
from tf_leak_lint._source import ir

_LIFTED = (ir.Attribute, ir.Subscript, ir.Call, ir.Operation)
_LIFTED_CALLS = ("numpy.", "random.", "next", "float", "int")


@dataclass
class Input:
    nodes: list[ir.Node] = field(default_factory=list)
    later_values: list[Value] = field(default_factory=list)  # that other passes give it


class Inputs:
    """`passed` are the names that the function would not see, so are arguments in any case."""

    def __init__(
        self, lifetime: Lifetime, passed: frozenset[str], receiver: str | None, *, lifts: bool
    ) -> None:
        self._lifetime, self._runs = lifetime, lifetime.runs
        self._passed, self._receiver, self._lifts = passed, receiver, lifts
        self._run = self._runs[0]
        self._own = {n: p for n, p in self._run.own.items() if not self._run.leaves_out(n)}
        self._bound = _bindings(self._own)
        self._captured: dict[ir.Node, list[Cell | Value]] = defaultdict(list)
        for run in self._runs:
            for capture in run.ask(captures):
                self._captured[capture.site.node].append(capture.what)
        self._followed = {call.site.node for run in self._runs for call in run.calls}
        self.changing: dict[str, Input] = defaultdict(Input)  # by their text
        self.steady: set[str] = set()  # of those that are passed
        self.obstacles: list[Obstacle] = []
        pending = [node for node, place in self._own.items() if place.parent not in self._own]
        for node in pending:
            self._visit(node)

    def values(self, node: ir.Node) -> list[Value]:
        return [run.own_results[node].value for run in self._runs if node in run.own_results]

    @property
    def inner_names(self) -> list[ir.Node]:
        return [n for n in self._own if isinstance(n, ir.Name) and not self.is_outer(n)]

    def is_outer(self, node: ir.Node) -> bool:
        """A name whose value comes from before the run."""
        if not isinstance(node, ir.Name):
            return False
        return not any(start <= node.start < end for start, end in self._bound.get(node.id, ()))

    def _visit(self, root: ir.Node) -> None:
        pending = [root]
        while pending:
            node = pending.pop()
            if node not in self._own:
                continue
            if isinstance(node, ir.Name) and self.is_outer(node) and self.values(node):
                self._name(node)
            elif (
                self._lifts and self._can_lift(node) and any(map(self._differs, syntax.walk(node)))
            ):
                self._add(node)
            else:
                pending += reversed(syntax.children(node))

    def _name(self, node: ir.Name) -> None:
        if self._differs(node):
            self._add(node)
        elif node.id in self._passed and node.id != self._receiver:
            if all(map(can_be_a_key, self.values(node))):
                self.steady.add(node.id)
            else:
                site = self._own[node].site
                self.obstacles.append(Obstacle(site, unknown("may not do as the key of a trace")))

    def _add(self, node: ir.Node) -> None:
        found = self.changing[self._own[node].site.text]
        found.nodes.append(node)
        for run in self._runs:
            for capture in run.ask(captures):
                if capture.site.node is node and isinstance(capture.what, Cell):
                    found.later_values += self._later_values(capture.what, run)

    def _later_values(self, cell: Cell, run: Run) -> list[Value]:
        """Not those that an assignment on the way to the run always replaces."""
        writes, steps = self._lifetime.rewrites(cell), [*outward(run.path)]
        last = next((write for write in reversed(cell.writes) if write.time <= run.start), None)
        if last and last in writes and last.path in steps and isinstance(cell.holder, Frame):
            loops = [step for step in steps[: steps.index(last.path)] if isinstance(step, Loop)]
            writes = [w for w in writes if any(loop.holds(w.time) for loop in loops)]
        return [write.value for write in writes]

    def _differs(self, node: ir.Node) -> bool:
        lifetime, values = self._lifetime, self.values(node)
        if isinstance(node, ir.Call):
            return any(value.base.fresh for value in values) or self._name_of(node) == "next"
        if not isinstance(node, ir.Name) or node.id not in self._passed:
            return any(map(lifetime.change_of, self._captured[node]))
        if node.id == self._receiver or not values:
            return False
        if any(isinstance(value.base, (Data, Collection)) for value in values):
            return True
        if all(isinstance(value.base, (Number, Boolean, String, NoneValue)) for value in values):
            return lifetime.varies(values)
        return not lifetime.is_same(values)

    def _name_of(self, call: ir.Call) -> str | None:
        results = [run.own_results[call] for run in self._runs if call in run.own_results]
        return self._run.results.library_name(results[0]) if results else None

    def _can_lift(self, node: ir.Node) -> bool:
        """Whether the caller can work it out instead, before the step."""
        if not isinstance(node, _LIFTED) or not self.values(node):
            return False
        site = self._own[node].site
        if site.text in self._bound_within:  # the text is replaced wherever it stands
            return False
        if site.text in self.changing:
            return not any(value.base.fresh for value in self.values(node))
        if self._own[node].is_conditional or not all(map(self._is_pythons, syntax.walk(node))):
            return False
        if isinstance(node, ir.Operation):  # in the precision that it has now
            return all(isinstance(value.base, (Array, Number)) for value in self.values(node))
        if isinstance(node, ir.Subscript):  # an array is better passed whole, if that is enough
            indices = [part for index in node.indices for part in syntax.walk(index)]
            is_array = all(isinstance(v.base, (Array, Tensor)) for v in self.values(node.value))
            return not is_array or any(map(self._differs, indices))
        return True

    def _is_pythons(self, node: ir.Node) -> bool:
        """It reads nothing that the step computes or trains."""
        values = [value.base for value in self.values(node)]
        if node in self._followed or (isinstance(node, ir.Name) and not self.is_outer(node)):
            return False
        if any(isinstance(value, Variable) or value.operator == SHAPE for value in values):
            return False
        if isinstance(node, ir.Attribute) and node.name in ("shape", "dtype"):
            return False
        if isinstance(node, ir.Subscript) and self._watches:
            return not any(isinstance(value, Tensor) for value in values)
        return not isinstance(node, ir.Call) or self._is_pythons_call(node)

    def _is_pythons_call(self, call: ir.Call) -> bool:
        given = [value.base for each in call.arguments for value in self.values(each)]
        if (name := self._name_of(call)) is not None:
            if in_graphs.converts(name):
                return not any(isinstance(value, Tensor) for value in given)
            return name.startswith(_LIFTED_CALLS[:2]) or name in _LIFTED_CALLS
        function = call.function
        holders = self.values(function.value) if isinstance(function, ir.Attribute) else []
        is_method = isinstance(function, ir.Attribute) and function.name in _ARRAY_METHODS
        return is_method and all(isinstance(one.base, (Array, Unknown)) for one in holders)

    @cached_property
    def _bound_within(self) -> set[str]:
        """The texts of the expressions that read a variable of the run's own."""
        found = set()
        for name in self.inner_names:
            node: ir.Node | None = name
            while (node := node and self._own[node].parent) in self._own and isinstance(
                node, _LIFTED
            ):
                found.add(self._own[node].site.text)
        return found

    @cached_property
    def _watches(self) -> bool:
        return any(isinstance(node, ir.Attribute) and node.name == "watch" for node in self._own)


_ARRAY_METHODS = ("astype", "reshape", "flatten", "copy", "mean", "std", "sum", "max", "min")


def can_be_a_key(value: Value) -> bool:
    """Whether `tf.function` can look up a trace by it."""
    base = value.base
    if isinstance(base, Object) and not isinstance(base, KERAS_OBJECTS):
        return base.of_class is not None and is_hashable(base.of_class)
    if isinstance(base, Static):
        return isinstance(base, Function)
    return isinstance(base, (*KERAS_OBJECTS, Number, Boolean, String, NoneValue))


def is_hashable(owner: Class) -> bool:
    """And it can be weakly referred to, as the instance of a compiled method has to be."""
    is_plain = not any(each.decorators for each in owner.order) and not owner.has_unknown_base
    is_record = any(
        "NamedTuple" in base or base in ("dict", "list") for base in owner.library_bases
    )
    has_slots = any(
        "__slots__" in names_bound_by(getattr(each.site.node, "body", ())) for each in owner.order
    )
    return is_plain and not is_record and not has_slots and not owner.defines("__eq__")


def names_bound_by(nodes: Iterable[ir.Node]) -> set[str]:
    """Without the variables of comprehensions and lambdas."""
    return {name for node in nodes for name, _, end in _bound_by(node) if end == math.inf}


def _bindings(own: dict[ir.Node, syntax.Place]) -> dict[str, list[tuple[int, float]]]:
    """For each name that the statements bind, the stretches of code that see that binding."""
    found: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for node in own:
        for name, start, end in _bound_by(node):
            found[name].append((start, end))
    return found


def _bound_by(node: ir.Node) -> Iterator[tuple[str, int, float]]:
    start, end = node.end, math.inf
    targets: list[ir.Node | None] = []
    match node:
        case ir.Assign(targets=assigned):
            targets += assigned
        case ir.Update(target=target) | ir.Loop(target=target) | ir.Walrus(target=target):
            targets.append(target)
        case ir.With(items=items):
            targets += [target for _, target in items]
        case ir.Comprehension(clauses=clauses):
            targets, start, end = [clause.target for clause in clauses], node.start, node.end
        case ir.Define(function=function):
            yield function.name, start, end
        case ir.Function():
            yield from ((name, node.start, syntax.end_of(node)) for name in node.locals)
    for target in targets:
        match target:
            case ir.Name(id=name):
                yield name, start, end
            case ir.Display(items=parts):
                targets += parts
            case ir.Starred(value=value):
                targets.append(value)
