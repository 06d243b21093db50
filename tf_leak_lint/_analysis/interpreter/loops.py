"""Runs each loop once, under a step that says how many passes it stands for."""

from __future__ import annotations

from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from tf_leak_lint._analysis.domain.aliases import LoopItem, Part, aliases
from tf_leak_lint._analysis.domain.cardinality import FEW, Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import (
    NO_ENTRIES,
    Collection,
    Contents,
    Series,
    Table,
    listed,
    table,
)
from tf_leak_lint._analysis.domain.conditions import Decision, FirstPasses, Unset
from tf_leak_lint._analysis.domain.events import Mode, TracesLoop
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.journal import Mark
from tf_leak_lint._analysis.domain.objects import Class, Frame, Function, Object, Wrapper
from tf_leak_lint._analysis.domain.paths import Guard, Loop, repeats_since
from tf_leak_lint._analysis.domain.values import Layout, Rows, Value
from tf_leak_lint._analysis.interpreter import branches, containers, flow, generators, names
from tf_leak_lint._analysis.interpreter.machine import Ending, Machine
from tf_leak_lint._source import ir


def enter_loop(m: Machine, iterable: Value, node: ir.Node, reason: str = "") -> tuple[Loop, Value]:
    """Open a loop over the iterable, and return it with its item. The caller closes it."""
    iterable = containers.iterator_of(m, iterable, node)
    loop = Loop(m.site(node), containers.measure(m, iterable), reason)
    loop.iterable = iterable
    _enter(m, loop)
    drawn = containers.any_item(m, iterable, node, drawn=loop)
    item = LoopItem(m.now, drawn, loop)
    if (
        not loop.known
        and loop.over is not LoopKind.ENDLESS
        and any(map(_comes_in_few, m.options(item)))
    ):
        loop.count(Cardinality(None, LoopKind.SETTINGS))
        loop.passes = FEW  # an ensemble, or the stages of a pipeline
    return loop, item


def _enter(m: Machine, loop: Loop) -> None:
    m.enter(loop)
    if m.context.mode is Mode.TRACED:
        m.record(TracesLoop, loop.site.node, loop.iterable or m.unknown())


def _comes_in_few(value: Value) -> bool:
    """Whether a program has only a few such things: functions, classes, a library's objects."""
    base = value.base
    return isinstance(base, (Class, Function, Wrapper)) or (
        isinstance(base, Object) and bool(base.types)
    )


class _Pass(NamedTuple):
    loop: Loop
    ending: Ending  # None if it may reach the next pass
    tested: Mark  # the state after a `while`'s test
    awaited: list[Cell]


def run_loop(m: Machine, statement: ir.Loop) -> Ending:
    frame, jumps = m.frame, m.frame.jumps
    if statement.target is None:
        iterable, is_entered = None, _first_test(m, statement.subject)
    else:
        iterable = m.evaluate(statement.subject)
        is_entered = _has_items(m, iterable, statement.subject)
    if is_entered is False:
        return m.execute(statement.otherwise)
    outer = {keyword: jumps.pop(keyword, []) for keyword in ("break", "continue")}
    returns, start = len(jumps.get("return", ())), m.mark()
    last = flow.for_every_pass(m, partial(_run_pass, m, statement, iterable))
    jumps, breaks = frame.jumps, frame.jumps.pop("break", [])
    jumps.update(outer)
    completes = last.ending is None
    if completes:  # a later pass jumps with what the earlier ones have written
        end = m.mark()
        breaks += [end] if breaks else []
        if len(jumps.get("return", ())) > returns:
            jumps["return"].append(end)
    if not is_entered or last.tested.position > start.position:
        flow.land(m, [last.tested], falls_through=completes)
    always_leaves = is_entered and not completes
    ending = last.ending if always_leaves else _run_else(m, statement, bool(breaks))
    runs_out = last.loop.over is not LoopKind.ENDLESS or iterable is not None
    flow.land(m, breaks, falls_through=runs_out and not ending)
    flow.leave_loop(m, start)
    if any(_ends_wait(cell, last.loop) for cell in last.awaited):
        last.loop.count(Cardinality(1, LoopKind.CONDITION))
    return None if breaks else ending


