"""TensorFlow's objects."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import Object, Wrapper
from tf_leak_lint._analysis.domain.values import Data, Layout, NoneValue, Value
from tf_leak_lint._libraries.making import Made

EITHER = "either"  # the stage that stands for the pipelines of several branches
UNSEEN_SOURCE = "unseen"  # of a value that is annotated as a data set
GUESSED_SOURCE = "guessed"  # of one that is used as a data set


@dataclass(eq=False, repr=False)
class Tensor(Made):
    symbolic: bool = False  # it stands for a model's input while the model is put together
    single: bool = False  # surely one tensor, and not a list of them

    types = ("tf.Tensor",)

    def derived(self, now: int, sources: tuple[Value, ...], layout: Layout, operator: str) -> Data:
        symbolic = self.symbolic or is_symbolic(sources)
        return Tensor(now, sources, layout, False, operator, symbolic=symbolic, single=self.single)


def is_symbolic(values: Iterable[Value], depth: int = 1) -> bool:
    for value in values:
        base = value.base
        if isinstance(base, Tensor) and base.symbolic:
            return True
        if depth and isinstance(base, Collection) and is_symbolic(base.sources, depth - 1):
            return True
    return False


@dataclass(eq=False, repr=False)
class Variable(Value):
    counts: bool = False  # the steps of a run

    types = ("tf.Variable", "tf.Tensor")

    @property
    def widening_key(self) -> Hashable:
        return Variable


@dataclass(eq=False, repr=False)
class Compiled(Wrapper):
    """What `tf.function` makes."""

    settings: Arguments = NO_ARGUMENTS

    types = ("tf.types.experimental.GenericFunction",)
    traces = True

    def is_on(self, position: int | None, *names: str) -> bool:
        """Whether it was, or may have been, made with one of these settings."""
        value = self.settings.get(position, *names)
        if value is None:
            return self.settings.is_open
        return not isinstance(value.base, NoneValue) and value.constant is not False

    @property
    def has_signature(self) -> bool:
        return self.is_on(1, "input_signature")

    @property
    def relaxes_shapes(self) -> bool:
        return self.is_on(None, "reduce_retracing", "experimental_relax_shapes")

    @property
    def uses_xla(self) -> bool:
        value = self.settings.get(None, "jit_compile", "experimental_compile")
        return value is not None and value.constant is True


@dataclass(eq=False, repr=False)
class Tape(Value):
    types = ("tf.GradientTape",)


@dataclass(eq=False, repr=False)
class Graph(Object):
    types = ("tf.Graph",)


DEFAULT_GRAPH = Graph(-1, ())


@dataclass(eq=False, repr=False)
class Session(Object):
    graph: Value = DEFAULT_GRAPH

    types = ("tf.Session",)


@dataclass(eq=False, repr=False)
class OpMaker(Value):
    """A queue, a distribution or a moving average: its methods are ops."""

    types = ("tf.OpMaker",)


@dataclass(eq=False, repr=False)
class SavedModel(Object):
    types = ("tf.saved_model.Loaded",)


@dataclass(eq=False, repr=False)
class Dataset(Value):
    """The last stage of an input pipeline."""

    stage: str  # a method's name, or the qualified name of a source
    upstream: tuple[Dataset, ...] = ()
    made: Event | None = None
    reshuffles: bool = False  # this stage gives another order on each pass
    endless: bool = False  # this stage or one before it repeats without end
    ragged: bool = False  # its batches are padded to their longest row
    filtered: bool = False
    cardinality: Cardinality = Cardinality(None, LoopKind.BATCHES)  # noqa: RUF009

    types = ("tf.data.Dataset",)

    @property
    def join_key(self) -> Hashable:
        return Dataset

    def merged(self, group: Sequence[Value], now: int) -> Value:
        sides = tuple([base for value in group if isinstance(base := value.base, Dataset)])
        sizes = [side.cardinality.size for side in sides]
        size = None if None in sizes else max(size or 0 for size in sizes)
        return Dataset(
            now,
            tuple(group),
            EITHER,
            sides,
            endless=any(side.endless for side in sides),
            ragged=all(side.ragged for side in sides),
            cardinality=Cardinality(size, LoopKind.BATCHES),
        )

    def stages(self) -> Iterator[Dataset]:
        """This one and all before it."""
        pending, seen = [self], {self}
        for stage in pending:
            yield stage
            pending += [earlier for earlier in stage.upstream if earlier not in seen]
            seen.update(stage.upstream)


@dataclass(eq=False, repr=False)
class DatasetIterator(Value):
    dataset: Dataset | None = None
    cardinality: Cardinality = Cardinality(None, LoopKind.BATCHES)  # noqa: RUF009

    types = ("tf.data.Iterator",)


def dataset_of(value: Value | None) -> Dataset | None:
    base = value and value.base
    if isinstance(base, DatasetIterator):
        return base.dataset
    return base if isinstance(base, Dataset) else None
