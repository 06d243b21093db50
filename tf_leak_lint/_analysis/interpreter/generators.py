"""Generators. The body runs at the call, and is bounded afterwards by what is drawn from it.

The real body runs piecemeal, between the statements of its consumer. So what it changes outside
itself is volatile from then on, and it takes nothing for certain that the consumer may change.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import Collection, Generator, Series, Stream, alike
from tf_leak_lint._analysis.domain.heap import ERA, Cell, Holder
from tf_leak_lint._analysis.domain.join import join, options
from tf_leak_lint._analysis.domain.objects import Frame, Object, Yield
from tf_leak_lint._analysis.domain.paths import Guard, Loop, Step, outward, repeats_since
from tf_leak_lint._analysis.domain.values import Union, Value
from tf_leak_lint._analysis.interpreter import flow
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir


@contextmanager
def suspendable(m: Machine, frame: Frame) -> Iterator[None]:
    """Around the run of a generator's body in this frame."""
    outer, start = m.resumed_at, m.mark()
    m.resumed_at = m.clouded_at = m.now
    yield
    changed: dict[Holder, set[str]] = {}
    for cell, values in m.heap.journal.values_since(start).items():
        is_shared = cell.born < frame.born or _changes_after_a_yield(cell, frame)
        if is_shared and flow.is_live(m, cell):
            flow.merge(m, cell, values)
            cell.is_volatile = True
            changed.setdefault(cell.holder, set()).add(cell.name)
    for variable, parts in m.changed_through.items() if changed else ():
        for held in [variable.value, *[write.value for write in variable.writes[-2:]]]:
            for option in options(held) if held else ():
                parts.update(changed.get(option.base, ()))
    m.resumed_at = outer


def _changes_after_a_yield(cell: Cell, frame: Frame) -> bool:
    """Whether the consumer may have been handed its holder before the last change."""
    changed = cell.writes[-1].time if cell.writes else cell.born
    return any(
        cell.born < one.time <= changed
        or any(cell.born < loop.start <= changed for loop in one.repeats.filled_by)
        for one in frame.yielded
    )


def note_yield(m: Machine, value: Value) -> None:
    m.now += 1
    repeats = repeats_since(m.path, m.frame.born)
    m.frame.yielded.append(Yield(value, repeats, m.context, m.path, m.now))
    m.resumed_at = m.clouded_at = m.now


def stream_of(m: Machine, frame: Frame, first_loop: int) -> Stream:
    """What a generator gives, once its body has run. Its loops are `m.loops[first_loop:]`."""
    yields = frame.yielded
    sizes = [one.repeats.size for one in yields if one.repeats.size is not None]
    size = sum(sizes) if sizes and len(sizes) == len(yields) else None
    filled_by = tuple([loop for one in yields for loop in one.repeats.filled_by])
    typical = join([one.value for one in yields], m.now)
    contents = alike(m.now, typical, Cardinality(size, LoopKind.UNKNOWN, filled_by))
    stream = Stream(m.now, (typical,), contents, context=yields[0].context if yields else None)
    sure = [
        one.time for one in yields if not any(map(_may_be_skipped, _since(one.path, frame.born)))
    ]
    yielding = [loop for one in yields for loop in loops_sure_to_reach(one.path, frame.born)]
    later = [(bisect(sure, loop.start), loop) for loop in (m.loops[first_loop:] if sure else ())]
    note_generator(m, stream, yielding, later)
    return stream


def note_generator(
    m: Machine, made: Series, yielding: list[Loop], later: Iterable[tuple[int, Loop]] = ()
) -> None:
    m.generators.append(Generator(m.now, yielding, list(later), []))
    made.draws_from = (m.generators[-1],)
    m.undrained.add(m.generators[-1])


def note_unused(value: Value, targets: Sequence[ir.Node] = ()) -> None:
    """The value of a statement is dropped, or assigned to these."""
    if isinstance(value, Series) and all(isinstance(target, ir.Name) for target in targets):
        for generator in value.draws_from:
            generator.is_dropped_or_named = True


def _since(path: Step | None, time: int) -> list[Step]:
    return list(takewhile(lambda step: step.start > time, outward(path)))


def _may_be_skipped(step: Step) -> bool:
    return isinstance(step, Loop) or (isinstance(step, Guard) and not step.decided)


def loops_sure_to_reach(path: Step | None, since: int) -> Iterator[Loop]:
    """The loops of which each pass reaches the end of the path, or else ends the loop."""
    for step in _since(path, since):
        if isinstance(step, Loop):
            yield step
        elif isinstance(step, Guard) and not step.decided and not step.follows_exit:
            return


def sources_of(value: Value) -> tuple[Generator, ...]:
    base = value.base
    return base.draws_from if isinstance(base, Series) else ()


def draw(m: Machine, iterable: Value, items: float | Loop = math.inf) -> None:
    """So many items are taken each time that this statement runs, or one on each pass of a loop."""
    for generator in sources_of(iterable):
        if generator.born // ERA == m.start // ERA:  # an imported module's are shared
            # A function with no caller in sight may be called any number of times.
            is_older = m.entry is not None and generator.born < m.entry.start
            generator.draws.append((m.path, math.inf if is_older else items))
            if is_older or items == math.inf:
                m.undrained.discard(generator)


def drain(m: Machine, values: Iterable[Value], depth: int = 2) -> None:
    """Code that is out of sight has been given these, and may draw all that they hold."""
    for value in values if m.undrained else ():
        draw(m, value)
        if isinstance(base := value.base, Union):
            drain(m, base.sources, depth)
        elif isinstance(base, Collection) and depth:
            drain(m, m.heap.contents(base).members(), depth - 1)
        elif isinstance(base, Object) and depth:
            drain(m, [cell.value for cell in m.heap.cells(base) if cell.value], depth - 1)


def bound_loops(m: Machine) -> None:
    """Once all consumers have run. One that may be drawn from out of sight is left whole."""
    unused = _never_used(m)
    for generator in reversed(m.generators):  # one that draws from another comes first
        drawn = sum(_count(generator, *draw) for draw in generator.draws) or math.inf
        drawn = 1 if generator in unused else drawn
        for loop in generator.yielding_loops:
            loop.cut_short(drawn)
        for yielded_before, loop in generator.later_loops:
            if drawn <= yielded_before:
                loop.cut_short(1)


def _never_used(m: Machine) -> set[Generator]:
    """Those that are dropped, or put in a variable that nothing reads."""
    candidates = {one for one in m.generators if one.is_dropped_or_named and not one.draws}
    uses = Counter(
        generator
        for _, _, value in (m.results if candidates else ())
        for generator in sources_of(value)
    )
    return {generator for generator in candidates if uses[generator] == 1}


def _count(generator: Generator, path: Step | None, items: float | Loop) -> float:
    if isinstance(items, Loop):
        path, items = items.parent, items.limit
    return items * (repeats_since(path, generator.born).size or math.inf)
