"""What a run does that a graph would do only once, or not at all."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tf_leak_lint._analysis.domain.cardinality import LoopKind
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
from tf_leak_lint._analysis.domain.objects import Frame, Function
from tf_leak_lint._analysis.domain.paths import Loop, conditions_on
from tf_leak_lint._fixes.conditions.evaluated import Result
from tf_leak_lint._fixes.conditions.graph_code import NEEDS_VALUE, UNTRIED
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, known, unknown
from tf_leak_lint._fixes.conditions.operands import is_of_graph_library
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._libraries import events as python
from tf_leak_lint._libraries.keras import events as keras
from tf_leak_lint._libraries.keras.parts import has_no_state
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow import events as tf
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Tape
from tf_leak_lint._queries import syntax
from tf_leak_lint._source import ir

_REASONS: tuple[tuple[tuple[type[Event], ...], Reason], ...] = (
    ((python.DrawsRandom,), known("draws a random value in Python")),
    ((python.DrawsInput, tf.GetsNext, tf.StartsIteration), known("fetches data")),
    ((python.Prints, python.Waits), known("has to run in Python every time")),
    ((tf.LeavesTensorFlow,), NEEDS_VALUE),
    (
        (tf.MakesVariable, keras.MakesLayer, keras.MakesModel, keras.MakesOptimizer),
        known("makes variables"),
    ),
    ((keras.UsesModel,), known("cannot be called in a graph")),
    ((keras.SetsTrainable,), known("changes what is trained")),
    ((NotFollowed,), unknown("was not followed")),
)
# These are ops, or are judged by the expression that has them.
_HARMLESS = (
    *(tf.AddsOp, tf.Assigns, tf.AppliesGradients, tf.OpensTape, tf.TakesGradient, tf.TracesItself),
    *(tf.CallsCompiled, tf.NamesVersion, keras.RunsForward, keras.UpdatesMetric, keras.ReadsMetric),
    *(keras.PicksKeras, keras.ShowsModel, CallsLibrary, CallsUnknown, TracesLoop, NeedsPythonValue),
)
_SHORT_LOOPS = (
    LoopKind.STRUCTURE,
    LoopKind.SETTINGS,
    LoopKind.COUNT,
    LoopKind.UNKNOWN,
    LoopKind.SYMBOLIC,
)
_MAX_UNROLLED = 100
_UNROLLS = "is a loop that a trace would unroll"
_PLAIN_STATEMENTS = (
    ir.Evaluate,
    ir.Assign,
    ir.Update,
    ir.Delete,
    ir.Jump,
    ir.If,
    ir.Loop,
    ir.Define,
)


def side_effects(run: Run) -> Iterator[Obstacle]:
    for event in run.events:
        if reason := _reason(event):
            yield Obstacle(event.site, reason)
        elif isinstance(event, tf.AddsNode) and Fixed.ONCE in conditions_on(event.path, run.start):
            yield Obstacle(event.site, known("would leave a graph's tensor in a cache"))
    for write in run.writes:
        if not _is_own_variable(run, write):
            is_step = write.change is Change.ADVANCE
            yield Obstacle(
                write.site, known("advances an iterator" if is_step else "changes Python state")
            )
    loops = list(run.loops())
    for loop in loops:
        passes = math.prod(each.passes for each in loops if each.known and each.holds(loop.start))
        if passes >= _MAX_UNROLLED or not (loop.known or loop.over in _SHORT_LOOPS):
            yield Obstacle(loop.site, known(_UNROLLS))
        elif not loop.known and loop.over in (LoopKind.COUNT, LoopKind.UNKNOWN) and _counts(loop):
            yield Obstacle(loop.site, unknown(f"{_UNROLLS}, and may be long"))
    for result in run.evaluated:
        place, base = run.places[result.node], result.value.base
        if isinstance(base, Stream) and base.born < run.start:
            yield Obstacle(place.site, known("is a Python iterator"))
        if _is_left_to_tensorflow(run, result):
            yield Obstacle(
                place.site, known("is a function that TensorFlow would run out of sight")
            )
        if isinstance(place.parent, ir.With) and not _is_graphs_context(run, result):
            yield Obstacle(place.site, known("would be entered only while it is traced"))
    yield from _statements(run)


def _counts(loop: Loop) -> bool:
    """Not one over a list of layers or of tensors, which is as long as the model."""
    subject = getattr(loop.site.node, "subject", None)
    return getattr(getattr(subject, "function", None), "id", "") == "range"


def _is_left_to_tensorflow(run: Run, result: Result) -> bool:
    """It is made in the run and never called there, as the backward half of a custom gradient."""
    made = result.value.base
    is_new = isinstance(made, Function) and made.born >= run.start
    return is_new and not any(
        call.function is getattr(made, "definition", None) for call in run.calls
    )


def _reason(event: Event) -> Reason | None:
    made = event.result
    if is_of_graph_library(event.subject) or (isinstance(made, Layer) and has_no_state(made)):
        return None
    reason = next((reason for kinds, reason in _REASONS if isinstance(event, kinds)), None)
    return reason or (None if isinstance(event, _HARMLESS) else UNTRIED)


def _is_graphs_context(run: Run, entered: Result) -> bool:
    """A tape, a pause of one, a device or a scope of names."""
    node, results = entered.node, run.results
    function = node.function if isinstance(node, ir.Call) else None
    holder = results.value(entered, function.value) if isinstance(function, ir.Attribute) else None
    is_tapes = any(isinstance(value.base, Tape) for value in (entered.value, holder) if value)
    return is_tapes or bool(in_graphs.is_context(results.library_name(entered) or ""))


def _is_own_variable(run: Run, write: Write) -> bool:
    """One that the run's own statements assign: the traced function can return it."""
    holder = write.cell.holder
    if not isinstance(holder, Frame) or write.statement not in run.own:
        return False
    if holder.function is None:
        return holder.parent is None and not write.statement.scope and holder.unit is write.unit
    return holder.function.qualified_name == write.statement.scope


def _statements(run: Run) -> Iterator[Obstacle]:
    """A handler would see only the errors that tracing raises, and a class be made only once."""
    called = dict.fromkeys(call.function for call in run.calls)
    inner = [node for function in called for node in syntax.parents_of_statements(function.body)]
    for node in [*run.own, *inner]:
        is_plain = isinstance(node, (*_PLAIN_STATEMENTS, ir.With, ir.Import))
        if isinstance(node, ir.Statement) and not is_plain and not run.leaves_out(node):
            yield Obstacle(run.places[node].site, known("works otherwise in a graph"))
