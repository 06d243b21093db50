"""Where data comes from: its split, what was fitted on it, its augmentation and its range."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise, permutations
from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Stream
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.paths import can_both_run
from tf_leak_lint._analysis.domain.values import INDEXED, SLICED, NoneValue, Unknown, Value
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.keras import applications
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
from tf_leak_lint._queries.fitting.lineage import (
    COLUMN,
    GATHER,
    SPLIT,
    Lineage,
    Lineages,
    Stage,
    identity,
    making_of,
    original_of,
)
from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment

_SELECTIONS = (INDEXED, SLICED, COLUMN, SPLIT)
_FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")
_WHITE = 255
SORTED = "sorted"


class Scale(NamedTuple):
    """`factor * x + offset`, where `x` is what `anchor` holds."""

    anchor: object
    is_of_pixels: bool = False  # `x` is from 0 to 255
    factor: float = 1
    offset: float = 0

    def then(self, factor: float, offset: float = 0) -> Scale:
        """To divide something unknown by 255 says that it held pixels."""
        is_fresh = (self.factor, self.offset) in ((1, 0), (1, -127.5), (1, -128))
        says_pixels = is_fresh and any(_is_near(factor, n / _WHITE) for n in (1, 2))
        is_of_pixels = self.is_of_pixels or says_pixels
        return Scale(self.anchor, is_of_pixels, self.factor * factor, self.offset * factor + offset)

    def differs_from(self, other: Scale) -> bool:
        if not (self.anchor is other.anchor or (self.is_of_pixels and other.is_of_pixels)):
            return False
        shift = abs(self.offset - other.offset) > 0.3 * _WHITE * abs(self.factor)
        return (shift and self.is_of_pixels) or not _is_near(self.factor, other.factor)

    @property
    def is_customary(self) -> bool:
        """Whether it is a usual way to scale, or two of them, and no experiment on the model."""
        usual = [1 / _WHITE, *(factor for factor, _ in applications.MODES.values())]
        return any(_is_near(self.factor, first * second) for first in usual for second in usual)

    @property
    def range(self) -> str:
        low, high = (f"{round(self.factor * x + self.offset, 5):.3g}" for x in (0, _WHITE))
        return f"{low} to {high}"


def _is_near(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=0.02)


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
    made = making_of(stage.owner) if stage.name in _FLOWS else None
    return made if made and made.name.endswith("ImageDataGenerator") else None


def _is_on(given: Arguments, name: str) -> bool:
    value = given.keywords.get(name)
    return value is not None and not isinstance(value.base, NoneValue) and value.constant != 0


def _number(value: Value | None) -> float | None:
    constant = value and value.constant
    return constant if isinstance(constant, (int, float)) else None


def scale_of(lineage: Lineage) -> Scale:
    """What is known to have been done to the numbers since sight of them was last lost."""
    first = lineage[0]
    # The splits that one call loads hold alike numbers.
    scale = Scale(first.value if first.made is None else first.made.site.node)
    lineage = lineage[1:] if first.made and not _reads_pixels(first) else lineage
    for previous, stage in pairwise((first, *lineage)):
        if stage.name == "convert_image_dtype" and operations.DECODES.fullmatch(previous.name):
            kind = stage.arguments.get(0, "dtype")
            if kind is not None and "float" in getattr(kind.base, "name", ""):
                scale = scale.then(1 / _WHITE)
                continue
        if _reads_pixels(stage):
            scale = Scale(stage.value, is_of_pixels=True)
            if stage.name not in _FLOWS:
                continue
        scale = _scaled(scale, stage) or Scale(stage.value)
    return scale


def _reads_pixels(stage: Stage) -> bool:
    if operations.PIXEL_DATASETS.fullmatch(stage.qualified):
        return stage.keys[1:] == (0,)
    is_converted = "dtype" in stage.arguments.keywords or "as_gray" in stage.arguments.keywords
    return not is_converted and bool(operations.READ_PIXELS.fullmatch(stage.qualified))


def _scaled(scale: Scale, stage: Stage) -> Scale | None:
    name, given = stage.name, stage.arguments
    if name in operations.KEEP_RANGE or name in (*_SELECTIONS, GATHER) or _varies(stage):
        return None if operations.CHANGES_RANGE.match(stage.qualified) else scale
    if name in _FLOWS:
        return _generated(scale, generator_of(stage))
    if name == "preprocess_input":
        return _preprocessed(scale, stage.qualified, given.get(None, "mode"))
    if (number := _number(given.get(0, "scale", "y"))) is None:
        return None
    if name == "Rescaling":
        offset = given.get(1, "offset")
        shift = _number(offset) if offset else 0
        return None if shift is None else scale.then(number, shift)
    factors = {"multiply": number, "divide": 1 / number if number else None}
    offsets = {"add": number, "subtract": -number}
    if factor := factors.get(name.lower()):
        return scale.then(factor)
    return scale.then(1, offsets[name.lower()]) if name.lower() in offsets else None


def _preprocessed(scale: Scale, function: str, mode: Value | None) -> Scale | None:
    named = mode.constant if mode else applications.mode_of(function)
    if named not in applications.MODES:
        return None
    is_untouched = (scale.factor, scale.offset) == (1, 0)
    scale = scale._replace(is_of_pixels=scale.is_of_pixels or is_untouched)
    return scale.then(*applications.MODES[str(named)])


def _generated(scale: Scale, generator: Making | None) -> Scale | None:
    if generator is None or (given := generator.operands).is_open or given.positional:
        return None
    if any(_is_on(given, name) for name in operations.GENERATOR_NORMALIZES):
        return None
    after: Scale | None = scale
    if _is_on(given, "preprocessing_function"):
        function = given.keywords["preprocessing_function"].base
        name = function.name if isinstance(function, External) else ""
        after = _preprocessed(scale, name, None)
    if after is None or not _is_on(given, "rescale"):
        return after
    factor = _number(given.keywords["rescale"])
    return None if factor is None else after.then(factor)


def _varies(stage: Stage) -> bool:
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
    return value is not None and (bool(value.constant) or is_listed)


class Scaling(NamedTuple):
    """A scaler of scikit-learn's, as it was fitted when it was applied."""

    stage: Stage
    fit: Making | None  # None if that was out of sight
    before: Scale


