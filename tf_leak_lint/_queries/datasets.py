"""Questions to a data set's chain of stages."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from tf_leak_lint._analysis.domain.aliases import Alias
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import can_both_run, loops_around
from tf_leak_lint._analysis.domain.values import Union, Value
from tf_leak_lint._libraries.events import DrawsRandom, Trains
from tf_leak_lint._libraries.keras import parts
from tf_leak_lint._libraries.keras.events import Evaluates, Predicts, RunsForward
from tf_leak_lint._libraries.tensorflow.events import (
    DrawsInTensorFlow,
    Iterates,
    MakesDataset,
    ReadsLabels,
    TakesGradient,
)
from tf_leak_lint._libraries.tensorflow.values import EITHER, Dataset, dataset_of
from tf_leak_lint._queries.program import Program


def upstream_of(dataset: Dataset, at: Event, *, until: tuple[str, ...] = ()) -> Iterator[Dataset]:
    """It and the stages before it that can run together with the event, short of `until`."""
    pending, seen = [dataset], {dataset}
    for stage in pending:
        if stage.stage in until or (stage.made and not can_both_run(stage.made.path, at.path)):
            continue
        yield stage
        pending += [earlier for earlier in stage.upstream if earlier not in seen]
        seen.update(stage.upstream)


def reshuffler(dataset: Dataset, at: Event) -> Dataset | None:
    """The stage that gives each pass another order. A cache after it fixes the order."""
    return next((s for s in upstream_of(dataset, at, until=("cache",)) if s.reshuffles), None)


def always_reshuffles(dataset: Dataset, depth: int = 50) -> bool:
    """Whichever branches made the pipeline."""
    if dataset.reshuffles or dataset.stage == "cache" or not depth:
        return dataset.reshuffles
    every = all if dataset.stage == EITHER else any
    return every(always_reshuffles(earlier, depth - 1) for earlier in dataset.upstream[:4])


class Pipelines:
    def __init__(self, program: Program) -> None:
        self._program = program
        made = [event.result for event in program.events(MakesDataset)]
        self.stages = [stage for stage in made if isinstance(stage, Dataset)]

    def named(self, *names: str) -> list[tuple[Dataset, Event]]:
        return [(s, s.made) for s in self.stages if s.stage in names and s.made is not None]

    def after(self, stage: Dataset) -> list[Dataset]:
        return [later for later in self.stages if later is not stage and stage in later.stages()]

    def draw_in(self, stage: Dataset) -> Event | None:
        """What makes the function that the stage maps give other results on each pass."""
        program, made = self._program, stage.made
        if made is None or stage.stage != "map":
            return None
        draws: list[Event] = [*program.within(made, DrawsInTensorFlow)]
        # Python's own draws are frozen by the trace anyway, unless a `py_function` runs them.
        draws += [draw for draw in program.within(made, DrawsRandom) if not program.is_traced(draw)]
        for call in program.within(made, RunsForward):
            training = call.arguments.get(None, "training")
            is_off = training is not None and training.constant is False
            layers = parts.layers_of(program.heap, call.subject)
            draws += [call] if not is_off and any(map(parts.is_random_augmentation, layers)) else []
        return min(draws, key=lambda draw: draw.time, default=None)

    @cached_property
    def trained_on(self) -> set[Dataset]:
        """The stages whose elements reach an update of weights."""
        return {stage for last in self.trained_on_directly for stage in last.stages()}

    @cached_property
    def trained_on_directly(self) -> set[Dataset]:
        program = self._program
        given = [event.arguments.get(0, "x", "generator") for event in program.events(Trains)]
        for drawn in program.events(Iterates):
            around = loops_around(drawn.path)
            if around and program.between(drawn.time, around[0].end, Trains, TakesGradient):
                given.append(drawn.subject)
        return self._among(given)

    @cached_property
    def scored_on(self) -> set[Dataset]:
        """The stages that are given for validation, evaluation or prediction."""
        program = self._program
        given = [event.arguments.get(None, "validation_data") for event in program.events(Trains)]
        given += [event.arguments.get(0, "x") for event in program.events(Evaluates, Predicts)]
        return {stage for last in self._among(given) for stage in last.stages()}

    def _among(self, values: list[Value | None]) -> set[Dataset]:
        found = self._program.ancestry(filter(None, values), _is_container)
        return {last for value in found if (last := dataset_of(value))}

    def passes_over(self, dataset: Dataset) -> list[Event]:
        """Where Python goes through it, or through a pipeline that is made from it."""
        program = self._program
        drawn: list[Event] = [*program.events(Iterates), *program.events(ReadsLabels)]
        return [e for e in drawn if (last := dataset_of(e.subject)) and dataset in last.stages()]


def _is_container(value: Value) -> bool:
    return isinstance(value, (Alias, Collection, Union))
