"""Follows a model's layers from its input to its output."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from tf_leak_lint._analysis.domain.collections import Series
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import (
    Constant,
    NoneValue,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._libraries.keras import applications
from tf_leak_lint._libraries.keras.layers import BODY, STACK
from tf_leak_lint._libraries.keras.values import Layer, Stack
from tf_leak_lint._libraries.making import Body
from tf_leak_lint._queries.fitting.references import model_around, original_of
from tf_leak_lint._queries.fitting.stages import (
    INPUT,
    MAX_DEPTH,
    MAX_LINEAGES,
    UNSEEN,
    Keys,
    Lineage,
    Stage,
    at_input,
    continued,
    followed_by,
    making_of,
    unseen,
)
from tf_leak_lint._queries.program import Program


class Wiring(ABC):
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[tuple[Value, Keys], list[Lineage]] = {}
        self._depth = 0

    @abstractmethod
    def of(self, value: Value, *keys: Constant) -> list[Lineage]: ...

    def through(self, layer: Value, stack: Value | None = None, keys: Keys = ()) -> list[Lineage]:
        """From a layer's or model's input to its output. `stack` has what was added to it."""
        base, heap = original_of(self._program, layer), self._program.heap
        self._depth += 1
        try:
            if self._depth >= MAX_DEPTH:
                return unseen(base)
            if isinstance(base, Union):
                return [one for side in base.sources for one in self.through(side, stack, keys)]
            if not isinstance(base, Layer):
                return self._through_function(base)
            if base.maker == "keras.Sequential" and not _has_own_call(base):
                return self._through_stack(base, stack or heap.value(base, STACK))
            if isinstance(body := heap.value(base, BODY), Body):
                return self._through_body(body, keys, lambda _, __: [(Stage(INPUT, base),)])
            return self._through_layer(base, keys)
        finally:
            self._depth -= 1

    def _through_function(self, base: Value) -> list[Lineage]:
        if (making := making_of(base)) is not None and making.name.endswith(INPUT):
            return self.of(base)
        if (model := model_around(base)) is not None and applications.family_of(model):
            return self._of_output(model, whole=False)  # its layers are copied one by one
        name = base.name if isinstance(base, (External, Unknown)) else ""
        return [(Stage(INPUT, base), Stage(name.rpartition(".")[2], base, qualified=name))]

    def _through_layer(self, layer: Layer, keys: Keys) -> list[Lineage]:
        if layer.of_class is not None or not layer.maker:
            return [(Stage(INPUT, layer), Stage("", layer))]
        if layer.maker in ("keras.Model", "keras.Functional"):
            outputs = layer.settings.get(1, "outputs", "output")
            return self.of(outputs, *keys) if outputs else unseen(layer)
        is_copy = layer.class_name in ("TimeDistributed", "clone_model", "multi_gpu_model")
        if is_copy and (inner := layer.settings.get(0, "layer", "model")):
            return self.through(inner)
        stage = Stage(layer.class_name, layer, layer.settings, layer.maker)
        wired = layer.settings.get(None, "input_tensor") if applications.family_of(layer) else None
        if wired is not None and not isinstance(wired.base, NoneValue):
            return followed_by(self.of(wired), stage)
        return [(Stage(INPUT, layer), stage)]

    def _through_stack(self, model: Layer, stack: Value | None) -> list[Lineage]:
        base = stack and stack.base
        if base is None or (isinstance(base, Stack) and not base.is_known):
            return unseen(model)
        if (base, ()) not in self._known:
            if isinstance(base, Union):
                found = [one for side in base.sources for one in self._through_stack(model, side)]
            elif base.sources:
                found = self._after(self._through_stack(model, base.sources[-1]), base.sources[0])
            else:
                found = self._through_list(model)
            self._known[base, ()] = found if len(found) <= MAX_LINEAGES else unseen(model)
        return self._known[base, ()]

    def _through_list(self, model: Layer) -> list[Lineage]:
        """The layers that a sequential model was made with."""
        given = model.settings.get(0, "layers")
        listed = given.base if given else None
        items = self._program.heap.contents(listed).items if isinstance(listed, Series) else None
        if given is not None and items is None:
            return unseen(model)
        found: list[Lineage] = [(Stage(INPUT, model),)]
        for layer in items or ():
            found = self._after(found, layer)
        return found

    def _after(self, before: list[Lineage], layer: Value) -> list[Lineage]:
        own = self.through(layer)
        if len(before) * len(own) > MAX_LINEAGES:
            before = unseen(layer.base)
        return continued(own, lambda first: at_input(first, before))

    def _of_output(self, holder: Layer, *, whole: bool) -> list[Lineage]:
        model = model_around(holder)
        if model is None or not model.maker or "keras.Model" not in model.types:
            return []
        found = self.through(model)
        return found if whole and model is holder else followed_by(found, Stage("", holder))

    def _through_body(
        self, body: Body, keys: Keys, argument: Callable[[int | None, Keys], list[Lineage]]
    ) -> list[Lineage]:
        """`argument` has the lineages of the parameter at a position, or of the only one."""

        def before(first: Stage) -> list[Lineage] | None:
            if first.name != UNSEEN:
                return None
            if first.value in body.parameters:
                position = body.parameters.index(first.value)
                return argument(position if len(body.parameters) > 1 else None, first.keys)
            return argument(None, keys) if making_of(first.value) and not body.parameters else None

        return continued(self.of(body.sources[0], *keys), before)


def _has_own_call(layer: Layer) -> bool:
    return layer.of_class is not None and layer.of_class.defines("call")
