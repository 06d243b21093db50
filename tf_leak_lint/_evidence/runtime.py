"""What a program runs on: a TensorFlow, a Keras and Keras's back end, as far as they are known."""

from __future__ import annotations

import re
from typing import NamedTuple

OTHER_BACKENDS = {"jax": "JAX", "torch": "PyTorch"}
_FIRST_WITH_KERAS_3 = (2, 16)
_NUMBERED_LIKE_TENSORFLOW = (2, 6)  # Keras 2 from here on
_LAST_OF_VERSION_1 = (1, 15)
_ANY = 99
_RANGE = re.compile(r"\d+\.\d+(\+|-(?P<last>\d+\.\d+))")
_SELECTOR = re.compile(r"jax|torch|tf_keras|keras[23]|\d+|\d+\.\d+(\+|-\d+\.\d+)?")

Series = tuple[int, ...]  # (2, 12), (2,) for some 2.x, or () for any


def series_of(version: str | None) -> Series:
    numbers = re.match(r"(\d+)(?:\.(\d+))?", version or "")
    return tuple(int(part) for part in numbers.groups() if part) if numbers else ()


def is_selector(text: object) -> bool:
    return isinstance(text, str) and all(map(_SELECTOR.fullmatch, text.split(" ")))


class Runtime(NamedTuple):
    """Versions are like "2.12.1", "2.12" or "2", and None is unknown.

    TensorFlow's may be a range: "2.13-2.15" or "2.12+".
    """

    tensorflow: str | None = None
    keras: str | None = None
    backend: str | None = None  # "tensorflow", which is also the default, "jax" or "torch"

    @property
    def on_tensorflow(self) -> bool:
        return self.backend in (None, "tensorflow")

    @property
    def bounds(self) -> tuple[Series, Series]:
        """The first and the last TensorFlow that it may be. A late Keras 2 gives that away."""
        text, keras = self.tensorflow or "", series_of(self.keras)
        low = high = series_of(text)
        if is_range := _RANGE.fullmatch(text):
            high = series_of(is_range["last"]) or (low[:1] if low >= (2,) else ())
        if (len(low) < 2 or is_range) and _NUMBERED_LIKE_TENSORFLOW <= keras < (3,):
            low = high = keras
        return (*low, 0, 0)[:2], (*high, _ANY, _ANY)[:2]

    @property
    def series(self) -> Series:
        """As much of TensorFlow's version as is known."""
        low, high = self.bounds
        return low if low == high else low[:1] if low[0] == high[0] else ()

    @property
    def keras_major(self) -> int | None:
        if not self.on_tensorflow:
            return 3
        if keras := series_of(self.keras):
            return max(keras[0], 2)
        low, high = self.bounds
        return 3 if low >= _FIRST_WITH_KERAS_3 else 2 if high < _FIRST_WITH_KERAS_3 else None

    @property
    def has_legacy_keras(self) -> bool:
        """Keras 2, as the package `tf_keras`, on a TensorFlow that comes with Keras 3."""
        return self.keras_major == 2 and self.bounds[0] >= _FIRST_WITH_KERAS_3

    @property
    def keras_alone(self) -> Runtime:
        """Any TensorFlow that has the same major version of Keras."""
        return Runtime(keras=str(self.keras_major) if self.keras_major else None)

    def freshly_installed(self, newest: Series) -> Runtime | None:
        """What an install gives today. None if the program needs an older Keras than that has."""
        series = min(self.bounds[1], newest)
        series = _LAST_OF_VERSION_1 if series[0] == 1 and series[1] == _ANY else series
        fresh = self._replace(tensorflow="{}.{}".format(*series))
        return fresh if fresh.has_legacy_keras == self.has_legacy_keras else None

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
