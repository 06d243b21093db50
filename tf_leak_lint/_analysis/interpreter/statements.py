"""Runs statements. Each returns the keyword that ends its block there, or None to go on."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.collections import Series, Stream, series_of
from tf_leak_lint._analysis.domain.conditions import Condition, Fixed, Unset
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.journal import Mark
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Boolean, NoneValue, Value
from tf_leak_lint._analysis.interpreter import (
    attributes,
    branches,
    containers,
    definitions,
    flow,
    generators,
    indexing,
    library_calls,
    loops,
    names,
    operators,
    type_hints,
)
from tf_leak_lint._analysis.interpreter.machine import Ending, Machine
from tf_leak_lint._analysis.interpreter.registry import type_names
from tf_leak_lint._source import ir


def assign(m: Machine, target: ir.Node, value: Value) -> None:
    if isinstance(target, ir.Name):
        names.store(m, target.id, value)
    elif isinstance(target, ir.Attribute):
        attributes.put(m, m.evaluate(target.value), target.name, value, target)
    elif isinstance(target, ir.Subscript):
        indexing.store_item(m, target, value)
    elif isinstance(target, ir.Starred):
        assign(m, target.value, series_of(m.now, value))
    elif isinstance(target, ir.Display):
        parts = containers.unpack(m, value, len(target.items), target)
        for item, part in zip(target.items, parts, strict=True):
            assign(m, item, part)


def _evaluate(m: Machine, statement: ir.Evaluate) -> None:
    for node in statement.values:
        if not isinstance(node, ir.Constant):
            value = m.evaluate(node)
            if m.undrained:
                generators.note_unused(value)


def _assign(m: Machine, statement: ir.Assign) -> None:
    only_declares = statement.value is statement.annotation
    value = m.unknown() if only_declares else m.evaluate(statement.value)
    if m.undrained:
        generators.note_unused(value, statement.targets)
    if statement.annotation is not None:
        value = type_hints.annotated(m, value, statement.annotation)
        target = statement.targets[0]
        if m.frame.defining is not None and isinstance(target, ir.Name):
            m.frame.defining.fields.append(target.id)
    for target in statement.targets:
        assign(m, target, value)


def _update(m: Machine, statement: ir.Update) -> None:
    before, change = m.evaluate(statement.target), m.evaluate(statement.value)
    if statement.operator == "Add" and all(map(_is_list, m.options(before))):
        m.call_method(before, "extend", Arguments([change]), statement)
        return
    assign(
        m, statement.target, operators.operate(m, statement.operator, [before, change], statement)
    )


def _is_list(value: Value) -> bool:
    return isinstance(value.base, Series) and not value.base.is_frozen


def _delete(m: Machine, statement: ir.Delete) -> None:
    targets = [statement.target]
    for target in targets:
        if isinstance(target, ir.Display):
            targets += target.items
        elif isinstance(target, ir.Name):
            names.delete(m, names.cell_for(m, target.id))
        elif isinstance(target, ir.Attribute):
            attributes.delete(m, m.evaluate(target.value), target.name)
        elif isinstance(target, ir.Subscript):
            indexing.delete_item(m, target)


def _jump(m: Machine, statement: ir.Jump) -> Ending:
    if statement.keyword == "return":
        node = statement.value
        m.frame.returned.append(m.evaluate(node) if node else NoneValue(m.now, ()))
    if statement.keyword != "raise":  # a handler starts from any state of its `try`
        m.frame.jumps.setdefault(statement.keyword, []).append(m.mark())
    return statement.keyword


def _if(m: Machine, statement: ir.If) -> Ending:
    decision = branches.judge(m, statement.test)
    if decision.truth is not None:
        if not (body := statement.body if decision.truth else statement.otherwise):
            return None
        with m.within(Guard(decision.side(decision.truth), decided=True)):
            return m.execute(body)

    def side(body: list[ir.Statement]) -> Callable[[], Ending] | None:
        return partial(m.execute, body, may_exit=True) if body else None

    then, otherwise = branches.branch(
        m,
        [(decision.if_true, side(statement.body)), (decision.if_false, side(statement.otherwise))],
    )
    if then and otherwise:
        return then if then != "raise" else otherwise
    if ending := then or otherwise:
        # The rest of the block is, in effect, the other side. A check that raises is no branch.
        rest = Guard(decision.side(not then), decided=ending == "raise")
        rest.follows_exit = ending != "continue" and not m.frame.jumps.get("continue")
        m.enter(rest)
        if ending in ("break", "return"):
            loops.note_early_exit(m, decision, bool(then))
    return None


def _with(m: Machine, statement: ir.With) -> Ending:
    with m.within(None):
        outer = m.context.scopes
        own_managers, may_swallow = [], False
        for node, target in statement.items:
            manager = m.evaluate(node)
            if (owner := class_of(manager)) is not None and owner.defines("__exit__"):
                own_managers.append((manager, node))
                manager = m.call_method(manager, "__enter__", NO_ARGUMENTS, node)
            else:
                may_swallow |= not m.registry.swallowing_managers.isdisjoint(type_names(manager))
                manager = _enter(m, manager, node)
            if target is not None:
                assign(m, target, manager)
        opened = [scope for scope in m.context.scopes if scope not in outer]
        start = m.mark()
        ending = m.execute(statement.body)
        if own_managers:
            answers: list[Value] = []
            _finally(m, start, partial(_exit, m, statement, own_managers, answers))
            may_swallow |= any(map(_may_be_true, answers))
        if may_swallow:  # the code after it may follow any part of the body
            flow.merge_all(m, m.heap.journal.values_since(start))
            ending = None
        for scope in opened:
            scope.end = m.now
    return ending


def _exit(
    m: Machine, statement: ir.With, managers: list[tuple[Value, ir.Node]], answers: list[Value]
) -> None:
    with m.in_frame(m.frame, statement):
        for manager, node in reversed(managers):
            answers.append(m.call_method(manager, "__exit__", UNSEEN_ARGUMENTS, node))


def _may_be_true(answer: Value) -> bool:
    return isinstance(answer.base, Boolean) and answer.constant is not False


def _enter(m: Machine, manager: Value, node: ir.Node) -> Value:
    base = manager.base
    if isinstance(base, Stream):  # from `contextlib.contextmanager`
        for scope in base.context.scopes if base.context else ():
            if scope not in m.context.scopes:
                m.open_scope(scope)
        return containers.any_item(m, manager, node)
    for option in m.options(manager):
        library_calls.call_method(m, option, "__enter__", NO_ARGUMENTS, node)
    return manager


def _try(m: Machine, statement: ir.Try) -> Ending:
    start = m.mark()
    ending = m.execute(statement.body, may_exit=True)
    if statement.handlers:
        history = m.heap.journal.values_since(start)
        conditions: tuple[Condition, ...] = (Fixed.ON_ERROR,)
        if (cell := _cell_looked_up(m, statement.body)) is not None:
            conditions += (Unset((cell,)),)

        def handle(body: list[ir.Statement]) -> Ending:
            if not _only_raises(body):
                flow.merge_all(m, history)
            return m.execute(body, may_exit=True)

        sides: list[branches.Side] = [] if ending else [((), None)]
        sides += [(conditions, partial(handle, body)) for body in statement.handlers]
        ending = ending if all(branches.branch(m, sides)) else None
    if statement.final:
        return _finally(m, start, partial(m.execute, statement.final)) or ending
    return ending


def _only_raises(body: list[ir.Statement]) -> bool:
    return len(body) == 1 and isinstance(body[0], ir.Jump) and body[0].keyword == "raise"


def _finally(m: Machine, start: Mark, clean_up: Callable[[], Ending]) -> Ending:
    """One run of the clean-up stands for all the ways out of the code since `start`."""
    history = m.heap.journal.values_since(start)
    assigned_at = {cell: cell.assigned_at for cell in history}
    flow.merge_all(m, history)
    before = m.mark()
    ending = clean_up()
    cleaned = m.heap.journal.values_since(before)
    for cell, values in history.items():
        if cell not in cleaned and flow.is_live(m, cell):
            m.heap.set(cell, values[-1])
            cell.assigned_at = assigned_at[cell]
    for marks in m.frame.jumps.values():
        if cleaned and marks and marks[-1] > start:
            marks.append(m.mark())
    return ending


def _cell_looked_up(m: Machine, body: list[ir.Statement]) -> Cell | None:
    """What `try: return cache[key]` or `try: self.model` reads, which its handler may then set."""
    first = body[0] if body else None
    node = first.value if isinstance(first, (ir.Assign, ir.Jump)) else None
    if isinstance(first, ir.Evaluate) and first.values:
        node = first.values[0]
    if isinstance(node, ir.Name):
        return names.cell_for(m, node.id)
    if not isinstance(node, (ir.Subscript, ir.Attribute)):
        return None
    holder = node.value
    while isinstance(holder, (ir.Attribute, ir.Subscript)):
        holder = holder.value
    if not isinstance(holder, ir.Name):
        return None
    container = m.evaluate(node.value)
    if isinstance(node, ir.Attribute):
        return m.heap.cell(container.base, node.name)
    return containers.storage(m, container)


RUNNERS: dict[type[ir.Statement], Callable[[Machine, Any], Ending]] = {
    ir.Evaluate: _evaluate,
    ir.Assign: _assign,
    ir.Update: _update,
    ir.Delete: _delete,
    ir.Jump: _jump,
    ir.If: _if,
    ir.Loop: loops.run_loop,
    ir.With: _with,
    ir.Try: _try,
    ir.Define: definitions.define_function,
    ir.Class: definitions.define_class,
    ir.Import: names.run_import,
}
