"""What Keras hangs on a layer's output, and no `tf.function` passes in or out: masks and logits."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import INDEXED, UNPACKED, Value
from tf_leak_lint._fixes.conditions.models import has_own_code, layers_of
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, known, unknown
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._libraries.keras.values import Layer, Loss
from tf_leak_lint._libraries.tensorflow.events import AddsNode
from tf_leak_lint._libraries.tensorflow.values import Tensor, is_symbolic
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import during

_MASK = known("would not get the mask of its input")
_LOST_LOGITS = known("would not get the logits behind the probabilities that it is given")
_FOUND_LOGITS = unknown("would look behind the softmax or sigmoid in a graph, and eagerly does not")


def lost_at_the_boundary(program: Program, run: Run) -> Iterator[Obstacle]:
    """Where what a layer gave on one side goes to a layer, a loss or a metric on the other."""
    for event, output, reason in program.ask(_carried):
        if run.spans(event) != (run.start < output.born <= run.end):
            yield Obstacle(event.site, reason)
    for site in program.ask(_masks_out_of_sight):
        if site.node not in run.places and any(
            _may_be_masked(program, e.result) for e in run.events
        ):
            yield Obstacle(site, _MASK)


def _masks_out_of_sight(program: Program) -> list[Site]:
    """Where a mask may be taken in a way that leaves no event."""
    results = program.ask(Process).results
    uses = [read for read, _ in results.reads_of(in_graphs.MASK)]
    uses += [call for call in results.calls(in_graphs.merges) if not is_symbolic([call.value])]
    return [results.site(use) for use in uses[:1]]


def found_in_a_graph(
    program: Program, run: Run, ends_in_op: Callable[[Layer], bool]
) -> Iterator[Obstacle]:
    """A cross-entropy takes the input of a softmax op, which only a graph keeps."""
    results = program.ask(Process).results
    for event in during(program.ask(_entropies), run.start, run.end):
        for value in _given(program, event) if run.spans(event) else ():
            made, layer = results.origin(value), _layer_behind(value)
            is_op = made is not None and in_graphs.squashes(results.library_name(made) or "")
            layers = layers_of(program, layer[1]) if layer else []
            if is_op or any(ends_in_op(each) or _applies_an_op(each) for each in layers):
                yield Obstacle(event.site, _FOUND_LOGITS)


def _entropies(program: Program) -> list[Event]:
    results = program.ask(Process).results

    def name_of(event: Event) -> str:
        made = results.origin(event.subject) if isinstance(event.subject.base, Loss) else None
        return (results.library_name(made) or "") if made else event.name

    return [event for event in program.events(AddsNode) if in_graphs.finds_logits(name_of(event))]


def _carried(program: Program) -> list[tuple[Event, Value, Reason]]:
    found: list[tuple[Event, Value, Reason]] = []
    entropies = set(program.ask(_entropies))
    for event in program.events(AddsNode):
        takes_mask = isinstance(event.subject.base, KERAS_OBJECTS)
        for value in _given(program, event) if takes_mask or event in entropies else ():
            if (behind := _layer_behind(value)) is None:
                continue
            output, layer = behind
            if takes_mask and _may_be_masked(program, output):
                found.append((event, output, _MASK))
            if event in entropies and _may_squash(program, layer):
                found.append((event, output, _LOST_LOGITS))
    return found


def _given(program: Program, event: Event) -> list[Value]:
    return [leaf.base for value in event.arguments.values() for leaf in leaves(program, value)]


def _layer_behind(value: Value) -> tuple[Value, Layer] | None:
    while value.operator in (INDEXED, UNPACKED):  # of a layer with several outputs
        value = value.sources[0].base
    is_output = isinstance(value, Tensor) and not value.symbolic and bool(value.sources)
    maker = value.sources[0].base if is_output else None
    return (value, maker) if isinstance(maker, Layer) else None


def _may_be_masked(program: Program, output: Value) -> bool:
    """A layer passes on the mask that it is given."""
    behind = _layer_behind(output)
    while behind and not any(map(in_graphs.makes_mask, layers_of(program, behind[1]))):
        inputs = behind[0].sources[1:2]
        behind = _layer_behind(inputs[0].base) if inputs else None
    return behind is not None


def _may_squash(program: Program, model: Layer) -> bool:
    given = [in_graphs.activation_of(layer) for layer in layers_of(program, model)]
    names = [getattr(v.base, "name", v.constant) or None for v in given if v is not None]
    is_named = any(not isinstance(name, str) or in_graphs.squashes(name) for name in names)
    return is_named or (has_own_code(program, model) and program.ask(_calls_an_activation))


def _calls_an_activation(program: Program) -> bool:
    return any(program.ask(Process).calls(in_graphs.squashes))


def _applies_an_op(layer: Layer) -> bool:
    """Keras's own activations keep their logits eagerly too."""
    given = in_graphs.activation_of(layer)
    name = given.base.name if given and isinstance(given.base, External) else ""
    return layer.class_name == "Softmax" or (name[:3] == "tf." and bool(in_graphs.squashes(name)))
