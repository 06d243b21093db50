"""Which rows data holds, and whether two parts of a split share some."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import can_both_run
from tf_leak_lint._analysis.domain.values import INDEXED
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.making import Making
from tf_leak_lint._queries.fitting.origins import (
    FLOWS,
    SELECTIONS,
    augmentations,
    generator_of,
    inputs_of,
    number_in,
    owner_name,
    varies,
)
from tf_leak_lint._queries.fitting.references import identity
from tf_leak_lint._queries.fitting.stages import GATHER, SPLIT, Lineage, Stage
from tf_leak_lint._queries.program import Program

SORTED = "sorted"


def rows_of(lineage: Lineage) -> tuple[object, ...]:
    """Equal for two lineages that hold the same rows. The first part stands for their source."""
    first = lineage[0]
    path = first.arguments.get(0)
    source = (first.qualified, path.constant) if path and path.constant else first.value
    return source, *[_selection(stage) for stage in lineage if stage.name in SELECTIONS]


def _selection(stage: Stage) -> object:
    if stage.name == SPLIT:
        seed = number_in(stage.arguments.get(None, "random_state"))
        return stage.made and (stage.made.time if seed is None else (seed,)), stage.keys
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
        return bool(operations.OVERSAMPLERS.match(owner_name(stage)))
    replace = stage.arguments.get(None, "replace")
    return stage.name in ("sample", "resample") and replace is not None and replace.constant is True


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
    varied = next((s for s in own if varies(s) or augmentations((s,))), None)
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
    order: object = number_in(given.get(None, "seed"))
    if loader.name in FLOWS or (shuffle is not None and shuffle.constant is False):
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
        number_in((generator.operands if generator else given).get(None, "validation_split")),
    )


def fitted_rows(program: Program, fit: Making) -> set[tuple[object, ...]]:
    return {rows_of(lineage) for lineage in inputs_of(program, fit.operands.get(1, "X"))}
