"""What a program does with Keras."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.tensorflow.events import AddsNode, DrawsInTensorFlow, Setting


class PicksBackend(Setting): ...


class PicksKeras(Setting):
    """A name that only one major version has."""

    major = ""


class SetsLearningPhase(Setting):
    """Keras 2's global switch, which stands in for `training=`."""


class NeedsKeras2(Setting):
    """A name that Keras 3 no longer has."""


class NamesKerasPackage(Setting):
    """`keras` is imported by itself, and not as `tf.keras`."""


class MakesModel(Event):
    """The result is the model."""


class BuildsModel(MakesModel): ...


class LoadsModel(MakesModel): ...


class MakesLayer(Event): ...


class ShowsModel(Event):
    """The subject is not known, but is used as only a Keras model can be."""

    outlasts_import = True


class RunsForward(AddsNode): ...


class CallsModel(RunsForward): ...


class CallsLayer(RunsForward): ...


class UsesModel(Event):
    """A method of a model, or of something unknown that has the same name."""

    stack: Value | None = None  # the layers that had been added to it by then
    compilation: Value | None = None  # its last `compile`
    listeners: tuple[Value, ...] = ()  # what may be in its list of callbacks
    predictions: tuple[Value, ...] = ()  # as the project's own losses and metrics are given them


class Compiles(UsesModel): ...


class RunsModel(UsesModel): ...


class Fits(RunsModel, Trains): ...


class FitsGenerator(RunsModel, Trains): ...


class TrainsOnBatch(RunsModel, Trains): ...


class Predicts(RunsModel): ...


class PredictsGenerator(RunsModel): ...


class Evaluates(RunsModel): ...


class ChoosesEager(Event):
    """The subject, a model, is told to run its steps eagerly."""

    outlasts_import = True


class SetsTrainable(Event): ...


class ReadsLosses(Event):
    """The penalties of a model's regularizers, or of the graph's, are asked for."""

    outlasts_import = True


class MakesCallback(Event): ...


class ClearsSession(Event): ...


class LibraryClearsSession(ClearsSession):
    """A library does so between the runs of the program's function."""


class MakesOptimizer(Event): ...


class SetsOldLearningRate(Event):
    """`optimizer.lr = ...`"""


class UpdatesMetric(Event): ...


class ReadsMetric(Event): ...


class ResetsMetric(Event): ...


class DrawsInKeras(DrawsInTensorFlow):
    """`keras.random`, whose integer seed gives the same numbers on every call."""