def _run_pass(m: Machine, statement: ir.Loop, iterable: Value | None) -> _Pass:
    frame, path, outer = m.frame, m.path, m.loop
    saved = frame.loops, frame.rebound
    awaited: list[Cell] = []
    tested, is_entered = m.mark(), True
    if iterable is None:
        loop, item = Loop(m.site(statement), Cardinality(None, LoopKind.CONDITION)), None
        _enter(m, loop)
    else:
        loop, item = enter_loop(m, iterable, statement)
    frame.loops, frame.rebound = (*frame.loops, loop), frame.rebound | statement.assigned
    if statement.target is not None and item is not None:
        m.assign(statement.target, item)
    else:
        decision, tested = branches.judge(m, statement.subject), m.mark()
        awaited, is_entered = _count_while(statement, loop, decision), decision.truth is not False
    ending = m.execute(statement.body, may_exit=True) if is_entered else "break"
    falls_through = ending is None
    continues = frame.jumps.pop("continue", [])
    flow.land(m, continues, falls_through=falls_through)
    if not falls_through and not continues:
        loop.limit = 1
    frame.loops, frame.rebound = saved
    m.leave_to(path, outer)
    return _Pass(loop, None if continues else ending, tested, awaited)


def _run_else(m: Machine, statement: ir.Loop, may_be_skipped: bool) -> Ending:
    if not statement.otherwise:
        return None
    with m.within(Guard((), decided=not may_be_skipped)):
        return m.execute(statement.otherwise)


def _has_items(m: Machine, iterable: Value, node: ir.Node) -> bool | None:
    """None if that is not certain. A list that looks empty is often filled out of sight."""
    match node:
        case ir.Display(items=[]) | ir.Mapping(pairs=[]) | ir.Constant(value=""):
            return False
    base = iterable.base
    if not iterable.exact or not isinstance(base, Series):
        return None
    if base.length is not None:
        return base.length > 0
    return True if containers.known_items(m, iterable) else None


def _first_test(m: Machine, test: ir.Node) -> bool | None:
    """Whether a `while` is entered, if its test can be tried without any effect."""
    parts = [test]
    for part in parts:
        if isinstance(part, ir.Test):
            parts += part.operands
        elif isinstance(part, ir.Name):
            if not names.holds_a_scalar(m, part.id):
                return None
        elif not isinstance(part, ir.Constant):
            return None
    start = m.mark()
    truth = branches.judge(m, test).truth
    if truth is not False:
        m.forget(start)  # the loop evaluates it again
    return truth


def _ends_wait(cell: Cell, loop: Loop) -> bool:
    """Whether the loop only waits or retries, as `while model is None` does."""
    writes = [write for write in cell.writes if loop.holds(write.time)]
    if any(write.path is loop and write.value.constant is True for write in writes):
        return True
    return cell.value is not None and _comes_in_few(cell.value)


def _count_while(statement: ir.Loop, loop: Loop, decision: Decision) -> list[Cell]:
    """Count the passes from the test, and return the cells that the loop waits to be set."""
    if decision.truth is False:
        loop.cut_short(1)  # only its test runs
        return []
    if decision.truth:
        loop.count(Cardinality(None, LoopKind.ENDLESS))
    for condition in decision.if_true:
        if isinstance(condition, FirstPasses) and (step := _step(statement)):
            passes = (condition.limit - (condition.counter.estimate or 0)) / step
            loop.count(Cardinality(max(passes, 1), LoopKind.COUNT))
    return [cell for one in decision.if_true if isinstance(one, Unset) for cell in one.cells]


