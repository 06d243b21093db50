"""What a run does that a graph would do only once, or not at all."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.cardinality import Over
from tf_leak_lint._analysis.domain.collections import Stream
from tf_leak_lint._analysis.domain.conditions import Fixed
from tf_leak_lint._analysis.domain.events import (
    CallsLibrary,
    CallsUnknown,
    Event,
    NeedsPythonValue,
    NotFollowed,
    TracesLoop,
)
from tf_leak_lint._analysis.domain.heap import Change, Write
from tf_leak_lint._analysis.domain.objects import Frame
from tf_leak_lint._analysis.domain.paths import conditions_on
from tf_leak_lint._fixes.conditions.operands import is_of_graph_library
from tf_leak_lint._fixes.conditions.runs import Obstacle, Run
from tf_leak_lint._libraries import events as python
from tf_leak_lint._libraries.keras import events as keras
from tf_leak_lint._libraries.keras.parts import has_no_state
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow import events as tf
from tf_leak_lint._queries import syntax
from tf_leak_lint._source import ir

_REASONS: tuple[tuple[tuple[type[Event], ...], str], ...] = (
    ((python.DrawsRandom,), "draws a random value in Python"),
    ((python.DrawsInput, tf.GetsNext, tf.StartsIteration), "fetches data"),
    ((python.Prints, python.Waits), "has to run in Python every time"),
    ((tf.LeavesTensorFlow,), "needs a value that a graph does not have yet"),
    (
        (tf.MakesVariable, keras.MakesLayer, keras.MakesModel, keras.MakesOptimizer),
        "makes variables",
    ),
    ((keras.UsesModel,), "cannot be called in a graph"),
    ((keras.SetsTrainable,), "changes what is trained"),
    ((NotFollowed,), "was not followed"),
    (
        (tf.WrapsPython, tf.MakesDataset, tf.MakesCompiled, keras.DrawsInKeras),
        "is not known to work in a graph",
    ),
)
# These are ops, or are judged by the expression that has them.
_HARMLESS = (
    *(tf.AddsOp, tf.Assigns, tf.AppliesGradients, tf.OpensTape, tf.TakesGradient, tf.TracesItself),
    *(tf.CallsCompiled, tf.NamesVersion, keras.RunsForward, keras.UpdatesMetric, keras.ReadsMetric),
    *(keras.PicksKeras, keras.ShowsModel, CallsLibrary, CallsUnknown, TracesLoop, NeedsPythonValue),
)
_SHORT_LOOPS = (Over.STRUCTURE, Over.SETTINGS, Over.COUNT, Over.UNKNOWN, Over.SYMBOLIC)
_MAX_UNROLLED = 100


def side_effects(run: Run) -> Iterator[Obstacle]:
    for event in run.events:
        if reason := _reason(event):
            yield run.obstacle(event.time, event.site, reason)
        elif isinstance(event, tf.AddsNode) and Fixed.ONCE in conditions_on(event.path, run.start):
            yield run.obstacle(event.time, event.site, "would leave a graph's tensor in a cache")
    for write in run.writes:
        if not _is_own_variable(run, write):
            what = (
                "advances an iterator" if write.change is Change.ADVANCE else "changes Python state"
            )
            yield run.obstacle(write.time, write.site, what)
    for loop in run.loops():
        if loop.passes >= _MAX_UNROLLED if loop.known else loop.over not in _SHORT_LOOPS:
            yield run.obstacle(loop.start, loop.site, "is a loop that a trace would unroll")
    for result in run.evaluated:
        place = run.places[result.node]
        base = result.value.base
        if isinstance(base, Stream) and base.born < run.start:
            yield run.obstacle(result.time, place.site, "is a Python iterator")
    yield from _statements(run)


def _reason(event: Event) -> str | None:
    made = event.result
    if is_of_graph_library(event.subject) or (isinstance(made, Layer) and has_no_state(made)):
        return None
    reason = next((reason for kinds, reason in _REASONS if isinstance(event, kinds)), None)
    return reason or (None if isinstance(event, _HARMLESS) else "is not known to work in a graph")


def _is_own_variable(run: Run, write: Write) -> bool:
    """One that the run's own statements assign: the traced function can return it."""
    holder = write.cell.holder
    if not isinstance(holder, Frame) or write.statement not in run.own:
        return False
    if holder.function is None:
        return holder.parent is None and not write.statement.scope and holder.unit is write.unit
    return holder.function.qualified_name == write.statement.scope


def _statements(run: Run) -> Iterator[Obstacle]:
    """A handler would see only the errors that tracing raises."""
    for node, place in run.own.items():
        if isinstance(node, ir.Try) and not run.leaves_out(node):
            yield Obstacle(place.site, "works otherwise in a graph", place.site)
    for call in {call.function: call for call in run.calls}.values():
        for node in syntax.parents_of_statements(call.function.body):
            if isinstance(node, ir.Try):
                yield run.obstacle(call.start, run.places[node].site, "works otherwise in a graph")
