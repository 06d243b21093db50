"""The pixels that reach a pretrained model of `keras.applications`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._analysis.domain.values import SHAPE
from tf_leak_lint._libraries.keras import applications, parts
from tf_leak_lint._libraries.keras.events import BuildsModel, CallsModel, RunsModel, UsesModel
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.events import open_tapes
from tf_leak_lint._libraries.tensorflow.values import is_symbolic
from tf_leak_lint._queries.fitting.lineage import Lineages
from tf_leak_lint._queries.fitting.models import ModelDescription
from tf_leak_lint._queries.fitting.origins import inputs_of, pipelines
from tf_leak_lint._queries.fitting.scales import Scale, scale_of
from tf_leak_lint._queries.fitting.stages import INPUT, Lineage
from tf_leak_lint._queries.program import Program


class Feeding(NamedTuple):
    """A call in which a pretrained model gets pixels of a known range."""

    use: Event
    model: Layer
    family: applications.Family
    given: Scale
    wanted: Scale


def feedings(program: Program) -> Iterator[Feeding]:
    if not _builds_an_application(program):
        return
    uses: list[Event] = [*program.model_events(RunsModel)]
    uses += [call for call in program.events(CallsModel) if not _is_for_shape(program, call)]
    pretrained: dict[object, bool] = {}
    for use in uses:
        base = use.subject.base
        if base not in pretrained:
            pretrained[base] = _holds_published_weights(program, use)
        if not pretrained[base]:
            continue
        for lineages in _lineages(program, use):
            yield from _feedings(use, lineages)


def _feedings(use: Event, lineages: list[Lineage]) -> Iterator[Feeding]:
    found: dict[Layer, list[Scale]] = {}
    for lineage in lineages:
        for index, stage in enumerate(lineage):
            if stage.qualified and isinstance(stage.value, Layer) and _is_pretrained(stage.value):
                found.setdefault(stage.value, []).append(scale_of(lineage[:index] or lineage))
    for model, (given, *others) in found.items():
        family = applications.family_of(model)
        is_agreed = all(one.is_of_pixels and not one.differs_from(given) for one in others)
        if family is not None and given.is_of_pixels and is_agreed:
            wanted = Scale(model, True, *applications.MODES[family.mode])
            yield Feeding(use, model, family, given, wanted)


def _is_for_shape(program: Program, call: Event) -> bool:
    """The model is wired into another, or is called once to see what shape it gives."""
    if is_symbolic([call.result]):
        return True
    is_once = not loops_around(call.path) and not open_tapes(call.context)
    return is_once and any(
        value.operator == SHAPE and value.sources[0].base is call.result
        for _, _, value in program.record.results
    )


def _is_pretrained(layer: Layer) -> bool:
    own_scaling = layer.settings.get(None, "include_preprocessing")
    is_usual = own_scaling is None or own_scaling.constant is True
    return (
        is_usual
        and bool(applications.family_of(layer))
        and applications.has_published_weights(layer)
    )


def _builds_an_application(program: Program) -> bool:
    return any(made.name.startswith(applications.PACKAGE) for made in program.settings(BuildsModel))


def _holds_published_weights(program: Program, use: Event) -> bool:
    """Weights that the program loads over them may have been trained on any range."""
    if any(call.name == "restore" for call in program.between(0, use.time, CallsUnknown)):
        return False
    own = parts.layers_of(program.heap, use.subject)
    return not any(
        other.name in ("load_weights", "set_weights")
        and any(map(parts.is_application, {*own} & {*parts.layers_of(program.heap, other.subject)}))
        for other in program.between(0, use.time, UsesModel)
    )


def _lineages(program: Program, use: Event) -> Iterator[list[Lineage]]:
    """From the source of the data to the model's output, and then those of any validation data."""
    if not isinstance(use, UsesModel):
        yield program.ask(Lineages).of(use.result)
        return
    data = use.arguments.get(0, "x", "generator")
    if data is None or (isinstance(data.base, Collection) and len(data.base.sources) > 1):
        return
    inside = ModelDescription(program, use.subject, use).lineages()
    held = use.arguments.get(None, "validation_data")
    trained, scored = inputs_of(program, data), inputs_of(program, held, is_pair=True)
    for before in (*pipelines(trained, use), *pipelines(scored, use)):
        yield [(*first, *then) for then in inside if then[0].name == INPUT for first in before]