def scaler_of(lineage: Lineage) -> Scaling | None:
    for index in reversed(range(1, len(lineage))):
        stage = lineage[index]
        if stage.name == "inverse_transform":
            return None
        if stage.name in operations.TRANSFORM and operations.SCALERS.match(_owner_name(stage)):
            state = stage.made.state if isinstance(stage.made, Making) else None
            return Scaling(stage, making_of(state), scale_of(lineage[:index]))
    return None


def _owner_name(stage: Stage) -> str:
    owner = stage.owner and stage.owner.base
    return owner.name if isinstance(owner, Unknown) else ""


def rows_of(lineage: Lineage) -> tuple[object, ...]:
    """Equal for two lineages that hold the same rows. The first part stands for their source."""
    first = lineage[0]
    path = first.arguments.get(0)
    source = (first.qualified, path.constant) if path and path.constant else first.value
    return source, *[_selection(stage) for stage in lineage if stage.name in _SELECTIONS]


def _selection(stage: Stage) -> object:
    if stage.name == SPLIT:
        return stage.made and stage.made.time, stage.keys
    indices = [i.base if i.constant is None else i.constant for i in stage.arguments.positional]
    return stage.name, getattr(stage.value, "key", stage.value.layout.item), *indices


class Copying(NamedTuple):
    """A stage after which some rows are copies of others, or nearly."""

    stage: Stage
    verb: str
    is_appended: bool  # the copies come last, and are not each beside its original


def copyings(lineages: list[Lineage]) -> Iterator[tuple[Copying, Lineage]]:
    """Each with the stages that follow it."""
    for lineage in lineages:
        for index, stage in enumerate(lineage):
            if _oversamples(stage):
                yield Copying(stage, "oversampled", True), lineage[index + 1 :]
    for plain, other in permutations(lineages, 2):
        ends = {stage.value: i for i, stage in enumerate(plain) if stage.name == GATHER}
        meets = next((i for i, s in enumerate(other) if s.name == GATHER and s.value in ends), None)
        if meets is not None and meets + 1 < len(other):  # noqa: SIM102
            if found := _copied(plain[: ends[other[meets].value] + 1], other[: meets + 2]):
                yield found, other[meets + 1 :]


