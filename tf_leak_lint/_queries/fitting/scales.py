"""The range of the numbers in data, and the scalers that were fitted on it."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import NoneValue, Value
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.keras import applications
from tf_leak_lint._libraries.making import Making
from tf_leak_lint._queries.fitting.origins import (
    FLOWS,
    SELECTIONS,
    generator_of,
    number_in,
    owner_name,
    varies,
)
from tf_leak_lint._queries.fitting.stages import GATHER, Lineage, Stage, making_of
from tf_leak_lint._queries.timeline import Moment

_WHITE = 255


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


def _is_on(given: Arguments, name: str) -> bool:
    value = given.keywords.get(name)
    return value is not None and not isinstance(value.base, NoneValue) and value.constant != 0


def scale_of(lineage: Lineage) -> Scale:
    """What is known to have been done to the numbers since sight of them was last lost."""
    first = lineage[0]
    # The splits that one call loads hold alike numbers, and so do the tables for one model.
    anchor = first.qualified if first.name == "read_csv" else first.made and first.made.site.node
    scale = Scale(anchor or first.value)
    lineage = lineage[1:] if anchor and not _reads_pixels(first) else lineage
    for previous, stage in pairwise((first, *lineage)):
        if stage.name == "convert_image_dtype" and operations.DECODES.fullmatch(previous.name):
            kind = stage.arguments.get(0, "dtype")
            if kind is not None and "float" in getattr(kind.base, "name", ""):
                scale = scale.then(1 / _WHITE)
                continue
        if _reads_pixels(stage):
            scale = Scale(stage.value, is_of_pixels=True)
            if stage.name not in FLOWS:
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
    if name in operations.KEEP_RANGE or name in (*SELECTIONS, GATHER) or varies(stage):
        return None if operations.CHANGES_RANGE.match(stage.qualified) else scale
    if name in FLOWS:
        return _generated(scale, generator_of(stage))
    if name == "preprocess_input":
        return _preprocessed(scale, stage.qualified, given.get(None, "mode"))
    if (number := number_in(given.get(0, "scale", "y"))) is None:
        return None
    if name == "Rescaling":
        offset = given.get(1, "offset")
        shift = number_in(offset) if offset else 0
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
    factor = number_in(given.keywords["rescale"])
    return None if factor is None else after.then(factor)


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
        if stage.name in operations.TRANSFORM and operations.SCALERS.match(owner_name(stage)):
            state = stage.made.state if isinstance(stage.made, Making) else None
            return Scaling(stage, making_of(state), scale_of(lineage[:index]))
    return None


def preparer_of(lineage: Lineage) -> Moment | None:
    """The last call that loads or scales the data, if one does and no operator does."""
    for stage in reversed(lineage):
        if stage.name in (*FLOWS, "map", "preprocess_input") or stage.name.endswith("directory"):
            return stage.made
    return None
