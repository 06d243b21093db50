from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import CallsModel, MakesModel, RunsModel
from tf_leak_lint._libraries.tensorflow.events import CallsCompiled, Iterates, MakesDataset
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._queries import batches, graphs, lifetimes, links, steps
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import Loop, LoopKind
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL303", "dataset-in-loop", run_kinds=("traces", "nodes"))
def dataset_in_loop(program: Program) -> Iterator[Problem]:
    """An input pipeline is built again for each step, or on one graph.

    `map` and `from_generator` trace their function each time, and some versions keep those traces.
    In graph mode every pipeline adds nodes that are never freed, often with a copy of the data.

    With eager execution, a pipeline for each epoch is not reported.

    The source must show that:

    - a pipeline is built on each step of a hot loop, or on one graph;
    - it traces a function or adds nodes;
    - it is used, and dropped before it has served many steps.

    Instead: build the pipeline once and keep its iterator. In graph mode, feed new data to an
    initializable iterator through a placeholder.
    """
    for run in program.ask(graphs.graph_growth):
        if (growth := graphs.first_of(run, MakesDataset)) is not None:
            yield Problem(
                *growth,
                f"an input pipeline is added to the graph on every {growth.repeats.unit}",
                "build it once, with a placeholder for the data and an initializable iterator",
                case="graph",
                part_of=run[0].event,
            )
    for stage in program.events(MakesDataset):
        if not stage.traces or not program.is_eager(stage):
            continue
        rebuilds = partial(_rebuilds, program, stage)
        repeats = program.repeats(stage, at_least=HOT, where=rebuilds, for_time=True)
        if repeats is None:
            continue
        first = _first_stage(stage, loop := repeats.loops[0])
        is_short = any(map(batches.is_small, first.arguments.values()))
        if program.each_pass(loop, MakesModel) or not (is_short or _is_per_step(program, loop)):
            continue
        drawn = [] if is_short else program.between(stage.time, loop.end, Iterates)
        yield Problem(
            first,
            repeats.doubted(
                links.DROPPED_EARLY, lifetimes.serves_hot_loop(program, stage.time, drawn)
            ),
            f"this pipeline is rebuilt for every step, and `{stage.name.rpartition('.')[2]}` "
            "traces its function each time",
            "build it once, before the loop, and keep its iterator",
        )


def _first_stage(stage: Event, loop: Loop) -> Event:
    while isinstance(before := stage.subject.base, Dataset) and before.made is not None:
        if not loop.holds(before.made.time):
            break
        stage = before.made
    return stage


def _rebuilds(program: Program, stage: Event, loop: Loop) -> bool:
    """A loop that only builds pipelines, to be joined or used later, uses none of them."""
    uses = program.between(
        stage.time, loop.end, CallsModel, CallsCompiled, RunsModel, Trains, Iterates
    )
    return bool(uses) and not lifetimes.is_kept(program, stage.result, loop)


def _is_per_step(program: Program, loop: Loop) -> bool:
    return loop.over is LoopKind.FRAMEWORK or not steps.is_epoch_loop(program, loop)
