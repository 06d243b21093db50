from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from tf_leak_lint._libraries.tensorflow.values import Dataset, dataset_of
from tf_leak_lint._queries import datasets, variance
from tf_leak_lint._queries.paths import Loop, conditions_on
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._queries.values import loads
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule(
    "TFL506",
    "dataset-rechained",
    supersedes=("dataset-in-loop",),
    run_kinds=("traces",),
)
def dataset_rechained(program: Program) -> Iterator[Problem]:
    """`ds = ds.map(...)`, `shuffle` or `concatenate` is carried round a hot loop.

    Each pass puts one more stage on the pipeline of the last. Every element then goes through all
    of them, so each epoch is slower than the one before, and a `map` is applied again and again.

    A loop over a few files or transforms is not reported.

    The source must show that:

    - the stage is built on the last pass's pipeline;
    - that happens ten times or more.

    Instead: build the pipeline once, before the loop: `shuffle` gives another order in each epoch
    by itself. To join many files, use `flat_map` or `interleave` over a data set of their names.
    """
    for stage, made in program.ask(datasets.Pipelines).named("map", "shuffle", "concatenate"):
        repeats = program.repeats(made, at_least=MANY, where=partial(_carries, program, stage))
        if repeats is not None:
            is_joining = stage.stage == "concatenate"
            yield Problem(
                made,
                repeats,
                f"every pass puts one more `{stage.stage}` on the pipeline of the last",
                "use `flat_map` or `interleave` over a data set of the parts"
                if is_joining
                else "build the pipeline once, before the loop, or give this result another name",
                case="map" if stage.stage == "map" else None,
                scale=math.inf,  # each pass costs more than the last
            )


def _carries(program: Program, stage: Dataset, loop: Loop) -> bool:
    """Whether the stage is built on what a place held, and the loop puts only its like there."""
    made_in_loop = [one for one in stage.stages() if loop.holds(one.born) or one.made is None]
    given = [value for one in made_in_loop for value in one.sources[:2]]
    for load in [load for value in given for load in loads(value)]:
        writes = variance.rebindings(program, load, loop)
        written = [dataset_of(write.value) for write in writes]
        if any(one and stage in one.stages() for one in written) and not loop.holds(load.cell.born):
            return not any(
                write.time < load.born and not conditions_on(write.path, loop.start)
                for write in writes
            )
    return False
