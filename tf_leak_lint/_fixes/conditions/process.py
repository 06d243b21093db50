"""What holds for a whole program: its settings, and the calls that were not followed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from tf_leak_lint._analysis.domain.events import NotFollowed
from tf_leak_lint._analysis.domain.objects import External, Imported, Module, definition_of
from tf_leak_lint._analysis.domain.paths import CallStep, Entry, Loop, Step, loops_around, outward
from tf_leak_lint._fixes.conditions.dtypes import FLOATS, dtype_named
from tf_leak_lint._fixes.conditions.evaluated import Result, Results
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, unknown
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._libraries.keras.events import MakesLayer, MakesModel
from tf_leak_lint._libraries.tensorflow.events import EnablesEager
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir

_SETTING = unknown("changes how models are run")


class Process:
    def __init__(self, program: Program) -> None:
        self._program, machine = program, program.evaluation
        self.results = Results(machine, machine.results)
        # A module may be imported only for what it sets, so that no name of it was ever needed.
        bound = [cell.value for cell in machine.heap.cells(machine.module)]
        modules = [v.module if isinstance(v, Imported) else v for v in bound]
        files = [m.location.file for m in modules if isinstance(m, Module) and m.location.file]
        imported = dict.fromkeys(
            filter(None, [*machine.imports.values(), *map(machine.top_level, files)])
        )
        self._records = [(machine, self.results), *[(m, Results(m, m.results)) for m in imported]]

    def calls(self, is_wanted: Callable[[str], object]) -> Iterator[tuple[Results, Result]]:
        """As `Results.calls`, with those at the top level of the modules that are used."""
        return ((each, call) for _, each in self._records for call in each.calls(is_wanted))

    def imports(self, *libraries: str) -> bool:
        evaluation = self._program.evaluation
        return evaluation.project.imports_any(evaluation.unit.path, frozenset(libraries))

    def obstacles(self, path: Step | None) -> list[Obstacle]:
        """They stand in the way of every change to how the code at the end of this path runs."""
        cut = self._program.settings(NotFollowed)
        late = [event for event in cut if _may_come_back_later(event, path)]
        reason = Reason("was not followed, and may run or change the same code", bool(late))
        return [*[Obstacle(event.site, reason) for event in (late or cut)[:1]], *self._settings]

    @cached_property
    def _settings(self) -> list[Obstacle]:
        sites = [results.site(call) for results, call in self.calls(in_graphs.changes_execution)]
        for results, call in self.calls(".__init__".__eq__):
            keywords = dict(getattr(call.node, "keywords", ()))
            sites += [results.site(call)] if in_graphs.LAYER_OPTIONS.intersection(keywords) else []
        for write in (write for machine, _ in self._records for write in machine.writes):
            holder = write.cell.holder  # a class or a module of Keras's is patched
            sites += (
                [write.site]
                if isinstance(holder, External) and in_graphs.is_patch(holder.name)
                else []
            )
        return [Obstacle(site, _SETTING) for site in sites[:1]]

    @property
    def is_for_version_1(self) -> bool:
        """Most of its releases have no `tf.function`, and only it needs eager execution enabled."""
        program = self._program
        return program.runtime.series[:1] == (1,) or bool(program.settings(EnablesEager))

    @cached_property
    def keras_float(self) -> str | None:
        """What every layer computes in, if the source shows that."""
        made = [*self._program.settings(MakesLayer), *self._program.settings(MakesModel)]
        first = min((event.time for event in made if event.time >= 0), default=None)
        chosen = set()
        for machine, results in self._records:
            plain = [
                s.values[0]
                for s in machine.unit.module.body
                if isinstance(s, ir.Evaluate) and s.values
            ]
            for call in results.calls(in_graphs.sets_floatx):
                given = getattr(call.node, "arguments", None) or [None]
                # Keras 3 reads it once, for its first layer.
                is_sure = call.node in plain and (first is None or call.time < first)
                chosen.add(dtype_named(results.value(call, given[0])) if is_sure else None)
        dtype = chosen.pop() if chosen else FLOATS[0]
        own = {dtype_named(v) for event in made if (v := event.arguments.get(None, "dtype"))}
        return None if chosen or own - {dtype} else dtype


def _may_come_back_later(cut: NotFollowed, path: Step | None) -> bool:
    """A call into the same files after the loops, where no short run would reach it."""
    steps, callee = list(outward(path)), definition_of(cut.subject)
    entry = next((step for step in steps if isinstance(step, Entry)), None)
    end = max((loop.end for loop in loops_around(path)[:1]), default=cut.time)
    if callee is None or entry is None or not end < cut.time <= entry.end:
        return False
    units = {step.site.unit for step in steps if isinstance(step, (CallStep, Loop))}
    return callee.frame.unit in units.union(s.unit for s in steps if isinstance(s, CallStep))
