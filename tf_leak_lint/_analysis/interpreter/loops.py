"""Runs each loop once, under a step that says how many passes it stands for."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import LoopItem, Part, aliases
from tf_leak_lint._analysis.domain.cardinality import FEW, Cardinality, Over
from tf_leak_lint._analysis.domain.collections import NO_ENTRIES, Contents, Series, Table
from tf_leak_lint._analysis.domain.conditions import Decision, FirstPasses, Unset
from tf_leak_lint._analysis.domain.events import Mode, TracesLoop
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.objects import Class, Frame, Function, Object, Wrapper
from tf_leak_lint._analysis.domain.paths import Guard, Loop, repeats_since
from tf_leak_lint._analysis.domain.values import Layout, Rows, Value
from tf_leak_lint._analysis.interpreter import branches, containers
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir


def enter_loop(m: Machine, iterable: Value, node: ir.Node, reason: str = "") -> tuple[Loop, Value]:
    """Also returns what the loop hands out. The caller leaves it."""
    iterable = containers.iterator_of(m, iterable, node)
    loop = Loop(m.site(node), containers.measure(m, iterable), reason)
    loop.iterable = iterable
    _enter(m, loop)
    drawn = containers.any_item(m, iterable, node)
    item = LoopItem(m.now, drawn, loop)
    if (
        not loop.known
        and loop.over is not Over.ENDLESS
        and any(map(_comes_in_few, m.options(item)))
    ):
        loop.count(Cardinality(None, Over.SETTINGS))
        loop.passes = FEW  # an ensemble, or the stages of a pipeline
    return loop, item


def _enter(m: Machine, loop: Loop) -> None:
    m.enter(loop)
    if m.context.mode is Mode.TRACED:
        m.record(TracesLoop, loop.site.node, loop.iterable or m.unknown())


def _comes_in_few(value: Value) -> bool:
    """Code, and the long-lived objects of libraries."""
    base = value.base
    return isinstance(base, (Class, Function, Wrapper)) or (
        isinstance(base, Object) and bool(base.types)
    )


def run_loop(m: Machine, statement: ir.Loop) -> None:
    frame, path, outer = m.frame, m.path, m.loop
    saved = frame.loops, frame.rebound
    awaited: list[Cell] = []
    if statement.target is None:
        loop, item = Loop(m.site(statement), Cardinality(None, Over.CONDITION)), None
        _enter(m, loop)
    else:
        loop, item = enter_loop(m, m.evaluate(statement.subject), statement)
    frame.loops, frame.rebound = (*frame.loops, loop), frame.rebound | statement.assigned
    if statement.target is not None and item is not None:
        m.assign(statement.target, item)
    else:
        awaited = _count_while(m, statement, loop)
    m.execute(statement.body, may_exit=True)
    if any(_ends_wait(cell, loop) for cell in awaited):
        loop.count(Cardinality(1, Over.CONDITION))
    frame.loops, frame.rebound = saved
    m.leave_to(path, outer)
    if statement.otherwise:
        branches.branch(m, [((), None), ((), lambda: m.execute(statement.otherwise))])


def _ends_wait(cell: Cell, loop: Loop) -> bool:
    """`while model is None` only waits, and `while not done: ...; done = True` only retries."""
    writes = [write for write in cell.writes if loop.holds(write.time)]
    if any(write.path is loop and write.value.constant is True for write in writes):
        return True
    return cell.value is not None and _comes_in_few(cell.value)


def _count_while(m: Machine, statement: ir.Loop, loop: Loop) -> list[Cell]:
    """Returns the places that the loop goes on for while they are unset."""
    verdict = branches.judge(m, statement.subject)
    if verdict.truth:
        loop.count(Cardinality(None, Over.ENDLESS))
    for condition in verdict.if_true:
        if isinstance(condition, FirstPasses) and (step := _step(statement)):
            passes = (condition.limit - (condition.counter.estimate or 0)) / step
            loop.count(Cardinality(max(passes, 1), Over.COUNT))
    return [cell for one in verdict.if_true if isinstance(one, Unset) for cell in one.cells]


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
    return None


def note_early_exit(m: Machine, verdict: Decision, exits_if: bool) -> None:
    """`if i == 3: break` bounds the loop that counts `i`."""
    if not m.frame.loops:
        return
    loop = m.frame.loops[-1]
    for condition in verdict.if_true + verdict.if_false:
        if isinstance(condition, FirstPasses) and _is_item_of(condition.counter, loop):
            stays_below = condition in verdict.side(not exits_if)
            bound = condition.limit if stays_below else condition.equals
            if bound is not None:
                loop.count(loop.cardinality._replace(size=min(loop.passes, bound + 1)))


def _is_item_of(value: Value, loop: Loop) -> bool:
    return any(
        (isinstance(alias, LoopItem) and alias.loop is loop)
        or (isinstance(alias, Part) and _is_item_of(alias.holder, loop))
        for alias in aliases(value)
    )


def comprehend(m: Machine, node: ir.Comprehension) -> Value:
    outer, path, loop, born = m.frame, m.path, m.loop, m.now
    m.now += 1
    frame = Frame(outer.unit, outer, m.now)
    frame.method_of, frame.yielded = outer.method_of, outer.yielded
    with m.in_frame(frame):
        for clause in node.clauses:
            iterable = m.evaluate(clause.iterable)
            m.assign(clause.target, enter_loop(m, iterable, clause)[1])
            for condition in clause.conditions:
                m.enter(Guard(branches.judge(m, condition).if_true))
        item = m.evaluate(node.element)
        contents = Contents(m.now, (), None, NO_ENTRIES, item, repeats_since(m.path, born))
        given = iterable.base.layout
        rows = given.rows if given.rows is Rows.BATCH else Rows.UNKNOWN
        kind = Table if node.is_mapping else Series
        result = kind(born, (item,), contents, Layout(rows, sampled=given.sampled))
        containers.note_kept(m, result, item)
    m.leave_to(path, loop)
    return result
