from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._analysis.events import Event
from tf_leak_lint._analysis.paths import Loop
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.repetition import TRAINING
from tf_leak_lint._knowledge.vocabulary import Effect, Mark, Style
from tf_leak_lint._rules import steps
from tf_leak_lint._rules.graphs import graph_growth
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import HOT


@rule("TFL303", "dataset-in-loop", run_kinds=("traces", "nodes"))
def dataset_in_loop(program: Program) -> Iterator[Problem]:
    """An input pipeline is built again for each step, or on one graph.

    `map` and `from_generator` trace their function each time, and some versions keep those traces.
    In graph mode every pipeline adds nodes that are never freed, often with a copy of the data.

    With eager execution, a pipeline for each epoch is not reported.

    Instead: build the pipeline once and keep its iterator. In graph mode, feed new data to an
    initializable iterator through a placeholder.
    """
    for event, loops in graph_growth(program):
        if event.effect is Effect.MAKES_DATASET:
            yield Problem(
                event,
                loops,
                "an input pipeline is added to the graph on every pass",
                "build it once, with a placeholder for the data and an initializable iterator",
                form="graph",
            )
    stages = {event.result: event for event in program.events(Effect.MAKES_DATASET)}
    for stage in stages.values():
        if not stage.marks & Mark.PER_ELEMENT or not program.is_eager(stage):
            continue
        repeats = program.repeats(stage, where=partial(_rebuilds, program, stage), for_time=True)
        if repeats.passes >= HOT and _is_per_step(program, repeats.loops[0]):
            source = stage
            while (before := stages.get(source.subject.base)) and repeats.loops[0].holds(
                before.time
            ):
                source = before
            yield Problem(
                source,
                repeats.loops,
                f"this pipeline is rebuilt for every step, and `{stage.name.rpartition('.')[2]}` "
                "traces its function each time",
                "build it once, before the loop, and keep its iterator",
            )


def _rebuilds(program: Program, stage: Event, loop: Loop) -> bool:
    """A loop that only builds pipelines, to be joined or used later, uses none of them."""
    uses = (
        Effect.CALLS_MODEL,
        Effect.CALLS_COMPILED,
        Effect.PREDICTS,
        Effect.USES_MODEL,
        *TRAINING,
    )
    return bool(program.between(stage.time, loop.end, *uses, Effect.ITERATES))


def _is_per_step(program: Program, loop: Loop) -> bool:
    if program.each_pass(loop, Effect.BUILDS_MODEL, Effect.LOADS_MODEL):
        return False
    return loop.style is Style.IMPLICIT or not steps.is_epoch_loop(program, loop)
