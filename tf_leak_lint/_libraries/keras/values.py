"""Keras's objects."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, Over
from tf_leak_lint._analysis.domain.objects import Object


@dataclass(eq=False, repr=False)
class Layer(Object):
    maker: str = ""  # the qualified name of the class or function that made it
    settings: Arguments = NO_ARGUMENTS

    types: ClassVar[tuple[str, ...]] = ("keras.layers.Layer",)

    @property
    def class_name(self) -> str:
        return self.maker.rpartition(".")[2]


@dataclass(eq=False, repr=False)
class Model(Layer):
    types = ("keras.Model", "keras.layers.Layer")


@dataclass(eq=False, repr=False)
class Optimizer(Object):
    types = ("keras.optimizers.Optimizer",)


@dataclass(eq=False, repr=False)
class Callback(Object):
    types = ("keras.callbacks.Callback",)


@dataclass(eq=False, repr=False)
class Loss(Object):
    types = ("keras.losses.Loss",)


@dataclass(eq=False, repr=False)
class Metric(Object):
    types = ("keras.metrics.Metric",)


@dataclass(eq=False, repr=False)
class BackendFunction(Object):
    types = ("keras.backend.Function",)


@dataclass(eq=False, repr=False)
class BatchSequence(Object):
    """A `keras.utils.Sequence`."""

    cardinality: Cardinality = Cardinality(None, Over.BATCHES)  # noqa: RUF009