def _step(statement: ir.Loop) -> float | None:
    """What each pass adds to a name in the loop's test."""
    test = statement.subject
    operands = test.operands if isinstance(test, ir.Test) else []
    tested = {operand.id for operand in operands if isinstance(operand, ir.Name)}
    for inner in statement.body:
        match inner:
            case ir.Update(target=ir.Name(id=name), operator="Add", value=ir.Constant(value=step)):
                if name in tested and isinstance(step, (int, float)):
                    return step
            case ir.Assign(
                targets=[ir.Name(id=name)],
                value=ir.Operation(
                    operator="Add",
                    operands=[ir.Name(id=same), ir.Constant(value=step)]
                    | [ir.Constant(value=step), ir.Name(id=same)],
                ),
            ):
                if name == same and name in tested and isinstance(step, (int, float)):
                    return step
    return None


def note_early_exit(m: Machine, decision: Decision, exits_if: bool) -> None:
    """`if i == 3: break` bounds the loop that counts `i`."""
    if not m.frame.loops:
        return
    loop = m.frame.loops[-1]
    for condition in decision.if_true + decision.if_false:
        if isinstance(condition, FirstPasses) and _is_item_of(condition.counter, loop):
            stays_below = condition in decision.side(not exits_if)
            bound = condition.limit if stays_below else condition.equals
            if bound is not None:
                loop.count(loop.cardinality._replace(size=min(loop.passes, bound + 1)))
                loop.limit = min(loop.limit, bound + 1)


def _is_item_of(value: Value, loop: Loop) -> bool:
    return any(
        (isinstance(alias, LoopItem) and alias.loop is loop)
        or (isinstance(alias, Part) and _is_item_of(alias.holder, loop))
        for alias in aliases(value)
    )


def comprehend(m: Machine, node: ir.Comprehension) -> Value:
    outer, born = m.frame, m.now
    iterable = m.evaluate(node.clauses[0].iterable)
    if _has_items(m, iterable, node.clauses[0].iterable) is False:
        return _empty(m, node)
    start = m.mark()
    frame = Frame(outer.unit, outer, m.now)
    frame.method_of, frame.yielded, frame.is_comprehension = outer.method_of, outer.yielded, True
    # As the argument of a call, a generator expression is taken to be used up by that call.
    is_lazy = node.kind == "generator" and not node.is_argument
    with m.in_frame(frame), generators.suspendable(m, frame) if is_lazy else nullcontext():
        result = flow.for_every_pass(m, partial(_run_clauses, m, node, iterable, born))
    flow.land(m, [start], falls_through=True)
    flow.leave_loop(m, start)
    return result


def _empty(m: Machine, node: ir.Comprehension) -> Collection:
    return table(m.now, {}) if node.kind == "dict" else listed(m.now, [])


def _run_clauses(m: Machine, node: ir.Comprehension, iterable: Value, born: int) -> Collection:
    path, outer, start = m.path, m.loop, m.now
    skips: list[Mark] = []
    for clause in node.clauses:
        if clause is not node.clauses[0]:
            iterable = m.evaluate(clause.iterable)
            skips.append(m.mark())
        m.assign(clause.target, enter_loop(m, iterable, clause)[1])
        for condition in clause.conditions:
            decision = branches.judge(m, condition)
            if decision.truth is False:
                m.leave_to(path, outer)
                flow.land(m, skips, falls_through=True)
                return _empty(m, node)
            m.enter(Guard(decision.if_true))
            skips.append(m.mark())
    if node.key is not None:
        m.evaluate(node.key)
    item = m.evaluate(node.element)
    contents = Contents(m.now, (), None, NO_ENTRIES, item, repeats_since(m.path, start))
    given = iterable.base.layout
    layout = Layout(given.rows if given.rows is Rows.BATCH else Rows.UNKNOWN, sampled=given.sampled)
    result = (Table if node.kind == "dict" else Series)(born, (item,), contents, layout)
    if isinstance(result, Series) and node.kind == "generator":
        generators.note_generator(m, result, [*generators.loops_sure_to_reach(m.path, start)])
    containers.note_kept(m, result, item)
    m.leave_to(path, outer)
    flow.land(m, skips, falls_through=True)
    return result
