"""`tf.data`: a pipeline is a chain of stages, each of which knows the call that made it."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import MAX_NESTING, Collection
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.objects import Frame, definition_of
from tf_leak_lint._analysis.domain.values import BATCH, NoneValue, Unknown, Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import UNSEEN, Call, Invocation
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.making import run_body
from tf_leak_lint._libraries.members import member
from tf_leak_lint._libraries.tensorflow import events
from tf_leak_lint._libraries.tensorflow.graphs import note_graph_mode
from tf_leak_lint._libraries.tensorflow.values import (
    GUESSED_SOURCE,
    UNSEEN_SOURCE,
    Dataset,
    DatasetIterator,
    Tensor,
    dataset_of,
)
from tf_leak_lint._source import ir

library = Library("tensorflow.data")
library.type_names.add("tf.data.Dataset")

TRACER = "tf.data"
_PER_ELEMENT = Invocation(
    Mode.TRACED, "the pipeline traces it once and runs it for every element", tracer=TRACER
)
_MAPPING = ("map", "flat_map", "interleave", "filter", "take_while")
_PADDING = ("padded_batch", "bucket_by_sequence_length")
_LENGTHENING = ("repeat", "unbatch", "flat_map", "interleave", "concatenate")
_STAGES = (
    *_MAPPING,
    *_PADDING,
    *("batch", "unbatch", "shuffle", "repeat", "prefetch", "cache", "take", "skip", "shard"),
    *("window", "enumerate", "apply", "concatenate", "with_options", "ragged_batch", "rebatch"),
)


def is_on(value: Value | None, *, default: bool) -> bool:
    """Whether a switch is surely on."""
    if value is None or (isinstance(value.base, NoneValue) and value.exact):
        return default
    return value.constant is True


def source(call: Call, *, reshuffles: bool = False, endless: bool = False) -> Dataset:
    event = call.record(events.MakesDataset)
    given = callbacks.flattened(call.machine, call.arguments.values())
    upstream = tuple([value.base for value in given if isinstance(value.base, Dataset)])
    reshuffles = reshuffles and not call.arguments.is_open
    event.result = Dataset(call.now, call.inputs, call.name, upstream, event, reshuffles, endless)
    return event.result


library.function(
    "tf.data.{Dataset.[a-z]*,*Dataset} tf.data.experimental.{*Dataset,make_*_dataset,load}"
)(source)


@library.function("tf.data.Dataset.list_files")
def _list_files(call: Call) -> Value:
    return source(call, reshuffles=is_on(call.argument(1, "shuffle"), default=True))


@library.function("tf.data.experimental.make_{csv,batched_features}_dataset")
def _records(call: Call) -> Value:
    """By default they shuffle, and repeat for ever."""
    epochs = call.argument(None, "num_epochs")
    is_endless = not call.arguments.is_open and (
        epochs is None or isinstance(epochs.base, NoneValue)
    )
    reshuffles = is_on(call.argument(None, "shuffle"), default=True)
    return source(call, reshuffles=reshuffles, endless=is_endless)


@library.function("tf.data.Dataset.from_generator")
def _from_generator(call: Call) -> Value:
    m, made = call.machine, source(call)
    for generator in callbacks.functions_among(m, [call.argument(0, "generator")]):
        callbacks.invoke(m, generator, Invocation(Mode.EAGER), UNSEEN_ARGUMENTS, call.node)
    if isinstance(made.made, events.MakesDataset):
        made.made.traces, made.made.end = True, m.now
    return made


@library.annotation("tf.data.Dataset")
def _annotated(call: Call) -> Value:
    return Dataset(call.subject.base.born, (call.subject,), UNSEEN_SOURCE)


@library.method(f"tf.data.Dataset.{{{','.join(_STAGES)}}}")
def _stage(call: Call) -> Value | None:
    m, name, before = call.machine, call.name, call.subject.base
    if not isinstance(before, Dataset):
        return None
    first = call.argument(0, "map_func", "predicate", "count", "transformation_func")
    if name == "apply" and first is not None and definition_of(first) is not None:
        return m.call(first, Arguments([call.subject]), call.node)
    event = call.record(events.MakesDataset)
    size = None if name in _LENGTHENING else before.cardinality.size
    count = call.number(0, "count")
    if name == "take":
        size = count if count and count > 0 else None
    is_unbounded = first is None or isinstance(first.base, NoneValue) or first.constant == -1
    is_cut = name in ("take", "take_while", "apply")
    filtered = before.filtered or name == "filter"  # the usual way to bound the lengths
    event.result = made = Dataset(
        m.now,
        call.inputs,
        name,
        (before, *([first.base] if first and isinstance(first.base, Dataset) else [])),
        event,
        reshuffles=name == "shuffle" and _reshuffles(call),
        endless=(before.endless and not is_cut) or (name == "repeat" and is_unbounded),
        ragged=not filtered and (before.ragged or (name in _PADDING and _pads_freely(call))),
        filtered=filtered,
        cardinality=Cardinality(size, LoopKind.BATCHES),
    )
    if name in _MAPPING and first is not None:
        event.traces = True
        event.body = run_body(call, first, _PER_ELEMENT, made)
        event.end = m.now
    return made


def _reshuffles(call: Call) -> bool:
    is_told = not call.arguments.is_open and call.number(0, "buffer_size") != 1
    return is_told and is_on(call.argument(2, "reshuffle_each_iteration"), default=True)


def _pads_freely(call: Call) -> bool:
    if "pad_to_bucket_boundary" in call.arguments.keywords:
        return False
    shapes = call.argument(1 if call.name == "padded_batch" else None, "padded_shapes")
    return shapes is None or _has_open_dimension(shapes, MAX_NESTING)


def _has_open_dimension(shapes: Value, depth: int) -> bool:
    base = shapes.base
    if isinstance(base, Collection):
        return depth > 0 and any(_has_open_dimension(part, depth - 1) for part in base.sources)
    return isinstance(base, NoneValue) or shapes.estimate == -1


@dataclass(eq=False, repr=False)
class _PossibleStage(Unknown):
    """Of something unknown, which a later stage may show to be a pipeline."""

    call: Call | None = None
    place: tuple[Frame, ir.Statement] | None = None


def _proves_pipeline(call: Call) -> bool:
    keywords, count = call.arguments.keywords, call.argument(0, "batch_size", "buffer_size")
    if call.name in ("batch", "padded_batch", "prefetch"):
        return count is not None
    if call.name == "concatenate":
        return count is not None and isinstance(count.base, Dataset)
    if call.name == "take":  # NumPy's and pandas's take indices
        return count is not None and count.estimate is not None and not keywords
    if call.name == "shuffle" and count is not None and count.estimate is not None:
        return True
    marks = ("num_parallel_calls", "map_func", "buffer_size", "reshuffle_each_iteration")
    return not keywords.keys().isdisjoint(marks)


@library.guess("batch padded_batch prefetch take skip shuffle map filter cache repeat")
@library.guess("interleave concatenate")
def _stage_of_unknown(call: Call) -> Value | None:
    m = call.machine
    if not m.project.mentions_framework(m.frame.unit.path):
        return None
    if _proves_pipeline(call):
        return _stage(call._replace(subject=_adopt(m, call.subject)))
    if len(call.arguments.positional) > 1:  # a pool is given the items as well
        return None
    callbacks.hand_over(m, call.inputs, UNSEEN)
    return _PossibleStage(m.now, call.inputs, call=call, place=(m.frame, m.statement))


def _adopt(m: Machine, value: Value) -> Value:
    """`x.map(f).batch(32)` shows, after the fact, that `x` is a pipeline and `f` is traced."""
    base = value.base
    if isinstance(base, _PossibleStage) and base.call is not None and base.place is not None:
        call = base.call._replace(machine=m)
        with m.in_frame(*base.place):
            made = _stage(call._replace(subject=_adopt(m, call.subject)))
        if made is not None:
            return made
    memo = m.heap.cell(base, "<as pipeline>")  # the same each time, so that its branches meet
    if value is not base or memo.value is None:
        memo.value = Dataset(base.born, (value,), GUESSED_SOURCE)
    return memo.value


def _iterator(call: Call, given: Value | None) -> DatasetIterator:
    dataset = dataset_of(given)
    counted = dataset.cardinality if dataset else Cardinality(None, LoopKind.BATCHES)
    return DatasetIterator(call.now, call.inputs, dataset, counted)


@library.method("tf.data.Dataset.{__iter__,as_numpy_iterator}")
def _start(call: Call) -> Value:
    event = call.record(events.StartsIteration)
    event.result = _iterator(call, call.subject)
    return event.result


@library.method("tf.data.{Dataset,Iterator}.{__next__,next}")
def _element(call: Call) -> Value:
    dataset, event = dataset_of(call.subject), call.record(events.Iterates)
    layout = BATCH._replace(ragged=dataset is not None and dataset.ragged)
    event.result = Tensor(call.now, (call.subject,), layout, True)
    return event.result


@library.function("tf.data.{make_{one_shot,initializable}_iterator,Iterator.from_*}")
@library.method("tf.data.Dataset.make_{one_shot,initializable}_iterator")
@library.guess("make_{one_shot,initializable}_iterator")
def _graph_iterator(call: Call) -> Value:
    note_graph_mode(call)
    event = call.record(events.MakesIterator)
    event.result = _iterator(call, call.inputs[0] if call.inputs else None)
    return event.result


@library.method("tf.data.Iterator.make_initializer")
@library.guess("make_initializer")
def _initializer(call: Call) -> Value:
    note_graph_mode(call)
    event = call.record(events.MakesIterator)
    event.result = Tensor(call.now, call.inputs)
    return event.result


@library.method("tf.data.Iterator.get_next")
@library.guess("get_next")
def _get_next(call: Call) -> Value:
    event = call.record(events.GetsNext)
    event.result = Tensor(call.now, call.inputs, BATCH, True)
    call.record(events.Iterates).result = event.result
    return event.result


library.attribute("tf.data.Iterator.initializer")(member(Tensor))
