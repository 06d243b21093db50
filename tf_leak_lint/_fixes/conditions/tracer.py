"""The way in: what stands in the way of tracing some code, and what the function would take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.paths import Site, Step, calls_around, outward
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._fixes.conditions import dtypes
from tf_leak_lint._fixes.conditions.captures import Capture, captures
from tf_leak_lint._fixes.conditions.inputs import Input
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.masks import lost_masks
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.rehearsal import Rehearsals
from tf_leak_lint._fixes.conditions.results import Results
from tf_leak_lint._fixes.conditions.runs import Log, Obstacle, Run, positions_of
from tf_leak_lint._fixes.conditions.side_effects import side_effects
from tf_leak_lint._fixes.conditions.verdict import Tally, Verdict
from tf_leak_lint._libraries.keras.events import MakesLayer, MakesModel, RunsForward
from tf_leak_lint._libraries.keras.in_graphs import MAKES_MASKS
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.events import EnablesEager, OpensTape
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

MAX_TOLD = 3  # statements with obstacles that advice names
_FLOATX = re.compile("set_floatx")
_ADDS_LOSSES = re.compile(r"activity_regularizer|ActivityRegularization|add_loss|load_model")
_NOT_FOR_ONE_GRAPH = re.compile(r"dynamic\s*=\s*True|tfp\.layers|DistributionLambda|tf\.distribute")


class Tracer:
    def __init__(self, program: Program) -> None:
        self.program = program
        machine = program.evaluation
        self.results = Results(machine, machine.results)
        self._log = Log(program, self.results, {})
        self._behind = cache(Rehearsals(machine).behind)

    @cached_property
    def _dtypes(self) -> dtypes.Dtypes:
        of_layers = None if self._sets_floatx_late else dtypes.keras_float(self._units)
        return dtypes.Dtypes(self.results, of_layers)

    @cached_property
    def _units(self) -> list[Unit]:
        """The checked file, and those that it uses."""
        imported = filter(None, self.program.evaluation.imports.values())
        return [self.program.unit, *[module.unit for module in imported]]

    @property
    def _sets_floatx_late(self) -> bool:
        """Keras 3 reads it once, for its first layer."""
        unit, made = self.program.unit, self.program.events(MakesLayer, MakesModel)
        if not made or not unit.matches(_FLOATX) or not self.top_level.holds(made[0].time):
            return False
        outermost = [made[0].site, *[call.site for call in calls_around(made[0].path)]][-1]
        return bool(_FLOATX.search(unit.code, outermost.statement.start))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return any(unit.matches(pattern) for unit in self._units)

    @property
    def has_tf_function(self) -> bool:
        return not self.is_for_version_1 and not self.program.may_leave_tensorflow

    @property
    def is_for_version_1(self) -> bool:
        """Most of its releases have no `tf.function`, and only it needs eager execution enabled."""
        program = self.program
        return program.runtime.series[:1] == (1,) or bool(program.settings(EnablesEager))

    @cached_property
    def top_level(self) -> Step:
        record = self.program.record
        return next(loop for loop in record.loops if loop.start >= record.start)

    def has_unseen_caller(self, unit: Unit, scope: str) -> bool:
        """Whether an imported file calls its function in code that this program never runs."""
        name = scope.rpartition(".")[2]
        if unit is self.program.unit or not name or name == "__init__":
            return False
        return any(
            isinstance(node, ir.Call)
            and name in (getattr(node.function, "name", ""), getattr(node.function, "id", ""))
            and not self.results.of(node)
            for statement in unit.module.body
            for node in syntax.walk(statement)
        )

    def runs_of_statements(
        self, unit: Unit, function: ir.Function | None, statements: Sequence[ir.Statement]
    ) -> list[Run]:
        own, record = syntax.places(unit, statements), self.program.record
        scopes: list[Step] = [self.top_level]
        if function is not None:
            scopes = [c for c in record.calls if c.function is function and c.start >= record.start]
        stretches = zip(positions_of(self.results, own, scopes), scopes, strict=True)
        runs = [
            Run(self._log, own, positions, scope) for positions, scope in stretches if positions
        ]
        for run in runs:
            steps = outward(run.events[0].path) if run.events else ()
            run.path = next((step for step in steps if step.start <= run.start), run.path)
        return runs

    def run_of_call(self, event: Event) -> Run | None:
        """What the callee does. Its arguments are among the run's own nodes."""
        unit, statement, node = event.site
        result = self.results.since(event.time, node)
        if result is None or not isinstance(node, ir.Call):
            return None
        around = syntax.places(unit, [statement])
        own = {inner: around[inner] for inner in syntax.walk(node) if inner in around}
        callee = node.function.value if isinstance(node.function, ir.Attribute) else node.function
        first = self.results.part(result, callee)
        if first is None or not own:
            return None
        positions = range(first.position, result.position + 1)
        return Run(self._log, own, positions, event.path).without([node.function])

    def judge(
        self,
        served: Sequence[tuple[Lifetime, Mapping[str, Input]]],
        handled: frozenset[ir.Node] = frozenset(),
        *,
        is_traced: bool = False,
    ) -> Verdict:
        """`handled` are the nodes whose changes are seen to in another way."""
        for lifetime, _ in served:
            for run in lifetime.runs:
                if obstacles := [*self._surroundings(lifetime, run, is_traced)]:
                    return Verdict(obstacles)
        tally = Tally(self.program, self._dtypes, is_traced=is_traced)
        given = {
            run: tally.add_inputs(lifetime, run, inputs)
            for lifetime, inputs in served
            for run in lifetime.runs
        }
        if objects := tally.objects_among_inputs():  # every use of them would be an obstacle too
            return Verdict(objects)
        judged = []
        for lifetime, inputs in served:
            nodes = [node for each in inputs.values() for node in each.nodes]
            lifted = [node for node in nodes if not isinstance(node, ir.Name)]
            for whole in lifetime.runs:
                values = given[whole]
                run = whole.without(lifted) if lifted else whole
                taken = self._not_passed(run, handled.union(nodes), values.values())
                tally.obstacles += run.ask(side_effects)
                tally.add_code(run, values)
                tally.add_captures(lifetime, taken)
                judged.append((lifetime, run))
        for lifetime, run in judged:  # the slowest part, so only while it may add to the answer
            if len({each.site.statement for each in tally.obstacles}) <= MAX_TOLD:
                tally.add_layers(lifetime, self._behind(run))
        return tally.verdict()

    def _not_passed(
        self, run: Run, handled: frozenset[ir.Node], arguments: Iterable[Value]
    ) -> Iterator[Capture]:
        """An array that is passed is captured as well, if a helper has a way of its own to it."""
        passed = {leaf.base for one in arguments for leaf in (one, *leaves(self.program, one))}
        from_outside = {read.site.node for read in run.reads}
        for capture in run.ask(captures):
            node = capture.site.node
            if node not in handled and (capture.what not in passed or node in from_outside):
                yield capture

    def _surroundings(self, lifetime: Lifetime, run: Run, is_traced: bool) -> Iterator[Obstacle]:
        first = run.first_site
        if not any(isinstance(event, RunsForward) for event in run.events) and is_traced:
            return
        if (change := lifetime.reconfiguring) is not None:
            yield Obstacle(change.moment.site, change.reason, first)
        if not is_traced and any(e.context.mode is not Mode.EAGER for e in run.events[:1]):
            yield Obstacle(first, "is also run by a library or in a graph", first)
        if self.mentions(_NOT_FOR_ONE_GRAPH):
            yield Obstacle(first, "is in a program with dynamic or distributed layers", first)
        if not is_traced and self.mentions(MAKES_MASKS):
            yield from lost_masks(self.program, run)
        for site, forward in self._reads_of_losses:
            if site.node not in run.places and (forward is None or run.spans(forward)):
                yield Obstacle(
                    site, "reads what a traced call would leave as symbolic tensors", first
                )

    @cached_property
    def _reads_of_losses(self) -> list[tuple[Site, Event | None]]:
        """A layer keeps the losses of its last forward pass, which is given if it is known."""
        found = self.holders_of("losses") if self.mentions(_ADDS_LOSSES) else []
        return [
            (site, self._forward_under_same_tape(holder.base, time))
            for holder, site, time in found
            if isinstance(holder.base, Layer)
        ]

    def _forward_under_same_tape(self, layer: Value, time: int) -> Event | None:
        tapes = [tape for tape in self.program.events(OpensTape) if tape.holds(time)]
        passes = self.program.between(tapes[-1].time, time, RunsForward) if tapes else []
        own = [
            each for each in passes if each.subject.base is layer and each.path is tapes[-1].path
        ]
        return own[-1] if own else None

    def holders_of(self, attribute: str) -> list[tuple[Value, Site, int]]:
        """Wherever an attribute of this name is read."""
        if not self.mentions(re.compile(rf"\.{attribute}\b")):
            return []
        found = []
        for result in map(self.results.at, range(len(self.results))):
            node = result.node
            if isinstance(node, ir.Attribute) and node.name == attribute:
                holders = filter(None, [self.results.value(result, node.value)])
                found += [
                    (holder, self._site_of(result.time, node), result.time) for holder in holders
                ]
        return found

    def _site_of(self, time: int, node: ir.Node) -> Site:
        calls = [call for call in self.program.record.calls if call.holds(time)]
        unit = calls[-1].unit if calls else self.program.unit
        return Site(unit, ir.Statement(node.start, node.end), node)
