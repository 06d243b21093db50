"""Adds up what each run says of one compiled function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._fixes.conditions import arguments, shapes
from tf_leak_lint._fixes.conditions.captures import Capture
from tf_leak_lint._fixes.conditions.dtypes import Dtypes
from tf_leak_lint._fixes.conditions.graph_code import GraphCode
from tf_leak_lint._fixes.conditions.inputs import Input
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, known, unknown
from tf_leak_lint._fixes.conditions.operands import is_tensors, leaves
from tf_leak_lint._fixes.conditions.rehearsal import Findings
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.plans import Conversion
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir

_NOT_THE_SAME = known("is not the same for every call, and cannot be passed as a tensor")
_VARIES = known("needs a shape that varies")


@dataclass
class Verdict:
    obstacles: list[Obstacle] = field(default_factory=list)
    conversions: dict[str, Conversion | None] = field(default_factory=dict)  # for each input
    relaxes_shapes: bool = False
    converted: set[Value] = field(default_factory=set)  # tensors only once it is traced
    shape_reads: list[Obstacle] = field(default_factory=list)  # they forbid open dimensions


class Tally:
    def __init__(self, program: Program, dtypes: Dtypes, *, is_traced: bool) -> None:
        self._program, self._dtypes, self._is_traced = program, dtypes, is_traced
        self.obstacles: list[Obstacle] = []
        self._shape_reads: list[Obstacle] = []
        self._has_few_shapes, self._has_many_shapes = True, False  # each if the source shows it
        self._converted: set[Value] = set()
        # For each input, by its text:
        self._sites: dict[str, Site] = {}
        self._given: dict[str, list[Value]] = defaultdict(list)
        self._needs: dict[str, set[str]] = defaultdict(set)
        self._used_in_pieces: set[str] = set()

    def add_inputs(
        self, lifetime: Lifetime, run: Run, inputs: Mapping[str, Input]
    ) -> dict[str, Value]:
        """Returns the value that each has in this run."""
        values = _values_in(run, inputs)
        for text, value in values.items():
            self._given[text] += [value, *inputs[text].later_values]
            self._sites[text] = run.own[inputs[text].nodes[0]].site
            if not shapes.has_few_shapes(self._program, value, lifetime.loops):
                self._has_few_shapes = False
                self._has_many_shapes |= shapes.has_many_shapes(
                    self._program, value, lifetime.loops
                )
            if not _is_one_operand(run, inputs[text]):
                self._used_in_pieces.add(text)
        return values

    def add_code(self, run: Run, values: Mapping[str, Value]) -> None:
        converted = {
            text: value
            for text, value in values.items()
            if not all(is_tensors(self._program, each, or_none=True) for each in self._given[text])
        }
        code = GraphCode(run, converted, self._dtypes, is_traced=self._is_traced)
        self.obstacles += code.obstacles
        self._shape_reads += code.shape_reads
        self._converted |= {x.base for v in converted.values() for x in leaves(self._program, v)}
        for text, needed in code.needs.items():
            self._needs[text] |= needed

    def add_layers(self, lifetime: Lifetime, behind: Findings) -> None:
        self.obstacles += behind.obstacles
        self._shape_reads += behind.shape_reads
        self.add_captures(lifetime, behind.captures)

    def add_captures(self, lifetime: Lifetime, taken: Iterable[Capture]) -> None:
        self.obstacles += filter(None, map(lifetime.obstacle_to_keeping, taken))

    def verdict(self) -> Verdict:
        """Shapes are relaxed only where that is harmless. Else a trial shows what tracing costs."""
        program, varies = self._program, not self._has_few_shapes and not self._is_traced
        found = Verdict(
            [], {}, varies and not self._shape_reads, self._converted, self._shape_reads
        )
        objects = [
            s for t, s in self._sites.items() if not arguments.is_data(program, self._given[t])
        ]
        for text, site in self._sites.items():
            try:
                found.conversions[text] = arguments.conversion(
                    program,
                    self._given[text],
                    self._needs[text],
                    self._dtypes.of_layers,
                    is_whole=text not in self._used_in_pieces,
                )
            except arguments.NoTensor as reason:
                found.obstacles.append(Obstacle(site, unknown(str(reason))))
                found.conversions[text] = arguments.likeliest_conversion(program, self._given[text])
        found.obstacles[:0] = [
            *[Obstacle(site, _NOT_THE_SAME) for site in objects],
            *self.obstacles,
        ]
        reads = self._shape_reads if varies else []
        found.obstacles += [
            o._replace(reason=_VARIES) if self._has_many_shapes else o for o in reads
        ]
        return found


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
