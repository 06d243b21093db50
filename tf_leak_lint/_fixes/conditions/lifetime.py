"""One compiled function: the runs that it would serve, and what changes between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import takewhile

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.events import CallsUnknown, NotFollowed
from tf_leak_lint._analysis.domain.heap import Cell, Write
from tf_leak_lint._analysis.domain.objects import Frame, Object
from tf_leak_lint._analysis.domain.paths import (
    Entry,
    Guard,
    Loop,
    Step,
    calls_around,
    loops_around,
    outward,
)
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._fixes.conditions.captures import Capture
from tf_leak_lint._fixes.conditions.mutations import (
    GLOBALS,
    SET_UP,
    CalledBack,
    called_back,
    is_global,
    last_name,
    mutations,
)
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, known, unknown
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.reconfiguring import Reconfiguring, reconfigurings
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._libraries.keras.values import Callback
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT, MANY
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._source import ir
from tf_leak_lint._source.document import is_notebook

_FEW = (LoopKind.FOLDS, LoopKind.SETTINGS)


class Lifetime:
    def __init__(
        self,
        program: Program,
        runs: Sequence[Run],
        since: int,
        *,
        ends_with: Step | None = None,
        owners: Sequence[Value] = (),
    ) -> None:
        """It is made at `since`. Unless it ends with a loop, any other function may run between.

        It has traces of its own for each of `owners`.
        """
        self._owners = owners
        self._program = program
        self.runs = runs
        self._whole = self  # what changes between runs is the same for any part of them
        self.since = since
        self._ends_with = ends_with
        self._at_any_time: dict[Step | None, bool] = {}
        around = {loop: None for run in runs for loop in loops_around(run.path)}
        self.loops = [loop for loop in around if loop.start >= since]
        self._remade_by = [loop for loop in around if loop.start < since and loop.holds(since)]
        self.entries = {s for run in runs for s in outward(run.path) if isinstance(s, Entry)}

    def without(self, nodes: Sequence[ir.Node]) -> Lifetime:
        if not nodes:
            return self
        smaller = copy(self)
        smaller.runs = [run.without(nodes) for run in self.runs]
        return smaller

    @property
    def is_remade(self) -> bool:
        return bool(self._remade_by)

    @property
    def poor_return(self) -> Reason | None:
        """Unless it is called often enough, each time that it is traced, to repay that."""
        start, program = self.runs[0].start, self._program
        making = {x: None for one in self._owners for x in program.loops_at(one.base.born)}
        copies = [*self._remade_by, *[loop for loop in making if not loop.holds(start)]]
        are_few = all(x.over in _FEW or (x.known and x.passes <= MANY) for x in copies)
        calls = math.prod(loop.passes for loop in self.loops if loop.known)
        is_counted = all(loop.known for loop in self.loops)
        if self._remade_by and is_counted and calls < HOT:
            return known("would be traced again after too few calls to gain")
        if are_few or (calls >= HOT and copies == self._remade_by):
            return None
        return unknown("would be traced again and again, perhaps after too few calls to gain")

    @cached_property
    def spans_cells(self) -> bool:
        """Whether a notebook keeps the trace while cells that it rests on may be run again."""
        notebook = self._program.unit
        if self._ends_with is not None or not is_notebook(notebook.path):
            return False
        sites = [run.first_site for run in self.runs]
        sites += [call.site for run in self.runs for call in calls_around(run.path)]
        return len({s.unit is notebook and s.unit.place(s.node.start)[0] for s in sites}) > 1

    def is_between(self, moment: Moment) -> bool:
        """Whether it may happen after one of the runs and before another."""
        time = moment.time
        if self.runs[0].start < time < self.runs[-1].start:
            return True
        if any(loop.holds(time) for loop in self.loops):
            return True
        if any(call.function.is_generator for call in calls_around(moment.path)):
            return True  # its body goes on between the passes of the loop that draws from it
        return not self._ends_with and self._may_run_at_any_time(moment.path)

    def _may_run_at_any_time(self, path: Step | None) -> bool:
        """It is in another function that has no caller in sight."""
        if path not in self._at_any_time:
            entry = next((step for step in outward(path) if isinstance(step, Entry)), None)
            is_other = entry is not None and bool(entry.function) and entry not in self.entries
            self._at_any_time[path] = is_other and not any(
                call.function.name in SET_UP for call in calls_around(path)
            )
        return self._at_any_time[path]

    def is_same(self, values: Sequence[Value]) -> bool:
        """Whether all the runs have one object, even if their function is called again."""
        return (
            len({value.base for value in values}) == 1
            and (self._ends_with is not None or not self._is_one_of_many(values[0]))
            and all(self._program.outlives(value, x) for value in values for x in self.loops)
            and not self._is_remade_by_caller(values[0])
        )

    def is_old(self, value: Value) -> bool:
        """Whether it is made before the runs, and not again between them."""
        is_remade = any(self._program.recurs(value.base.born, loop) for loop in self.loops)
        return not is_remade and not self._is_remade_by_caller(value)

    def _is_remade_by_caller(self, value: Value) -> bool:
        recalled = [e for e in self.entries if e.function and e.function.name != "main"]
        return any(e.start >= self.since and e.holds(value.base.born) for e in recalled)

    def _is_one_of_many(self, value: Value) -> bool:
        """One value stands for all that an earlier loop has made."""
        start = self.runs[0].start
        return any(not loop.holds(start) for loop in self._program.loops_at(value.base.born))

    def varies(self, values: Sequence[Value]) -> bool:
        if len({v.base if v.constant is None else v.constant for v in values}) > 1:
            return True
        return any(self._program.varies(value, loop) for value in values for loop in self.loops)

    def change_of(self, what: Cell | Value) -> Moment | bool:
        """What changes it, or True if something may do so out of sight."""
        if isinstance(what, Value):
            return self._whole._changed_in_place.get(what) or False
        rewrite = next(iter(self.rewrites(what)), None) or self._possible_rewrite(what)
        return rewrite or self._has_unseen_setter(what)

    def rewrites(self, cell: Cell) -> list[Write]:
        return [write for write in cell.writes if self.is_between(write)]

    def _possible_rewrite(self, cell: Cell) -> Moment | None:
        """Of an attribute, where its name or its holder is not known."""
        holder, loose = cell.holder, self._whole._loose_writes
        changed = self._whole._changed_in_place
        if not isinstance(holder, Object):
            return changed.get(GLOBALS) if is_global(holder) else None
        attributes = self._program.heap.value(holder, ".__dict__")
        through_dict = changed.get(attributes or holder) or changed.get(holder)
        return loose.get(holder) or loose.get(cell.name) or through_dict

    @cached_property
    def _loose_writes(self) -> dict[Value | str, Write]:
        """By the holder, if the name is computed. By the name, if the holder is not known."""
        found: dict[Value | str, Write] = {}
        for write in self._writes:
            holder, name = write.cell.holder, write.cell.name
            if isinstance(holder, Unknown) and not holder.name:
                found[name] = write
            elif isinstance(holder, Object) and name.strip("<>").isdigit():
                found[holder] = write
        return found

    def _has_unseen_setter(self, cell: Cell) -> bool:
        holder, loop = cell.holder, self._ends_with
        if not isinstance(holder, Object) or holder.of_class is None:
            return False
        is_called_back = isinstance(holder, Callback) or holder in self._program.ask(_handed_over)
        if loop is not None and not is_called_back and not self._program.within(loop, NotFollowed):
            return False
        ran = set() if is_called_back else {write.statement.scope for write in cell.writes}
        return any(
            setter.name not in SET_UP and setter.qualified_name not in ran
            for setter in holder.of_class.setters.get(cell.name, ())
        )

    @cached_property
    def _writes(self) -> list[Write]:
        return [write for write in self._program.ask(_writes_to_objects) if self.is_between(write)]

    @cached_property
    def _changed_in_place(self) -> dict[Value, Moment]:
        every = reversed(self._program.ask(mutations))
        return {
            value: moment for moment, values in every if self.is_between(moment) for value in values
        }

    @cached_property
    def called_back(self) -> list[CalledBack]:
        """Not those that the runs themselves lie in, whose changes are all in sight."""
        around = {call.function for run in self.runs for call in calls_around(run.path)}
        return [each for each in self._program.ask(called_back) if each.function not in around]

    def obstacle_to_keeping(self, capture: Capture) -> Obstacle | None:
        """What changes between the runs, of something that is to be read only once."""
        what, change = capture.what, self.change_of(capture.what)
        if change is False:
            for each in self._whole.called_back:
                is_cell = isinstance(what, Cell)
                names = each.rebound if is_cell else each.filled
                if last_name(capture.site.node) in names and not _is_local(what):
                    return Obstacle(capture.site, known("may be changed by a callback"), each.site)
            return None
        reason = known(f"is {'rebound' if isinstance(what, Cell) else 'changed'} between calls")
        if isinstance(change, CallsUnknown):
            reason = Reason("may be changed between calls", not self.is_on_every_pass(change))
        return Obstacle(capture.site, reason, None if change is True else change.site)

    def is_on_every_pass(self, moment: Moment) -> bool:
        """So that a short run meets it."""
        loop = next(iter(loops_around(self.runs[0].path)), None)
        steps = takewhile(lambda step: step is not loop, outward(moment.path))
        is_guarded = any(isinstance(step, Guard) and not step.decided for step in steps)
        return loop is not None and loop.holds(moment.time) and not is_guarded

    @property
    def reconfiguring(self) -> Reconfiguring | None:
        return self._whole._reconfiguring

    @cached_property
    def _reconfiguring(self) -> Reconfiguring | None:
        for each in sorted(self._program.ask(reconfigurings), key=lambda each: not each.is_sure):
            is_new = each.owner is not None and self._is_new_each_time(each.owner)
            if not is_new and self.is_between(each.moment):
                return each
        return None

    def _is_new_each_time(self, value: Value) -> bool:
        return value.born > self.runs[0].start or any(x.holds(value.born) for x in self.loops)


def _is_local(what: Cell | Value) -> bool:
    return isinstance(what, Cell) and isinstance(what.holder, Frame) and not is_global(what.holder)


def _writes_to_objects(program: Program) -> list[Write]:
    """Not those that only bind a variable."""
    return [
        write
        for write in program.writes
        if not isinstance(write.cell.holder, Frame) or isinstance(write.statement, ir.Update)
    ]


def _handed_over(program: Program) -> set[Value]:
    """Objects whose methods a library may call out of sight."""
    given = [value for e in program.events(CallsUnknown) for value in e.arguments.values()]
    bases = {leaf.base for value in given for leaf in leaves(program, value)}
    return {base for base in bases if isinstance(base, Object) and not base.types}


def innermost(path: Step | None, node: ir.Node) -> Loop | None:
    """The run of this loop statement that the path is in."""
    return next((s for s in outward(path) if isinstance(s, Loop) and s.site.node is node), None)
