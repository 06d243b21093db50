"""Events that several libraries record."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event


class DrawsRandom(Event):
    """Python draws a random value, which a tracer would bake into its graph."""


class DrawsInput(Event):
    """The next sample, frame, message or batch is taken from outside."""


class Waits(Event):
    """For a person, or draws one of the few panels that a person will look at."""


class Prints(Event):
    """Python writes to a terminal, a file or a log, or reads a clock."""


class ReadsVolume(Event):
    """A 3D scan is read from a file."""


class Trains(Event):
    """Weights are updated."""


class PicksClass(Event):
    """NumPy's `argmax`."""


class FitsTransformer(Event):
    """A scaler, or another transformer of scikit-learn's, takes its statistics from some data."""
