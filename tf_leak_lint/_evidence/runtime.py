"""What a program runs on: a TensorFlow, a Keras and Keras's back end, as far as they are known."""

from __future__ import annotations

import re
from typing import NamedTuple

OTHER_BACKENDS = {"jax": "JAX", "torch": "PyTorch"}
_FIRST_WITH_KERAS_3 = (2, 16)
_NUMBERED_LIKE_TENSORFLOW = (2, 6)  # Keras 2 from here on
_SELECTOR = re.compile(r"jax|torch|tf_keras|keras[23]|\d+|\d+\.\d+(\+|-\d+\.\d+)?")

Series = tuple[int, ...]  # (2, 12), (2,) for some 2.x, or () for any


def series_of(version: str | None) -> Series:
    numbers = re.match(r"(\d+)(?:\.(\d+))?", version or "")
    return tuple(int(part) for part in numbers.groups() if part) if numbers else ()


def is_selector(text: object) -> bool:
    return isinstance(text, str) and all(map(_SELECTOR.fullmatch, text.split(" ")))


class Runtime(NamedTuple):
    """Versions are like "2.12.1", "2.12" or "2". None is unknown."""

    tensorflow: str | None = None
    keras: str | None = None
    backend: str | None = None  # "tensorflow", which is also the default, "jax" or "torch"

    @property
    def on_tensorflow(self) -> bool:
        return self.backend in (None, "tensorflow")

    @property
    def series(self) -> Series:
        """TensorFlow's, which a late Keras 2 gives away."""
        series, keras = series_of(self.tensorflow), series_of(self.keras)
        return keras if len(series) < 2 and _NUMBERED_LIKE_TENSORFLOW <= keras < (3,) else series

    @property
    def keras_major(self) -> int | None:
        if not self.on_tensorflow:
            return 3
        if keras := series_of(self.keras):
            return max(keras[0], 2)
        if self.series in ((), (2,)):
            return None
        return 3 if self.series >= _FIRST_WITH_KERAS_3 else 2

    @property
    def has_legacy_keras(self) -> bool:
        """Keras 2, as the package `tf_keras`, on a TensorFlow that comes with Keras 3."""
        return self.keras_major == 2 and self.series >= _FIRST_WITH_KERAS_3

    @property
    def keras_alone(self) -> Runtime:
        """Any TensorFlow that has the same major version of Keras."""
        return Runtime(keras=str(self.keras_major) if self.keras_major else None)

    def matches(self, selector: str) -> bool:
        """`docs/verify.md` lists the selectors, which the fixtures' claims are written in."""
        return all(map(self._is, selector.split(" ")))

    def _is(self, selector: str) -> bool:
        if selector in OTHER_BACKENDS:
            return self.backend == selector
        if selector == "tf_keras":
            return self.has_legacy_keras
        if selector.startswith("keras"):
            return selector == f"keras{self.keras_major}"
        first, _, last = selector.partition("-")
        low, high = series_of(first), series_of(last or first)
        own = self.series[: len(low)]
        return self.on_tensorflow and low <= own and (selector.endswith("+") or own <= high)
