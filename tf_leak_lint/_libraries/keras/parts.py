"""The layers of a model, and what each kind of layer has."""

from __future__ import annotations

import re

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.heap import Change, Heap
from tf_leak_lint._analysis.domain.values import NoneValue, Union, Unknown, Value
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._source import ir

_MAX_PARTS = 3000
_WITH_WEIGHTS = re.compile(
    r"(Einsum)?Dense|(Separable|Depthwise)?Conv(olution|LSTM)?\dD(Transpose)?|Embedding|PReLU"
    r"|(Batch|Layer|Group|RMS)Normalization|(LSTM|GRU|SimpleRNN)(Cell)?|MultiHeadAttention"
)
_STATELESS = re.compile(
    r"Activation|(Leaky)?ReLU|Softmax|Flatten|Reshape|Permute|Concatenate|Add|Multiply"
    r"|(Global)?(Max|Average|Avg)Pool(ing)?\dD|(UpSampling|ZeroPadding|Cropping)\dD"
)
_TRAINS_OTHERWISE = re.compile(r"(Sync)?BatchNormalization|\w*Dropout(\dD)?")
# Of `keras.applications`, these have neither.
_PLAIN_APPLICATIONS = ("VGG", "ConvNeXt")


def layers_of(heap: Heap, model: Value) -> list[Layer]:
    """Those that were given to it, added to it, stored on it or wired to its outputs."""
    pending, seen = [model.base], {model.base}
    for part in pending:
        held = list(part.sources)
        if isinstance(part, (Layer, Collection)):
            for cell in heap.cells(part):
                held += [write.value for write in cell.writes if write.change is Change.INSERT]
                held += [cell.value] if cell.value and cell.name.isidentifier() else []
        if isinstance(part, Collection):
            held += heap.contents(part).members()
        for base in [value.base for value in held]:
            is_part = isinstance(base, (Layer, Tensor, Collection, Union))
            if is_part and base not in seen and len(seen) < _MAX_PARTS:
                seen.add(base)
                pending.append(base)
    return [part for part in pending if isinstance(part, Layer)]


def has_weights(layer: Layer) -> bool:
    return layer.of_class is None and bool(_WITH_WEIGHTS.fullmatch(layer.class_name))


def is_application(layer: Layer) -> bool:
    return layer.maker.startswith("keras.applications.")


def copies_its_layer(layer: Layer) -> bool:
    return layer.class_name == "Bidirectional"


def has_no_state(layer: Layer) -> bool:
    """So it may be made anew for each call, even in a graph."""
    return layer.of_class is None and bool(_STATELESS.fullmatch(layer.class_name))


def depends_on_training(layer: Layer) -> bool:
    """Whether it computes something else when it is not told that it is being trained."""
    if is_application(layer):
        # Pretrained statistics are meant to stay as they are.
        weights = layer.settings.get(1, "weights")
        is_new = weights is not None and isinstance(weights.base, NoneValue)
        return is_new and not layer.class_name.startswith(_PLAIN_APPLICATIONS)
    rate = layer.settings.get(0, "rate") if "Dropout" in layer.class_name else None
    is_off = rate is not None and rate.estimate == 0
    return (
        layer.of_class is None
        and not is_off
        and bool(_TRAINS_OTHERWISE.fullmatch(layer.class_name))
    )


def is_random_augmentation(layer: Layer) -> bool:
    return layer.of_class is None and layer.class_name.startswith(("Random", "RandAugment"))


def is_frozen(layer: Layer) -> bool:
    trainable = layer.settings.get(None, "trainable")
    return trainable is not None and trainable.constant is not True


def regularizer_of(settings: Arguments) -> str | None:
    """The keyword under which a layer is given a penalty that is surely more than nothing."""
    for name, value in settings.keywords.items():
        if name.endswith("regularizer") and is_penalty(value):
            return name
    return None


def is_penalty(value: Value) -> bool:
    base = value.base
    if isinstance(base, Unknown) and "regularizer" in base.name and not base.operator:
        return value.exact and not (base.sources and all(s.estimate == 0 for s in base.sources))
    return isinstance(value.constant, str)


def turns_training_on(layer: Layer) -> bool:
    """Whether its own `call` has `training=True` as the default."""
    methods = (
        [owner.methods.get("call") for owner in layer.of_class.order] if layer.of_class else []
    )
    return any(
        isinstance(parameter.default, ir.Constant) and parameter.default.value is True
        for method in list(filter(None, methods))[:1]
        for parameter in method.positional + method.keyword_only
        if "train" in parameter.name
    )
