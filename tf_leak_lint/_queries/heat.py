"""The evidence that a loop of unknown length runs many times. Each test here is one heuristic."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Loop, loops_around
from tf_leak_lint._analysis.domain.values import Rows, Value
from tf_leak_lint._libraries.events import DrawsInput, Trains
from tf_leak_lint._libraries.keras.events import CallsModel, RunsModel
from tf_leak_lint._libraries.tensorflow.events import (
    AppliesGradients,
    CallsCompiled,
    Iterates,
    RunsGraph,
    RunsSession,
)
from tf_leak_lint._queries import batches, variance
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._queries.vocabulary import counts_steps, goes_through_data
from tf_leak_lint._source import ir

_LONG = (
    LoopKind.ENDLESS,
    LoopKind.BATCHES,
    LoopKind.RECORDS,
    LoopKind.STRIDE,
    LoopKind.FRAMEWORK,
    LoopKind.EPOCHS,
)


class Heat:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._verdicts: dict[Loop, bool] = {}

    def is_shown(self, loop: Loop) -> bool:
        """Whether the loop's number of passes is more than a guess."""
        if loop not in self._verdicts:
            self._verdicts[loop] = False
            self._verdicts[loop] = loop.known or self._has_evidence(loop)
        return self._verdicts[loop]

    def _has_evidence(self, loop: Loop) -> bool:
        if (
            loop.over in _LONG or loop.over is LoopKind.FOLDS
        ):  # folds of unknown number leave one out
            return True
        if loop.iterable and (owner := class_of(loop.iterable)) and owner.defines("__next__"):
            return True  # an iterator of the project's own is written for a stream
        if any(not inner.known and self.is_shown(inner) for inner in loop.cardinality.filled_by):
            return True
        if loop.over is LoopKind.CONDITION:
            if _runs_until_told(loop) or counts_steps(loop):
                return True
            feeds = _has_steady_stride(loop) and self._feeds(loop)
            return feeds or self._feeds_back(loop) or bool(self._draws(loop)) or self.trains(loop)
        if loop.over is LoopKind.SETTINGS:  # the keys of a dict may name samples too
            return self._feeds(loop, one_row=True)
        if counts_steps(loop) or goes_through_data(loop):
            return True
        if self.trains(loop) and self._goes_through_stages(loop):
            return bool(self._draws(loop)) or self._feeds(loop, one_row=True)
        return any(test(loop) for test in (self._draws, self.trains, self._feeds, self._feeds_back))

    def _goes_through_stages(self, loop: Loop) -> bool:
        """Each item of a list, such as a schedule, is trained for some epochs."""
        updates = self._timeline.each_pass(loop, Trains)
        epochs = [update.arguments.get(None, "epochs") for update in updates]
        return loop.over is not LoopKind.COUNT and all(one and one.estimate != 1 for one in epochs)

    def interacts(self, loop: Loop) -> bool:
        """Each pass takes the next input from an environment, a camera or a queue."""
        is_bare = loop.over in (LoopKind.COUNT, LoopKind.CONDITION, LoopKind.ENDLESS)
        return is_bare and any(not isinstance(draw, Iterates) for draw in self._draws(loop))

    def _draws(self, loop: Loop) -> list[DrawsInput]:
        """Where each pass takes the next input from one environment, queue, camera or iterator."""
        return [
            draw
            for draw in self._timeline.each_pass(loop, DrawsInput)
            if loops_around(draw.path)[:1] == [loop]
            and draw.site.node is not loop.site.node
            and variance.outlives(self._timeline, draw.subject, loop)
        ]

    def trains(self, loop: Loop) -> bool:
        """Each pass updates the same weights."""
        timeline = self._timeline
        updates = timeline.each_pass(loop, Trains)
        if any(variance.outlives(timeline, update.subject, loop) for update in updates):
            return True
        train_ops = {op.result for op in timeline.between(0, loop.start, AppliesGradients)}
        return bool(train_ops) and any(
            not train_ops.isdisjoint(timeline.ancestry(run.arguments.positional[:1], _holds_ops))
            for run in timeline.each_pass(loop, RunsSession)
        )

    def _feeds(self, loop: Loop, *, one_row: bool = False) -> bool:
        """One model is given each item, as a sample or a minibatch."""
        timeline = self._timeline
        for run in timeline.each_pass(loop, RunsModel, CallsModel, CallsCompiled, RunsGraph):
            is_session = isinstance(run, RunsSession)
            given = run.arguments.get(1, "feed_dict") if is_session else run.arguments.get(0, "x")
            is_one = isinstance(run, RunsGraph) or variance.outlives(timeline, run.subject, loop)
            if given is None or not is_one:
                continue
            is_small = is_session or (
                Rows.ONE in batches.rows_of(given) if one_row else batches.is_small(given)
            )
            if is_small and batches.is_next_input(timeline, given, loop):
                return True
        return False

    def _feeds_back(self, loop: Loop) -> bool:
        """A model's output goes into its next input, as in a forecast or in decoding."""
        timeline = self._timeline
        return any(
            batches.is_fed_back(timeline, given, run.result, loop)
            for run in timeline.each_pass(loop, RunsModel, CallsModel, CallsCompiled)
            for given in run.arguments.positional[:1]
            if variance.outlives(timeline, run.subject, loop)
        )


def _holds_ops(value: Value) -> bool:
    return not value.types or "list" in value.types or "dict" in value.types


def _runs_until_told(loop: Loop) -> bool:
    """`while not done`, `while self.running`, `while camera.isOpened()`."""
    node = loop.site.node
    tests = [node.subject] if isinstance(node, ir.Loop) else []
    for test in tests:
        if not isinstance(test, ir.Test) or test.operator == "Not":
            return True
        if test.operator in ("And", "Or"):
            tests += test.operands
        elif any(
            isinstance(one, ir.Constant) and isinstance(one.value, bool) for one in test.operands
        ):
            return True
    return False


def _has_steady_stride(loop: Loop) -> bool:
    """Each pass adds to a name in the loop's test."""
    node = loop.site.node
    if not isinstance(node, ir.Loop) or not isinstance(node.subject, ir.Test):
        return False
    tested = {operand.id for operand in node.subject.operands if isinstance(operand, ir.Name)}
    return any(
        isinstance(one, ir.Update) and isinstance(one.target, ir.Name) and one.target.id in tested
        for one in node.body
    )
