"""Keras's masks, which are lost on the way into a `tf.function` and out of it."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.values import INDEXED, UNPACKED, Value
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.runs import Obstacle, Run
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries.program import Program


def lost_masks(program: Program, run: Run) -> Iterator[Obstacle]:
    """Where what a layer gave on one side goes to a layer, a loss or a metric on the other."""
    for event, output in program.ask(_outputs_passed_on):
        if run.spans(event) != (run.start < output.born <= run.end):
            yield Obstacle(event.site, "would not get the mask of its input", run.first_site)


def _outputs_passed_on(program: Program) -> list[tuple[Event, Value]]:
    return [
        (event, output)
        for event in program.events(Event)
        if isinstance(event.subject.base, KERAS_OBJECTS)
        for given in event.arguments.values()
        for leaf in leaves(program, given)
        if (output := _output_of_layer(leaf.base)) is not None
    ]


def _output_of_layer(value: Value) -> Value | None:
    while value.operator in (INDEXED, UNPACKED):  # of a layer with several outputs
        value = value.sources[0].base
    is_output = isinstance(value, Tensor) and not value.symbolic and bool(value.sources)
    return value if is_output and isinstance(value.sources[0].base, Layer) else None
