"""Keras's objects."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.objects import Object
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import Value


@dataclass(eq=False, repr=False)
class Configured(Object):
    """An object that knows what it was made with."""

    maker: str = ""  # the qualified name of the class or function that made it
    settings: Arguments = NO_ARGUMENTS
    site: Site | None = None

    @property
    def class_name(self) -> str:
        return self.maker.rpartition(".")[2]


@dataclass(eq=False, repr=False)
class Layer(Configured):
    types: ClassVar[tuple[str, ...]] = ("keras.layers.Layer",)


@dataclass(eq=False, repr=False)
class Model(Layer):
    types = ("keras.Model", "keras.layers.Layer")


@dataclass(eq=False, repr=False)
class Stack(Value):
    """What was added to a sequential model. Its sources are the last layer and the stack below."""

    is_known: bool = True  # not after `pop`


@dataclass(eq=False, repr=False)
class Compilation(Value):
    """What a model was compiled with."""

    arguments: Arguments


@dataclass(eq=False, repr=False)
class Optimizer(Configured):
    types = ("keras.optimizers.Optimizer",)


@dataclass(eq=False, repr=False)
class Callback(Configured):
    types = ("keras.callbacks.Callback",)


@dataclass(eq=False, repr=False)
class Loss(Configured):
    types = ("keras.losses.Loss",)


@dataclass(eq=False, repr=False)
class Metric(Configured):
    types = ("keras.metrics.Metric",)


@dataclass(eq=False, repr=False)
class BackendFunction(Object):
    types = ("keras.backend.Function",)


@dataclass(eq=False, repr=False)
class BatchSequence(Object):
    """A `keras.utils.Sequence`."""

    cardinality: Cardinality = Cardinality(None, LoopKind.BATCHES)  # noqa: RUF009
