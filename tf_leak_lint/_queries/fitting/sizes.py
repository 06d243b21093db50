"""A rough size for a model, from the settings of its layers."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._libraries.keras import applications
from tf_leak_lint._libraries.keras.values import Layer, Model
from tf_leak_lint._queries.fitting.outputs import dimensions

_GATES = {"LSTM": 4, "GRU": 3, "SimpleRNN": 1}
_GUESSED_WIDTH, _GUESSED_STEPS, _GUESSED_SIDE = 64, 32, 64
_PICTURE = 224 * 224


class Size(NamedTuple):
    """Right to about a power of ten."""

    parameters: float
    multiplications: float  # in a forward pass of one sample
    layers: int  # an application counts as one


class Meter:
    """Takes the layers for a chain, and guesses at the sizes that the source does not show."""

    def __init__(self, shape: list[int | None]) -> None:
        self.parameters = self.products = 0.0
        self.layers = 0
        self._width: float = (shape[-1] if shape else None) or _GUESSED_WIDTH
        self._positions: float | None = None
        if shape:
            self._positions = math.prod(size or _GUESSED_SIDE for size in shape[:-1])

    def add(self, layer: Layer) -> None:
        name, settings = layer.class_name, layer.settings
        self.layers += not isinstance(layer, Model) or applications.family_of(layer) is not None
        given = settings.get(0, "units", "filters")
        units = (given and given.estimate) or _GUESSED_WIDTH
        rank = int(digit[1]) if (digit := re.search(r"(\d)D", name)) else 0
        if family := applications.family_of(layer):
            self.parameters += family.parameters
            self.products += family.multiplications * (self._positions or _PICTURE) / _PICTURE
            self._width, self._positions = family.channels, (self._positions or _PICTURE) / 1024
            if "pooling" in settings.keywords or applications.has_top(layer):
                self._positions = 1
        elif name in ("Dense", "MultiHeadAttention"):
            self._weigh(self._width * (units if name == "Dense" else 4 * self._width), 1)
            self._width = units if name == "Dense" else self._width
        elif name in _GATES:
            self._weigh(_GATES[name] * units * (units + self._width), _GUESSED_STEPS)
            self._width = units
            self._positions = self._positions if "return_sequences" in settings.keywords else 1
        elif name == "Embedding":
            words, width = settings.get(0, "input_dim"), settings.get(1, "output_dim")
            self._width = (width and width.estimate) or _GUESSED_WIDTH
            self.parameters += ((words and words.estimate) or 1000) * self._width
            self._positions = None
        elif "Conv" in name and rank:
            stride = self._side(settings.get(None, "strides"), 1) ** rank
            self._scale(stride if "Transpose" in name else 1 / stride, rank)
            kernel = self._side(settings.get(1, "kernel_size"), 3) ** rank
            self._weigh(kernel * self._width * (1 if "Depthwise" in name else units), 1)
            self._width = self._width if "Depthwise" in name else units
        elif name.startswith("Global"):
            self._positions = 1
        elif "Pool" in name or "UpSampling" in name:
            factor = self._side(settings.get(0, "pool_size", "size"), 2) ** rank
            self._scale(1 / factor if "Pool" in name else factor, rank)
        elif name == "Flatten":
            self._width, self._positions = self._width * (self._positions or 1), 1

    def _weigh(self, weights: float, guessed_positions: float) -> None:
        self._positions = self._positions or guessed_positions
        self.parameters += weights
        self.products += weights * self._positions

    def _scale(self, factor: float, rank: int) -> None:
        self._positions = max((self._positions or _GUESSED_SIDE**rank) * factor, 1)

    @staticmethod
    def _side(value: Value | None, default: int) -> int:
        return max((dimensions(value) or [default])[0] or default, 1)
