"""The way in: what stands in the way of tracing some code, and what the function would take."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.heap import Cell
from tf_leak_lint._analysis.domain.paths import Site, Step, calls_around, outward
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.queries.program import Program
from tf_leak_lint._analysis.queries.tracing import arguments, dtypes, shapes, syntax
from tf_leak_lint._analysis.queries.tracing.captures import Capture, captures
from tf_leak_lint._analysis.queries.tracing.graph_code import GraphCode
from tf_leak_lint._analysis.queries.tracing.inputs import Input
from tf_leak_lint._analysis.queries.tracing.lifetime import Lifetime
from tf_leak_lint._analysis.queries.tracing.operands import is_tensors, leaves
from tf_leak_lint._analysis.queries.tracing.rehearsal import Rehearsals
from tf_leak_lint._analysis.queries.tracing.results import Results
from tf_leak_lint._analysis.queries.tracing.runs import Log, Obstacle, Run, positions_of
from tf_leak_lint._analysis.queries.tracing.side_effects import side_effects
from tf_leak_lint._fixes.plans import Conversion
from tf_leak_lint._libraries.keras.events import MakesLayer, MakesModel, RunsForward
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

_NOT_THE_SAME = "is not the same for every call, and cannot be passed as a tensor"
_FLOATX = re.compile("set_floatx")
_ADDS_LOSSES = re.compile(r"activity_regularizer|ActivityRegularization|add_loss|load_model")
_NOT_FOR_ONE_GRAPH = re.compile(r"dynamic\s*=\s*True|tfp\.layers|DistributionLambda|tf\.distribute")


@dataclass
class Verdict:
    obstacles: list[Obstacle] = field(default_factory=list)
    conversions: dict[str, Conversion | None] = field(default_factory=dict)  # for each input
    relaxes_shapes: bool = False
    converted: set[Value] = field(default_factory=set)  # tensors only once it is traced


class Tracer:
    def __init__(self, program: Program) -> None:
        self.program = program
        machine = program.evaluation
        self.results = Results(machine, machine.results)
        self._log = Log(program, self.results, {})
        self._captures = cache(lambda run: list(captures(run)))
        self._side_effects = cache(lambda run: list(side_effects(run)))
        self._rehearsals = Rehearsals(machine)
        of_layers = None if self._sets_floatx_late else dtypes.keras_float(self._units)
        self._dtypes = dtypes.Dtypes(self.results, of_layers)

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
        program = self.program
        return program.runtime.series[:1] != (1,) and not program.may_leave_tensorflow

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
        served: Iterable[tuple[Lifetime, Mapping[str, Input]]],
        handled: frozenset[ir.Node] = frozenset(),
        *,
        is_traced: bool = False,
    ) -> Verdict:
        """`handled` are the nodes whose changes are seen to in another way."""
        verdict = Verdict()
        needs: dict[str, set[str]] = defaultdict(set)
        given: dict[str, list[Value]] = defaultdict(list)
        sites: dict[str, Site] = {}
        shape_reads: list[Obstacle] = []
        has_few_shapes, piecewise = True, set[str]()
        for lifetime, inputs in served:
            lifted = [n for i in inputs.values() for n in i.nodes if not isinstance(n, ir.Name)]
            seen_to = handled | {node for each in inputs.values() for node in each.nodes}
            for whole in lifetime.runs:
                values = _values_in(whole, inputs)
                for text, value in values.items():
                    given[text] += [value, *inputs[text].later_values]
                    sites[text] = whole.own[inputs[text].nodes[0]].site
                    has_few_shapes &= shapes.has_few_shapes(self.program, value, lifetime.loops)
                converted = {t: v for t, v in values.items() if not self._are_tensors(given[t])}
                run = whole.without(lifted) if lifted else whole
                piecewise |= {text for text in values if not _is_one_operand(whole, inputs[text])}
                code = GraphCode(run, converted, self._dtypes, is_traced=is_traced)
                behind = self._rehearsals.behind(run)
                passed = {
                    leaf.base for v in values.values() for leaf in (v, *leaves(self.program, v))
                }
                taken = [
                    c
                    for c in self._captures(run)
                    if c.site.node not in seen_to and c.what not in passed
                ]
                verdict.obstacles += [*self._side_effects(run), *code.obstacles, *behind.obstacles]
                verdict.obstacles += _stale(lifetime, [*taken, *behind.captures])
                verdict.obstacles += self._surroundings(lifetime, run, is_traced)
                shape_reads += [*code.shape_reads, *behind.shape_reads]
                verdict.converted |= {
                    x.base for v in converted.values() for x in leaves(self.program, v)
                }
                for text, needed in code.needs.items():
                    needs[text] |= needed
        objects = [sites[t] for t in sites if not arguments.is_data(self.program, given[t])]
        if objects:  # every use of them would be told as an obstacle too
            first = min(objects, key=lambda site: site.node.end)
            return Verdict([Obstacle(site, _NOT_THE_SAME, site) for site in (first, *objects)])
        for text, site in sites.items():
            try:
                verdict.conversions[text] = arguments.conversion(
                    self.program,
                    given[text],
                    needs[text],
                    self._dtypes.of_layers,
                    is_whole=text not in piecewise,
                )
            except arguments.NoTensor as reason:
                verdict.obstacles.append(Obstacle(site, str(reason), site))
        verdict.relaxes_shapes = not has_few_shapes and not is_traced
        verdict.obstacles += shape_reads if verdict.relaxes_shapes else []
        return verdict

    def _are_tensors(self, values: list[Value]) -> bool:
        return all(is_tensors(self.program, value, or_none=True) for value in values)

    def _surroundings(self, lifetime: Lifetime, run: Run, is_traced: bool) -> Iterator[Obstacle]:
        first = next(iter(run.own.values())).site
        if not any(isinstance(event, RunsForward) for event in run.events) and is_traced:
            return
        if (change := lifetime.change_of_keras_objects) is not None:
            yield Obstacle(change.site, "changes a model between calls", first)
        if not is_traced and any(e.context.mode is not Mode.EAGER for e in run.events[:1]):
            yield Obstacle(first, "is also run by a library or in a graph", first)
        if self.mentions(_NOT_FOR_ONE_GRAPH):
            yield Obstacle(first, "is in a program with dynamic or distributed layers", first)
        for site in self._reads_of_losses:
            if site.node not in run.places:
                yield Obstacle(
                    site, "reads what a traced call would leave as symbolic tensors", first
                )

    @cached_property
    def _reads_of_losses(self) -> list[Site]:
        """A layer keeps the losses of its last forward pass."""
        found = self.holders_of("losses") if self.mentions(_ADDS_LOSSES) else []
        return [site for holder, site in found if isinstance(holder.base, Layer)]

    def holders_of(self, attribute: str) -> list[tuple[Value, Site]]:
        """Wherever an attribute of this name is read."""
        if not self.mentions(re.compile(rf"\.{attribute}\b")):
            return []
        found = []
        for result in map(self.results.at, range(len(self.results))):
            node = result.node
            if isinstance(node, ir.Attribute) and node.name == attribute:
                holders = filter(None, [self.results.value(result, node.value)])
                found += [(holder, self._site_of(result.time, node)) for holder in holders]
        return found

    def _site_of(self, time: int, node: ir.Node) -> Site:
        calls = [call for call in self.program.record.calls if call.holds(time)]
        unit = calls[-1].unit if calls else self.program.unit
        return Site(unit, ir.Statement(node.start, node.end), node)


def _values_in(run: Run, inputs: Mapping[str, Input]) -> dict[str, Value]:
    found = {}
    for text, each in inputs.items():
        results = [run.own_results[node] for node in each.nodes if node in run.own_results]
        if results:
            found[text] = results[0].value
    return found


def _is_one_operand(run: Run, given: Input) -> bool:
    """Whether TensorFlow makes one tensor of it wherever it is used, be it a list."""
    uses = [run.own_results.get(run.own[node].parent or node) for node in given.nodes]
    return all(
        use is not None
        and isinstance(use.value, Tensor)
        and (isinstance(use.node, ir.Operation) or run.results.library_name(use) is not None)
        for use in uses
    )


def _stale(lifetime: Lifetime, taken: list[Capture]) -> Iterator[Obstacle]:
    for capture in taken:
        change = lifetime.change_of(capture.what)
        if change is not False:
            how = "rebound" if isinstance(capture.what, Cell) else "changed"
            cause = None if change is True else change.site
            yield Obstacle(capture.site, f"is {how} between calls", capture.own, cause)
