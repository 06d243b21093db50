"""`keras.applications`: the pixels that each family was trained on, and its size."""

from __future__ import annotations

import re
from typing import NamedTuple

from tf_leak_lint._analysis.domain.values import NoneValue
from tf_leak_lint._libraries.keras.values import Layer

PACKAGE = "keras.applications."
# What `preprocess_input` does to pixels from 0 to 255, as a factor and an offset. "caffe" and
# "torch" treat each channel a little differently, and these are their means.
MODES = {
    "caffe": (1.0, -114.8),
    "tf": (1 / 127.5, -1.0),
    "torch": (1 / 57.6, -1.99),
    "raw": (1.0, 0.0),
}
# Keras publishes its weights under such names, and people load copies of them by path.
_PUBLISHED = re.compile(r"no_?top|tf_dim_ordering|imagenet", re.IGNORECASE)


class Family(NamedTuple):
    module: str  # that has its `preprocess_input`
    mode: str
    parameters: float  # without the top, of its smallest member
    multiplications: float  # for a picture of 224 by 224
    channels: int  # of its last feature map


_FAMILIES = {
    "VGG16": Family("vgg16", "caffe", 15e6, 15e9, 512),
    "VGG19": Family("vgg19", "caffe", 20e6, 20e9, 512),
    r"ResNet\d+V2": Family("resnet_v2", "tf", 24e6, 3.5e9, 2048),
    r"ResNetRS\d+": Family("resnet_rs", "raw", 34e6, 4.5e9, 2048),
    r"ResNet\d+": Family("resnet", "caffe", 24e6, 4e9, 2048),
    "InceptionV3": Family("inception_v3", "tf", 22e6, 3e9, 2048),
    "InceptionResNetV2": Family("inception_resnet_v2", "tf", 54e6, 6.5e9, 1536),
    "Xception": Family("xception", "tf", 21e6, 4.5e9, 2048),
    "MobileNet": Family("mobilenet", "tf", 3.2e6, 0.6e9, 1024),
    "MobileNetV2": Family("mobilenet_v2", "tf", 2.3e6, 0.3e9, 1280),
    r"MobileNetV3\w+": Family("mobilenet_v3", "raw", 0.9e6, 0.06e9, 576),
    r"NASNet\w+": Family("nasnet", "tf", 4.3e6, 0.6e9, 1056),
    r"DenseNet\d+": Family("densenet", "torch", 7e6, 3e9, 1024),
    r"EfficientNetV2\w+": Family("efficientnet_v2", "raw", 6e6, 0.7e9, 1280),
    r"EfficientNetB\d": Family("efficientnet", "raw", 4e6, 0.4e9, 1280),
    r"ConvNeXt\w+": Family("convnext", "raw", 28e6, 4.5e9, 768),
    r"RegNet[XY]\d+": Family("regnet", "raw", 2.3e6, 0.2e9, 368),
}
_MODE_OF_MODULE = {family.module: family.mode for family in _FAMILIES.values()} | {
    "resnet50": "caffe",
    "mobilenetv2": "tf",
    "imagenet_utils": "caffe",
}


def family_of(layer: Layer) -> Family | None:
    if not layer.maker.startswith(PACKAGE):
        return None
    named = (one for name, one in _FAMILIES.items() if re.fullmatch(name, layer.class_name))
    return next(named, None)


def mode_of(function: str) -> str | None:
    """Of a `preprocess_input`, by its qualified name."""
    module = function.removeprefix(PACKAGE).partition(".")[0]
    return _MODE_OF_MODULE.get(module) if function.endswith(".preprocess_input") else None


def has_published_weights(layer: Layer) -> bool:
    weights = layer.settings.get(None, "weights")
    if weights is None:
        # The families do not agree on the order of their parameters.
        is_random = any(isinstance(one.base, NoneValue) for one in layer.settings.positional)
        return not is_random and not layer.settings.is_open
    return isinstance(name := weights.constant, str) and bool(_PUBLISHED.search(name))


def has_top(layer: Layer) -> bool | None:
    top = layer.settings.get(None, "include_top")
    if top is None:
        return None if layer.settings.positional or layer.settings.is_open else True
    return top.constant if isinstance(top.constant, bool) else None
