"""The data that a model is trained and scored on, and its augmentation."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Stream
from tf_leak_lint._analysis.domain.paths import can_both_run
from tf_leak_lint._analysis.domain.values import INDEXED, SLICED, Unknown, Value
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.keras.events import (
    Evaluates,
    Predicts,
    PredictsGenerator,
    RunsModel,
    UsesModel,
)
from tf_leak_lint._libraries.keras.values import BatchSequence
from tf_leak_lint._libraries.making import Making
from tf_leak_lint._libraries.tensorflow.events import LoadsDataset
from tf_leak_lint._libraries.tensorflow.values import dataset_of
from tf_leak_lint._queries.fitting.lineage import Lineages
from tf_leak_lint._queries.fitting.references import original_of
from tf_leak_lint._queries.fitting.stages import COLUMN, SPLIT, Lineage, Stage, making_of
from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment

SELECTIONS = (INDEXED, SLICED, COLUMN, SPLIT)
FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")


class HeldOut(NamedTuple):
    """Data that a model is scored on, or predicts."""

    use: UsesModel
    lineages: list[Lineage]
    is_scored: bool  # Keras works out the loss on it


def inputs_of(program: Program, data: Value | None, *, is_pair: bool = False) -> list[Lineage]:
    """Of what the model is given. `validation_data` is a pair, or a data set of pairs."""
    if data is None:
        return []
    is_dataset = dataset_of(data) is not None or isinstance(data.base, (Stream, BatchSequence))
    return program.ask(Lineages).of(data, *([0] if is_pair or is_dataset else []))


def pipelines(lineages: list[Lineage], use: Moment) -> list[list[Lineage]]:
    """The lineages by their loader, where a setting chooses among wholly separate pipelines.

    Each is a real path of its own. A branch within one pipeline is not, since it is often a test of
    which part of the data this is.
    """
    if not all(isinstance(lineage[0].made, LoadsDataset) for lineage in lineages):
        return [lineages]
    by_loader: dict[object, list[Lineage]] = {}
    for lineage in lineages:
        if (made := lineage[0].made) is not None and can_both_run(made.path, use.path):
            by_loader.setdefault(made.site.node, []).append(lineage)
    return list(by_loader.values())


def held_out(program: Program) -> list[HeldOut]:
    found = [
        HeldOut(call.event, inputs_of(program, call.validation_data, is_pair=True), True)
        for call in program.ask(training_calls)
    ]
    trained = {call.event.subject.base for call in program.ask(training_calls)}
    for use in program.model_events(RunsModel):
        is_scored = isinstance(use, Evaluates) or use.name == "evaluate_generator"
        predicts = isinstance(use, (Predicts, PredictsGenerator)) or use.name == "predict_on_batch"
        if is_scored or (predicts and original_of(program, use.subject) in trained):
            data = use.arguments.get(0, "x", "generator")
            found.append(HeldOut(use, inputs_of(program, data), is_scored))
    return [
        one._replace(lineages=lineages)
        for one in found
        for lineages in pipelines(one.lineages, one.use)
    ]


def generator_of(stage: Stage) -> Making | None:
    """The `ImageDataGenerator` whose `flow` it is."""
    made = making_of(stage.owner) if stage.name in FLOWS else None
    return made if made and made.name.endswith("ImageDataGenerator") else None


def number_in(value: Value | None) -> float | None:
    constant = value and value.constant
    return constant if isinstance(constant, (int, float)) else None


def varies(stage: Stage) -> bool:
    return stage.name in operations.VARIES or bool(operations.AUGMENTS.fullmatch(stage.name))


def augmentations(lineage: Lineage) -> list[tuple[str, Stage]]:
    """Each random change, with the stage of the pipeline that applies it."""
    found: list[tuple[str, Stage]] = []
    pending: list[Stage] = []
    for stage in lineage:
        training = stage.arguments.get(None, "training")
        if (generator := generator_of(stage)) is not None:
            names = [n for n in operations.GENERATOR_AUGMENTS if _is_sure(generator.operands, n)]
            found += [(name, stage) for name in names]
        elif operations.AUGMENTS.fullmatch(stage.name):
            pending.append(stage)
        elif stage.name.startswith("predict") or (training and training.constant is not True):
            pending.clear()
        elif stage.name == "map":
            found += [(one.name, stage) for one in pending]
            pending.clear()
    return found + [(stage.name, stage) for stage in pending]


def _is_sure(given: Arguments, name: str) -> bool:
    value = given.keywords.get(name)
    is_listed = value is not None and value.exact and "list" in value.base.types
    is_listed = (
        is_listed and value is not None and len({v.estimate for v in value.base.sources}) > 1
    )
    return value is not None and (bool(value.constant) or is_listed)


def owner_name(stage: Stage) -> str:
    owner = stage.owner and stage.owner.base
    return owner.name if isinstance(owner, Unknown) else ""


def is_own_target(program: Program, stage: Stage) -> bool:
    """Whether the labels of a pipeline are made from its inputs, as for denoising."""
    if (mode := stage.arguments.get(None, "class_mode")) is not None:
        return mode.constant == "input"
    if stage.name != "map":
        return False
    inputs, labels = (program.ask(Lineages).of(stage.value, part) for part in (0, 1))
    sources = {(lineage[0].value, lineage[0].keys) for lineage in inputs}
    return all((lineage[0].value, lineage[0].keys) in sources for lineage in labels)
