"""What may change a value in place, and what code that a library calls back may change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.events import CallsLibrary, CallsUnknown, Event
from tf_leak_lint._analysis.domain.heap import CONTENTS
from tf_leak_lint._analysis.domain.objects import Frame, class_of, definition_of
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import Member, Unknown, Value
from tf_leak_lint._fixes.conditions.dtypes import ARITHMETIC
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._source import ir

SET_UP = ("__init__", "__post_init__", "build")
GLOBALS = Value(-1, ())  # stands for the variables of every module
_MUTATORS = frozenset(
    {"append", "extend", "insert", "pop", "popleft", "remove", "clear", "update", "setdefault"}
)


def mutations(program: Program) -> list[tuple[Moment, list[Value]]]:
    """Each write or call that may change values in place, with all that share their memory."""
    changed: list[tuple[Moment, Value]] = []
    for write in program.writes:
        holder = write.cell.holder
        if write.cell.name == CONTENTS and isinstance(holder, Value):
            changed.append((write, holder))
        if isinstance(write.statement, ir.Update) and isinstance(write.value, Array):
            changed += [
                (write, before) for before in write.value.sources[:1]
            ]  # under all its names
    for event in program.events(CallsLibrary, CallsUnknown):
        changed += [(event, value) for value in _may_change(event)]
    return [(moment, list(_sharing(program, value.base))) for moment, value in changed]


def _may_change(event: Event) -> list[Value]:
    """The arrays that a function may fill or reorder, and an unknown object whose method it is."""
    if event.name in ("globals", "exec"):
        return [GLOBALS]
    given = list(event.arguments.positional)
    arrays = [one for one in given if isinstance(one.base, Array)]
    if isinstance(event, CallsUnknown):
        method = event.subject.base
        receiver = method.sources[:1] if isinstance(method, Member) else ()
        changed = [one for one in receiver if isinstance(one.base, (Array, Unknown))]
        return changed if receiver else arrays
    if output := event.arguments.get(None, "out"):
        return [output]
    if in_graphs.changes_in_place(event.name):
        return given[:1]
    is_for_effect = getattr(event.site.statement, "values", None) == [event.site.node]
    return arrays if is_for_effect and in_graphs.is_pure(event.name) else []


def _sharing(program: Program, value: Value) -> Iterator[Value]:
    """What NumPy gives may be a view of what it was given, and `vars` gives the object itself."""
    pending = [value]
    for each in pending:
        *_, whole = parts = list(viewed_by(each))
        yield from parts
        maker = whole.name if isinstance(whole, Unknown) else ""
        made = program.ask(Process).results.origin(whole) if isinstance(whole, Array) else None
        function = getattr(made and made.node, "function", None)
        is_view = isinstance(whole, Array) and whole.operator not in ARITHMETIC
        if maker == "vars" or (is_view and not in_graphs.copies(getattr(function, "name", ""))):
            sources = [source.base for source in whole.sources[:1]]
            pending += [s for s in sources if s not in pending and (maker or isinstance(s, Array))]


class CalledBack(NamedTuple):
    """A function that a library was given, and the names that its text shows it to change."""

    function: ir.Function
    site: Site
    rebound: frozenset[str]  # globals and attributes
    filled: frozenset[str]  # variables and attributes that hold what it changes in place
    sets_on_others: frozenset[str]  # attributes of objects other than its own


def called_back(program: Program) -> list[CalledBack]:
    """A thread, a signal or a callback may run them at any time, in sight or not."""
    results, found = program.ask(Process).results, {}
    followed = {call.site.node for call in program.calls}
    for call in results.calls(lambda name: not in_graphs.is_traced_by(name)):
        node = call.node
        assert isinstance(node, ir.Call)
        written = [*node.arguments, *[value for _, value in node.keywords]]
        given = [] if node in followed else filter(None, (results.value(call, n) for n in written))
        for leaf in (leaf for value in given for leaf in leaves(program, value)):
            for function, site in _functions_of(leaf):
                if function not in found:
                    found[function] = _changes_by(function, site)
    return list(found.values())


def _functions_of(value: Value) -> Iterator[tuple[ir.Function, Site]]:
    if (function := definition_of(value)) is not None:
        yield function.definition, function.site
    owner = None if isinstance(value.base, KERAS_OBJECTS) else class_of(value)
    for each in owner.order if owner and owner.library_bases else ():
        for name, method in each.methods.items():
            if name not in SET_UP:
                yield method, Site(each.site.unit, each.site.statement, method)


def _changes_by(function: ir.Function, site: Site) -> CalledBack:
    filled: list[ir.Node] = []
    stored: list[ir.Attribute] = []
    for node in (inner for statement in function.body for inner in syntax.walk(statement)):
        targets = node.targets if isinstance(node, ir.Assign) else []
        targets = [node.target] if isinstance(node, ir.Update) else targets
        filled += [target.value for target in targets if isinstance(target, ir.Subscript)]
        stored += [target for target in targets if isinstance(target, ir.Attribute)]
        callee = node.function if isinstance(node, ir.Call) else None
        filled += (
            [callee.value] if isinstance(callee, ir.Attribute) and callee.name in _MUTATORS else []
        )
    own = {each.name for each in function.positional[:1]}
    return CalledBack(
        function,
        site,
        frozenset(function.globals).union(each.name for each in stored),
        frozenset(last_name(node) for node in filled) - function.locals,
        frozenset(each.name for each in stored if getattr(each.value, "id", "") not in own),
    )


def last_name(node: ir.Node) -> str:
    while isinstance(node, ir.Subscript):
        node = node.value
    return ir.name_of(node)


def is_global(holder: object) -> bool:
    return isinstance(holder, Frame) and holder.parent is None
