"""What the source shows of how a model was built."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.heap import Change
from tf_leak_lint._analysis.domain.objects import definition_of
from tf_leak_lint._analysis.domain.values import SHAPE, Boolean, NoneValue, Unknown, Value
from tf_leak_lint._fixes.conditions.obstacles import unknown
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._libraries.keras import in_graphs, parts
from tf_leak_lint._libraries.keras.layers import FORWARD
from tf_leak_lint._libraries.keras.values import Layer, Model
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.timeline import Timeline

NOT_SEEN = unknown("uses a model that was not seen being built")


def layers_of(timeline: Timeline, model: Value) -> list[Layer]:
    return parts.layers_of(timeline.heap, model)


def is_seen_whole(timeline: Timeline, model: Value) -> bool:
    """Each of its layers was made in sight. What their own methods do is for a rehearsal."""
    layers = layers_of(timeline, model)
    return isinstance(model.base, Layer) and all(_is_seen(timeline, each) for each in layers)


def has_own_code(timeline: Timeline, model: Value) -> bool:
    """Whether running it runs any code of the project."""
    return any(
        layer.of_class or any(map(definition_of, layer.settings.values()))
        for layer in layers_of(timeline, model)
    )


def treats_rows_apart(timeline: Timeline, model: Value) -> bool:
    """Only Keras's own layers, none of which is told to train, so no row affects another."""
    return not has_own_code(timeline, model) and all(
        _layer_that_gave(tensor) and not any(isinstance(v.base, Boolean) for v in tensor.sources)
        for layer in layers_of(timeline, model)
        for tensor in _wiring(timeline, layer)
        if tensor.sources
    )


def _is_seen(timeline: Timeline, layer: Layer) -> bool:
    given = layer.settings
    if layer.of_class is not None and layer.of_class.defines(FORWARD):
        return not layer.of_class.has_unknown_base
    if not layer.maker:  # taken from another, which is judged too
        return any(isinstance(source.base, Layer) for source in layer.sources)
    if in_graphs.builds_out_of_sight(layer.maker) or given.is_open or "dynamic" in given.keywords:
        return False
    if layer.class_name == "Sequential":
        added = [w.value for w in timeline.changes(layer) if w.change is Change.INSERT]
        listed = [*filter(None, [given.get(0, "layers")]), *added]
        held = [leaf.base for value in listed for leaf in leaves(timeline, value)]
        return all(isinstance(base, (Layer, Tensor)) for base in held)
    if in_graphs.is_functional(layer.maker):
        wiring = list(_wiring(timeline, layer))
        return bool(wiring) and all(isinstance(part, Tensor) for part in wiring)
    wrapped = given.get(0, "layer", "cell", "function", "model")
    inner = leaves(timeline, wrapped) if wrapped and in_graphs.wraps(layer.maker) else []
    return not any(isinstance(value.base, Unknown) for value in inner)


def _wiring(timeline: Timeline, model: Layer) -> Iterator[Value]:
    """What flows to the outputs of a functional model: tensors, unless some are out of sight."""
    is_wired = isinstance(model, Model) and in_graphs.is_functional(model.maker)
    outputs = model.settings.get(1, "outputs") if is_wired else None
    pending = [leaf.base for leaf in leaves(timeline, outputs)] if outputs else []
    seen = set(pending)
    for part in pending:
        yield part
        if not isinstance(part, Tensor):
            continue
        fed = (
            leaves(timeline, part.sources[1]) if _layer_that_gave(part) and part.sources[1:] else []
        )
        operands = [leaf for source in part.sources for leaf in leaves(timeline, source)]
        for value in [*fed, *filter(_comes_from_a_tensor, operands)]:
            if value.base not in seen and not isinstance(value.base, NoneValue):
                seen.add(value.base)
                pending.append(value.base)


def _layer_that_gave(tensor: Value) -> Layer | None:
    maker = tensor.sources[0].base if tensor.sources else None
    return maker if isinstance(maker, Layer) else None


def _comes_from_a_tensor(value: Value, depth: int = 4) -> bool:
    base = value.base
    if not isinstance(base, Unknown) or base.operator == SHAPE or not depth:
        return isinstance(base, Tensor)
    return any(_comes_from_a_tensor(source, depth - 1) for source in base.sources)
