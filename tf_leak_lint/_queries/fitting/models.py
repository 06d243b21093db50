"""The description of a model: its layers, its outputs, its penalties, what is frozen, its size."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event, NotFollowed
from tf_leak_lint._analysis.domain.heap import Write
from tf_leak_lint._analysis.domain.objects import External, class_of
from tf_leak_lint._analysis.domain.paths import can_both_run
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._libraries.keras import applications, parts
from tf_leak_lint._libraries.keras.events import Compiles, UsesModel
from tf_leak_lint._libraries.keras.layers import BODY
from tf_leak_lint._libraries.keras.values import Layer, Model
from tf_leak_lint._libraries.making import Body
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.fitting.lineage import Lineages
from tf_leak_lint._queries.fitting.outputs import Output, described, dimensions
from tf_leak_lint._queries.fitting.references import model_around
from tf_leak_lint._queries.fitting.sizes import (
    Meter,
    Size,
)
from tf_leak_lint._queries.fitting.stages import INPUT, Lineage, making_of
from tf_leak_lint._queries.program import Program


class Switch(NamedTuple):
    """`layer.trainable = ...`"""

    write: Write
    owner: Layer  # the layer itself, or the model among whose layers it is
    is_whole: bool  # it is about the owner, and not some of its layers
    turns_on: bool | None


def switches(program: Program) -> list[Switch]:
    found = []
    for write in program.writes:
        holder, constant = write.cell.holder, write.value.constant
        if write.cell.name == "trainable" and isinstance(holder, Value):  # noqa: SIM102
            if (owner := model_around(holder)) is not None:
                turns_on = None if constant is None else bool(constant)
                found.append(Switch(write, owner, holder is owner, turns_on))
    return found


def _sets_an_activation(program: Program) -> bool:
    """`model.layers[-1].activation = ...`"""
    holders = [write.cell.holder for write in program.writes if write.cell.name == "activation"]
    return any(isinstance(holder, Value) and not class_of(holder) for holder in holders)


class ModelDescription:
    """Of the model as it is at `use`, or else as it is in the end."""

    def __init__(self, program: Program, model: Value, use: UsesModel | None = None) -> None:
        self._program = program
        self._use = use
        self.model = model.base

    @cached_property
    def layers(self) -> list[Layer]:
        """In the order in which they were made, with any models among them."""
        found = parts.layers_of(self._program.heap, self.model)
        return sorted((one for one in found if one is not self.model), key=lambda one: one.born)

    def lineages(self, *keys: int | str) -> list[Lineage]:
        """The ways from its input to an output."""
        stack = self._use.stack if self._use else None
        return self._program.ask(Lineages).through(self.model, stack, keys)

    @cached_property
    def outputs(self) -> list[Output] | None:
        """None if even their number is not known."""
        model, heap = self.model, self._program.heap
        if not isinstance(model, Model) or self._may_change_unseen():
            return None
        body = heap.value(model, BODY)
        if isinstance(body, Body):
            given: Value | None = body.sources[0]
        elif model.of_class is not None:
            return None
        elif model.maker == "keras.Sequential" or applications.family_of(model):
            last = described(self.lineages())
            return [last] if last != Output() else None
        else:
            given = model.settings.get(1, "outputs", "output")
        base = given and given.base
        if isinstance(base, Series) and (items := heap.contents(base).items):
            return [described(self.lineages(n)) for n in range(len(items))]
        if isinstance(base, Collection) or not isinstance(base, Tensor):
            return None
        only = described(self.lineages())
        return [only] if only != Output() else None  # an unknown layer may give a list

    def _may_change_unseen(self) -> bool:
        if self._program.ask(_sets_an_activation):
            return True
        if not isinstance(self.model, Model) or self.model.maker != "keras.Sequential":
            return False
        program, start = self._program, self.model.born
        end = self._use.time if self._use else program.record.now
        return any(
            isinstance(call, NotFollowed)
            or any(value.base is self.model for value in call.arguments.values())
            for call in program.between(start, end, CallsUnknown, NotFollowed)
            if not isinstance(call.subject, External)  # a library draws or logs it
        )

    @property
    def is_built(self) -> bool:
        """Whether its layers surely have their weights as soon as it is made."""
        if not isinstance(self.model, Model) or self.model.of_class is not None:
            return False
        return self.model.maker != "keras.Sequential" or bool(self._input_shape())

    def regularized(self, time: int) -> list[Layer]:
        """The layers that have a penalty, and are not frozen by then."""
        found = [one for one in self.layers if parts.regularizer_of(one.settings)]
        frozen = self.frozen(time) if found else ()
        return [one for one in found if not one.of_class and one not in frozen]

    def change_of_trainable(self, compiles: Event, first: Event, second: Event) -> Switch | None:
        """One between two calls of `fit`, against what held from `compile` to the first."""
        program, own = self._program, {self.model, *self.layers}
        switched = [
            (switch, {switch.owner, *parts.layers_of(program.heap, switch.owner)})
            for switch in program.ask(switches)
            if switch.write.time < second.time and can_both_run(switch.write.path, second.path)
        ]
        switched = [(switch, layers) for switch, layers in switched if not own.isdisjoint(layers)]
        if any(compiles.time < switch.write.time < first.time for switch, _ in switched):
            return None
        later = [pair for pair in switched if pair[0].write.time > first.time]
        if not later or not can_both_run(first.path, second.path):
            return None
        (change, layers), (last, _) = later[0], later[-1]
        if last.turns_on != change.turns_on and last.is_whole and last.owner is change.owner:
            return None  # it is set back
        for other in program.between(change.write.time, second.time, Compiles):
            if self.model in parts.layers_of(program.heap, other.subject):
                return None  # it is frozen for a larger model, as in a GAN
        was_frozen = not layers.isdisjoint(self.frozen(compiles.time))
        return change if change.turns_on is was_frozen else None

    def frozen(self, time: int) -> set[Layer]:
        """The layers and models that are frozen by then, or may be, wholly or in part."""
        heap = self._program.heap
        found = {one for one in self.layers if parts.is_frozen(one)}
        for switch in self._program.ask(switches):
            if switch.write.time < time:
                touched = set(parts.layers_of(heap, switch.owner))
                if not switch.turns_on:
                    found |= touched
                elif switch.is_whole:
                    found -= touched
        return found & {self.model, *self.layers}

    @cached_property
    def size(self) -> Size | None:
        """None for a model that is loaded, or of which no layer with weights is in sight."""
        if not isinstance(self.model, Layer):
            return None
        meter = Meter(self._input_shape())
        for layer in (self.model, *self.layers):
            meter.add(layer)
        return Size(meter.parameters, meter.products, meter.layers) if meter.parameters else None

    def _input_shape(self) -> list[int | None]:
        assert isinstance(self.model, Layer)
        for layer in (self.model, *self.layers):
            given = layer.settings.get(None, "input_shape", "input_dim", "shape")
            if layer.class_name != "Embedding" and (shape := dimensions(given)):
                return shape
        for lineage in self.lineages():
            for stage in lineage:
                if stage.name == INPUT and making_of(stage.value):
                    return dimensions(stage.arguments.get(0, "shape")) or []
        return []
