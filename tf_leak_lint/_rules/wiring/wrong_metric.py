from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import PicksClass, Trains
from tf_leak_lint._libraries.keras.events import (
    Compiles,
    RunsForward,
    RunsModel,
    UpdatesMetric,
)
from tf_leak_lint._libraries.keras.values import Metric
from tf_leak_lint._libraries.tensorflow.events import (
    AddsOp,
)
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.fitting.outputs import Output, argmax_over_one_unit, output_of
from tf_leak_lint._queries.fitting.training_calls import compilations
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.paths import branches_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Value, monitors
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_ONE_UNIT_GETS_HERE = Link("branch-taken", "a model with one unit takes this branch")
_SHAPES = ("shape", "output_shape", "ndim", "size")
_SPARSE = "sparsecategoricalcrossentropy"
_FOR_ONE_HOT = ("categoricalaccuracy", "topkcategoricalaccuracy")


@rule("TFL702", "wrong-metric", wrong_result=True)
@doubted_in_tests
def wrong_metric(program: Program) -> Iterator[Problem]:
    """A metric or an `argmax` does not suit the model's output, so the score means nothing.

    `Accuracy()` counts predictions that equal their label exactly, which probabilities never do.
    Categorical accuracy takes the `argmax` of the labels, which is 0 for the integers that a sparse
    loss needs. The `argmax` of one unit is 0 too, whatever the model predicts.

    The source must show that:

    - the output is a layer's own, and is not rounded;
    - an `argmax` runs over the units, and not over rows or time steps, and no test of a shape
      may keep one unit from it.

    Instead: pass `metrics=["accuracy"]`, which Keras suits to the loss, and compare one unit with a
    threshold: `model.predict(x) > 0.5`.
    """
    for event, compiled, model in program.ask(compilations):
        kinds = [str(loss.kind) for loss in compiled.losses or ()]
        for metric in compiled.metrics or ():
            if _is_exact(metric):
                first, *_ = outputs = model.outputs or [Output()]
                is_entropy = bool(kinds) and all(kind.endswith("crossentropy") for kind in kinds)
                if is_entropy or all(output.activation for output in outputs):
                    yield _exact(
                        event, first, '`metrics=["accuracy"]`, which Keras suits to the loss'
                    )
            elif monitors.kind_of(metric) in _FOR_ONE_HOT and kinds == [_SPARSE]:
                yield _one_hot(event)
    for update in program.events(UpdatesMetric):
        labels, scores = update.arguments.get(0, "y_true"), update.arguments.get(1, "y_pred")
        if labels is None or scores is None:
            continue
        if _is_exact(update.subject) and (output := output_of(program, scores)).activation:
            yield _exact(update, output, "classes, or use `SparseCategoricalAccuracy` or its kin")
        elif monitors.kind_of(update.subject) in _FOR_ONE_HOT and _are_sparse(program, labels):
            yield _one_hot(update)
    picks: list[Event] = [*program.events(PicksClass)]
    picks += [call for call in program.events(AddsOp) if call.name.endswith(".argmax")]
    for pick in picks if program.events(RunsModel, RunsForward) else ():
        if (head := argmax_over_one_unit(program, pick)) is not None:
            yield Problem(
                pick,
                ONCE.doubted(_ONE_UNIT_GETS_HERE, _is_behind_test_of_shape(program, pick)),
                f"the last layer{at(head.site)} has one unit, so its `argmax` is always class 0",
                "compare the prediction with a threshold, as in `> 0.5`",
                "argmax",
            )


def _is_behind_test_of_shape(program: Program, pick: Event) -> bool:
    """`if scores.shape[-1] > 1:`"""
    branches = branches_around(pick.path)
    trained = [use.time for use in program.between(0, pick.time, Compiles, Trains)]
    return bool(branches) and any(
        getattr(node, "name", None) in _SHAPES or getattr(node, "id", None) == "len"
        for time, node, _ in program.record.results
        if max(trained, default=0) <= time <= branches[0].start
    )


def _is_exact(metric: Value) -> bool:
    is_class = isinstance(metric.base, Metric) or metric.constant == "Accuracy"
    return is_class and monitors.kind_of(metric) == "accuracy"


def _are_sparse(program: Program, labels: Value) -> bool:
    return any(
        given.base is labels.base and monitors.kind_of(call.subject) == _SPARSE
        for call in program.events(AddsOp)
        for given in call.arguments.positional[:1]
    )


def _exact(cause: Event, output: Output, advice: str) -> Problem:
    return Problem(
        cause,
        ONCE,
        "`Accuracy` counts only predictions that equal their label exactly, and the last "
        f"layer{at(output.site)} gives fractions, so it stays near 0",
        f"pass {advice}",
    )


def _one_hot(cause: Event) -> Problem:
    return Problem(
        cause,
        ONCE,
        "categorical accuracy needs one-hot labels, and the sparse loss takes integers, so it "
        "only counts how often class 0 is predicted",
        "use the sparse form of the metric",
        "sparse",
    )
