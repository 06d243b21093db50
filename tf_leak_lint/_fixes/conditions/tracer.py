"""What stands in the way of tracing some code, and what the compiled function would take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.paths import CallStep, Loop, Site, Step, loops_around, outward
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._fixes.conditions import boundary, models
from tf_leak_lint._fixes.conditions.captures import Capture, captures
from tf_leak_lint._fixes.conditions.dtypes import Dtypes
from tf_leak_lint._fixes.conditions.inputs import Input
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, known
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.conditions.rehearsal import Rehearsals
from tf_leak_lint._fixes.conditions.runs import Log, Run, positions_of
from tf_leak_lint._fixes.conditions.seeds import equal_draws
from tf_leak_lint._fixes.conditions.side_effects import side_effects
from tf_leak_lint._fixes.conditions.verdict import Tally, Verdict
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.events import OpensTape
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

_NOT_EAGER = known("is also run by a library or in a graph")
_STALE_LOSSES = known("reads what a traced call would leave as symbolic tensors")
_OTHER_CELL = known("would keep the old model if another cell were run again")


class Tracer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.process = program.ask(Process)
        self.results = self.process.results
        self._log = Log(program, self.results, {})
        self._rehearsals = Rehearsals(program, self.process.keras_float)
        self._behind = cache(self._rehearsals.behind)
        self._dtypes = Dtypes(self.results, self.process.keras_float, self._rehearsals.gives_floatx)

    @cached_property
    def top_level(self) -> Step:
        record = self.program.record
        return next(loop for loop in record.loops if loop.start >= record.start)

    @cached_property
    def _calls_of(self) -> dict[ir.Function, list[CallStep]]:
        record = self.program.record
        found: dict[ir.Function, list[CallStep]] = defaultdict(list)
        for call in record.calls:
            found[call.function] += [call] if call.start >= record.start else []
        return found

    def runs_of_statements(
        self, unit: Unit, function: ir.Function | None, statements: Sequence[ir.Statement]
    ) -> list[Run]:
        own = syntax.places(unit, statements)
        scopes: Sequence[Step] = self._calls_of[function] if function else [self.top_level]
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
        tally = Tally(self.program, self._dtypes, is_traced=is_traced)
        given = {
            run: tally.add_inputs(lifetime, run, inputs)
            for lifetime, inputs in served
            for run in lifetime.runs
        }
        for lifetime, inputs in served:
            nodes = [node for each in inputs.values() for node in each.nodes]
            lifted = [node for node in nodes if not isinstance(node, ir.Name)]
            for whole in lifetime.runs:
                values, run = given[whole], whole.without(lifted)
                taken = self._not_passed(run, handled.union(nodes), values.values())
                behind = self._behind(whole)  # first, since it tells the dtypes of layers' outputs
                tally.obstacles += run.ask(side_effects)
                tally.add_code(run, values)
                tally.add_captures(lifetime, taken)
                tally.add_layers(lifetime, behind)
                tally.obstacles += self._surroundings(lifetime, whole, is_traced)
        tally.obstacles += self.process.obstacles(served[0][0].runs[0].path)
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
        if lifetime.spans_cells:
            yield Obstacle(first, _OTHER_CELL)
        if is_traced and not any(isinstance(e.subject.base, KERAS_OBJECTS) for e in run.events):
            return
        if (change := lifetime.reconfiguring) is not None:
            is_known = change.is_sure or not lifetime.is_on_every_pass(change.moment)
            yield Obstacle(change.moment.site, Reason(change.reason, is_known))
        for each in lifetime.called_back:
            if each.sets_on_others.difference(in_graphs.ASSIGNED_IN_PLACE, in_graphs.READ_BY_LOOPS):
                yield Obstacle(each.site, known("is called back, and may change a model"))
        if not is_traced:
            if any(event.context.mode is not Mode.EAGER for event in run.events[:1]):
                yield Obstacle(first, _NOT_EAGER)
            yield from _handlers_around(run)
            yield from equal_draws(self.program, lifetime, run)
            yield from boundary.lost_at_the_boundary(self.program, run)
            yield from boundary.found_in_a_graph(self.program, run, self._rehearsals.ends_in_op)
        for site, forward in self._reads_of_losses:
            if site.node not in run.places and (forward is None or run.spans(forward)):
                yield Obstacle(site, _STALE_LOSSES)

    @cached_property
    def _reads_of_losses(self) -> list[tuple[Site, Event | None]]:
        """A layer keeps the losses of its last forward pass, which is given if it is known."""
        return [
            (self.results.site(read), self._forward_under_same_tape(holder.base, read.time))
            for read, holder in self.results.reads_of("losses")
            if isinstance(holder.base, Layer)
            if any(map(in_graphs.may_add_losses, models.layers_of(self.program, holder)))
        ]

    def _forward_under_same_tape(self, layer: Value, time: int) -> Event | None:
        tapes = [tape for tape in self.program.events(OpensTape) if tape.holds(time)]
        passes = self.program.between(tapes[-1].time, time, RunsForward) if tapes else []
        own = [
            each for each in passes if each.subject.base is layer and each.path is tapes[-1].path
        ]
        return own[-1] if own else None


def _handlers_around(run: Run) -> Iterator[Obstacle]:
    """Within one pass. What fails eagerly as an op fails in a trace with another kind of error."""
    site = run.first_site
    for step in outward(run.path) if loops_around(run.path) else ():
        if not isinstance(step, (CallStep, Loop)):
            continue
        body = (
            step.function.body
            if isinstance(step, CallStep)
            else getattr(step.site.node, "body", [])
        )
        parents = syntax.parents_of_statements(body)
        node: ir.Node | None = site.statement
        while node is not None and (node := parents.get(node)) is not None:
            if isinstance(node, ir.Try) and node.handlers:
                yield Obstacle(Site(site.unit, node, node), known("would catch other errors"))
        if isinstance(step, Loop) and step.passes > 1:
            return
        site = step.site