def _oversamples(stage: Stage) -> bool:
    if stage.name in operations.OVERSAMPLE:
        return bool(operations.OVERSAMPLERS.match(_owner_name(stage)))
    replace = stage.arguments.get(None, "replace")
    if stage.qualified == "sklearn.utils.resample":
        return replace is None or replace.constant is True
    return stage.name == "sample" and replace is not None and replace.constant is True


def _copied(plain: Lineage, other: Lineage) -> Copying | None:
    """`plain` ends where the two are gathered, and `other` one stage later."""
    *_, gather, joining = other
    first, second = plain[-1].made, gather.made
    if first is not None and second is not None:  # both are put into a list
        if first is second or not can_both_run(first.path, second.path):
            return None
    elif not _joins_rows(joining):
        return None
    rows, copies = rows_of(plain), rows_of(other[:-1])
    shared = {stage.value for stage in plain}
    own = [stage for stage in other[:-1] if stage.value not in shared]
    varied = next((s for s in own if _varies(s) or augmentations((s,))), None)
    if varied is not None and rows == copies[: len(rows)]:
        return Copying(varied, "augmented", first is None)
    is_part = first is None and len(copies) > len(rows) and rows == copies[: len(rows)]
    is_whole = all(stage.value in {s.value for s in other} for stage in plain)
    is_picked = all(
        stage.name in (INDEXED, "repeat", "tile") and stage.arguments.values() for stage in own
    )
    return Copying(joining, "repeated", True) if is_part and is_whole and is_picked else None


def _joins_rows(stage: Stage) -> bool:
    axis = stage.arguments.get(0 if stage.qualified == "numpy.concatenate" else None, "axis")
    is_joining = stage.name in ("concatenate", "concat", "vstack", "append")
    return is_joining and (axis is None or axis.constant == 0)


class Subset(NamedTuple):
    """What a loader takes of a folder. None is not known, or not given."""

    made: Event
    folder: object
    name: str | None  # "training" or "validation"; None for all of it
    order: object  # equal for two loaders that list the files alike
    share: float | None


def subset_of(lineages: list[Lineage]) -> Subset | None:
    if len({lineage[0].value for lineage in lineages}) != 1:
        return None
    loader, *later = lineages[0]
    given, generator = loader.arguments, generator_of(loader)
    if (
        not isinstance(loader.made, Event)
        or given.is_open
        or not loader.name.endswith("from_directory")
    ):
        return None
    folder, subset = given.get(0, "directory"), given.get(None, "subset")
    if folder is None or any(stage.name in ("take", "skip", "filter") for stage in later):
        return None
    if subset is not None and subset.constant not in ("training", "validation"):
        return None
    shuffle = given.get(None, "shuffle")
    order: object = _number(given.get(None, "seed"))
    if loader.name in _FLOWS or (shuffle is not None and shuffle.constant is False):
        order = SORTED  # a generator splits before it shuffles
    elif shuffle is not None and shuffle.constant is not True:
        order = None
    elif order is None and given.get(None, "seed") is not None:
        order = given.keywords["seed"].base
    return Subset(
        loader.made,
        identity(folder),
        str(subset.constant) if subset else None,
        order,
        _number((generator.operands if generator else given).get(None, "validation_split")),
    )


def fitted_rows(program: Program, fit: Making) -> set[tuple[object, ...]]:
    return {rows_of(lineage) for lineage in inputs_of(program, fit.operands.get(1, "X"))}


def preparer_of(lineage: Lineage) -> Moment | None:
    """The last call that loads or scales the data, if one does and no operator does."""
    for stage in reversed(lineage):
        if stage.name in (*_FLOWS, "map", "preprocess_input") or stage.name.endswith("directory"):
            return stage.made
    return None


def is_own_target(program: Program, stage: Stage) -> bool:
    """Whether the labels of a pipeline are made from its inputs, as for denoising."""
    if (mode := stage.arguments.get(None, "class_mode")) is not None:
        return mode.constant == "input"
    if stage.name != "map":
        return False
    inputs, labels = (program.ask(Lineages).of(stage.value, part) for part in (0, 1))
    sources = {(lineage[0].value, lineage[0].keys) for lineage in inputs}
    return all((lineage[0].value, lineage[0].keys) in sources for lineage in labels)
