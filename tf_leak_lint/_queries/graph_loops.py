"""Which loops add nodes to one graph that is being run."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Picked, aliases
from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.heap import Change
from tf_leak_lint._analysis.domain.objects import External, Object
from tf_leak_lint._analysis.domain.paths import Entry, Loop, calls_around, loops_around
from tf_leak_lint._analysis.domain.values import INDEXED, Unknown, Value
from tf_leak_lint._libraries.keras.events import ClearsSession, RunsModel
from tf_leak_lint._libraries.keras.values import BackendFunction, Layer
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import events as tf
from tf_leak_lint._libraries.tensorflow.values import (
    DEFAULT_GRAPH,
    Dataset,
    DatasetIterator,
    Session,
    Tensor,
    Variable,
)
from tf_leak_lint._queries import batches, variance
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import GRAPH_NODES, TWICE
from tf_leak_lint._queries.timeline import during

_PARTS = (Tensor, Variable, Layer, DatasetIterator, Dataset)
_RESETS = ("reset_default_graph", "clear_session")
_CALLED_AGAIN = Link("called-again", "these weights are assigned more than once")


class GraphLoops:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._verdicts: dict[tuple[Loop, Value | None], bool] = {}
        self._finalized = min((e.time for e in program.events(tf.FinalizesGraph)), default=None)

    def growing(self, event: Event) -> Repetition | None:
        program = self._program
        if self._finalized is not None and self._finalized < event.time:
            return None  # it would raise, so it cannot be what the program does
        around = loops_around(event.path)
        if around and (
            program.in_graph_mode(event)
            or any(isinstance(run, tf.RunsSession) for run in self._runs_of(event, around[-1]))
        ):
            least = TWICE if isinstance(event, (tf.MakesIterator, tf.GetsNext)) else GRAPH_NODES
            repeats = program.repeats(event, at_least=least, where=lambda x: self._counts(event, x))
            if repeats is not None:
                return repeats
        return self._grows_per_call(event)

    def _runs_of(self, event: Event, loop: Loop) -> list[tf.RunsGraph]:
        """The runs that fetch the very result. A session's shows graph mode by itself."""
        program = self._program
        if program.shows_eager:
            return []

        def fetches(run: Event) -> bool:
            fetched = run.arguments.get(0, "fetches") if run.name == "run" else None
            made_from = program.ancestry(
                [fetched or run.subject],
                lambda value: value.born >= event.time or bool(program.insertions(value)),
            )
            return any(value is event.result for value in made_from)

        return list(filter(fetches, program.between(event.time, loop.end, tf.RunsGraph)[:8]))

    def _grows_per_call(self, event: Event) -> Repetition | None:
        """A public function makes nodes for its argument, and runs them on a lasting session."""
        program, entry = self._program, entry_of(event)
        if entry is None or entry.function is None or isinstance(event, tf.MakesVariable):
            return None
        runs = self._runs_of(event, entry)
        is_method = "." in entry.function.qualified_name
        if not any(
            program.outlives(run.subject, entry)
            if run.name == "run"
            else is_method and batches.comes_from_caller(program, run.arguments.values(), entry)
            for run in runs
            if run.name == "run" or isinstance(run.subject.base, BackendFunction)
        ):
            return None
        if program.within(entry, tf.MakesVariable) or not self._keeps_graph(entry, event):
            return None  # it builds the model
        sessions = {run.subject.base for run in runs}
        given = [value for value in event.arguments.values() if value.base not in sessions]
        is_baked_in = is_method and any(_is_data_of(entry, value.base) for value in given)
        if is_method:  # what it feeds to the new nodes shows as well that it serves each input
            single = [run for run in runs if not loops_around(run.path)]
            given += [value for run in single for value in run.arguments.values()]
        if not is_baked_in and not batches.comes_from_caller(program, given, entry):
            return None
        repeats = program.repeats_per_call(event, where=lambda loop: loop is entry)
        # Weights are mostly loaded once.
        is_loading = bool(program.within(entry, tf.Assigns)) and not self._is_called_by_name(entry)
        return repeats and repeats.doubted(_CALLED_AGAIN, is_loading)

    def _is_called_by_name(self, entry: Entry) -> bool:
        """Whether a hot loop calls a method of that name, on something that is not known."""
        program, name = self._program, entry.function and entry.function.name
        calls = [call for call in program.events(CallsUnknown) if call.name == name]
        counts = [program.repeats(call, at_least=GRAPH_NODES) for call in calls]
        return any(repeats and repeats.is_established for repeats in counts)

    def _counts(self, event: Event, loop: Loop) -> bool:
        program, key = self._program, (loop, tf.entered_graph(event.context))
        if key not in self._verdicts:
            self._verdicts[key] = self._keeps_graph(loop, event) and not self._loads_weights(loop)
        if not self._verdicts[key]:
            return False
        given = (event.subject, *event.arguments.values())
        operands = [value for value in given if isinstance(value.base, _PARTS)]
        if any(variance.is_picked(program, operand, loop) for operand in operands):
            return False  # one node for each of a fixed set of tensors
        if self._sets_up_each_object(event, loop):
            return False
        return self._runs_graph(loop) or self._remakes_iterator(event, loop)

    def _remakes_iterator(self, event: Event, loop: Loop) -> bool:
        """Even with no run in sight: one more iterator over the same data builds no tower."""
        if not isinstance(event, tf.MakesIterator) or loop.over is not LoopKind.COUNT:
            return False
        given = (event.subject, *event.arguments.values())
        return not any(self._program.varies(value, loop) for value in given)

    def _sets_up_each_object(self, event: Event, loop: Loop) -> bool:
        """Whether the node is for one of several objects that the loop makes or goes through."""
        program = self._program
        methods = [call for call in calls_around(event.path) if loop.holds(call.start)]
        owners = [call.receiver for call in methods if call.receiver is not None]
        if any(variance.is_picked(program, owner, loop) for owner in owners):
            return True
        return any(call.function.name == "__init__" for call in methods) and any(
            isinstance(write.value.base, Object) and loop.holds(write.value.base.born)
            for write in during(program.writes, loop.start, loop.end)
            if write.change is not Change.BIND and not loop.holds(write.cell.born)
        )

    def _keeps_graph(self, loop: Loop, event: Event) -> bool:
        program, graph = self._program, tf.entered_graph(event.context)
        if graph is not None and graph.base is not DEFAULT_GRAPH:
            return program.outlives(graph, loop)
        if program.may_hide(loop, *_RESETS) or program.each_pass(
            loop, tf.ResetsGraph, ClearsSession
        ):
            return False
        return graph is not None or not program.each_pass(loop, tf.MakesGraph)

    def _loads_weights(self, loop: Loop) -> bool:
        """Whether each pass assigns to another variable, so that each op is made once."""
        program = self._program
        assigns = program.within(loop, tf.Assigns)
        for event in assigns:
            is_function = isinstance(event.subject, External)
            target = event.arguments.get(0, "ref") if is_function else event.subject
            if target is None:
                return False
            is_item = target.base.operator == INDEXED or any(
                isinstance(alias, Picked) for alias in aliases(target)
            )
            is_looked_up = isinstance(target.base, _PARTS) and loop.holds(target.base.born)
            if not (is_looked_up and not is_item) and not program.varies(target, loop):
                return False
        return bool(assigns)

    def _runs_graph(self, loop: Loop) -> bool:
        program = self._program
        if program.each_pass(loop, tf.RunsGraph):
            return True
        for event in program.each_pass(loop, RunsModel):
            if program.is_model(event.subject) and program.outlives(event.subject, loop):
                return True
        return any(
            call.name == "run" or any(isinstance(v.base, Session) for v in call.arguments.values())
            for call in program.each_pass(loop, CallsUnknown)
        )


def _is_data_of(entry: Entry, value: Value) -> bool:
    """Whether the call has just read or computed it in Python, so that it becomes a constant."""
    is_python = (
        isinstance(value, Unknown) and value.name and not value.name.startswith(("tf.", "keras."))
    )
    return entry.holds(value.born) and (bool(is_python) or isinstance(value, Array))
