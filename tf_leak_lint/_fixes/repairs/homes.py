"""Where a compiled function can be defined, and the runs that each one made there would serve."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import CallStep, Site, calls_around
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._fixes.conditions.inputs import is_hashable
from tf_leak_lint._fixes.conditions.lifetime import Lifetime, innermost
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, known
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

_WORD_STARTS = re.compile("(?<=[a-z])(?=[A-Z])")
NO_TF_FUNCTION = known("is for TensorFlow 1, which may have no `tf.function`")
_Definition = tuple[ir.Define, ir.Node | None]


class Home(NamedTuple):
    lifetimes: list[Lifetime]
    loop: ir.Loop | None = None  # before this loop, or else beside the function
    passed: frozenset[str] = frozenset()  # the names that it would not see
    receiver: str | None = None  # if it is a method

    @property
    def loop_start(self) -> int | None:
        return None if self.loop is None else self.loop.start

    def obstacles(self, site: Site) -> list[Obstacle]:
        reasons = (lifetime.poor_return for lifetime in self.lifetimes)
        return [Obstacle(site, reason) for reason in reasons if reason]


def best(remedies: Iterable[Remedy]) -> Remedy:
    """The first that nothing stands in the way of, or else the first of the least hindered."""
    tried = []
    for remedy in remedies:
        if remedy.is_clear:
            return remedy
        tried.append(remedy)
    return min(tried, key=lambda remedy: remedy.rank)


def before_loop(tracer: Tracer, runs: list[Run], loop: ir.Loop) -> Home | None:
    steps = {run: innermost(run.path, loop) for run in runs}
    lifetimes = []
    for step in dict.fromkeys(steps.values()):
        if step is None:
            return None
        served = [run for run in runs if steps[run] is step]
        lifetimes.append(Lifetime(tracer.program, served, step.start, ends_with=step))
    return Home(lifetimes, loop)


def definition(tracer: Tracer, unit: Unit, function: ir.Function) -> _Definition | None:
    """Its statement, and the class or function that holds that."""
    return tracer.program.ask(_definitions, unit).get(function)


def _definitions(_: Program, unit: Unit) -> dict[ir.Function, _Definition]:
    found = {}
    pending: list[tuple[ir.Node, ir.Node | None]] = [(each, None) for each in unit.module.body]
    for node, holder in pending:
        if isinstance(node, ir.Define):
            found[node.function] = node, holder
            pending += [(each, node.function) for each in node.function.body]
        else:
            inner = node if isinstance(node, ir.Class) else holder
            pending += [(each, inner) for block in syntax.blocks_of(node) for each in block]
    return found


def beside_function(
    tracer: Tracer, runs: list[Run], unit: Unit, function: ir.Function
) -> Home | None:
    """A method has traces of its own for each instance."""
    found = definition(tracer, unit, function)
    if found is None or function.is_generator:
        return None
    statement, holder = found
    is_method = isinstance(holder, ir.Class)
    if is_method and (statement.decorators or not function.positional):
        return None
    groups: dict[Hashable, tuple[int, list[Run]]] = {}
    for run in runs:
        calls = calls_around(run.path)
        owner: Value | CallStep | None = next((c for c in calls if c.function is holder), None)
        since = (owner if isinstance(owner, CallStep) else tracer.top_level).start + 1
        if is_method:
            receiver = next((c.receiver for c in calls if c.function is function), None)
            if receiver is None or not can_have_compiled_methods(tracer, receiver):
                return None
            owner, since = receiver.base, receiver.base.born
        groups.setdefault(owner, (since, []))[1].append(run)
    lifetimes = [
        Lifetime(tracer.program, served, since, owners=[key] if isinstance(key, Value) else [])
        for key, (since, served) in groups.items()
    ]
    receiver_name = function.positional[0].name if is_method else None
    return Home(lifetimes, None, frozenset(function.locals), receiver_name)


def can_have_compiled_methods(tracer: Tracer, instance: Value) -> bool:
    """Exporting a Keras model or a `tf.Module` also exports its compiled methods."""
    owner = class_of(instance)
    if owner is None or not is_hashable(owner):
        return False
    is_exportable = any(base.startswith(("tf.", "keras.")) for base in owner.library_bases)
    return not (is_exportable and any(tracer.process.calls(in_graphs.exports)))


def method_prefix(run: Run, unit: Unit, beside: ir.Function | None) -> str:
    """Another file's fix may give a base class a method of the same name."""
    receivers = [call.receiver for call in calls_around(run.path) if call.function is beside]
    actual = class_of(receivers[0]) if receivers and receivers[0] else None
    for owner in actual.order if actual else ():
        is_derived = any(base.site.unit is not unit for base in owner.order)
        if beside in owner.methods.values() and is_derived:
            return _WORD_STARTS.sub("_", owner.name).lower().strip("_") + "_"
    return ""
