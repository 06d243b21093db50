from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import Fits, Predicts, PredictsGenerator
from tf_leak_lint._libraries.tensorflow.values import Dataset, dataset_of
from tf_leak_lint._queries import datasets, links
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import SHAPE, Number, Rows, String, Value, class_of
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL503", "reshuffled-pairing", wrong_result=True)
def reshuffled_pairing(program: Program) -> Iterator[Problem]:
    """Two passes over data that is shuffled anew on each are paired, row by row.

    `predict(ds)` goes through the data in one order, and the labels come from another pass or from
    `.classes`, so even a perfect model scores at chance. Two branches of one shuffled data set that
    are zipped do not line up either, nor do inputs and labels that are shuffled apart.

    Data with `shuffle=False`, cached data and predictions that are never paired are not reported.

    The source must show that:

    - the data is shuffled anew on each pass, on every branch that makes it;
    - the two sides go through it apart, and both have rows that differ;
    - their rows are then paired.

    Instead: do not shuffle what is scored, or take inputs and labels from the same pass. Shuffle
    after `zip`.
    """
    pipelines = program.ask(datasets.Pipelines)
    for call in program.events(Predicts, PredictsGenerator):
        dataset = dataset_of(call.arguments.get(0, "x", "generator"))
        shuffle = dataset and datasets.reshuffler(dataset, call)
        if dataset is None or shuffle is None or not datasets.always_reshuffles(dataset):
            continue
        if program.heap.value(shuffle, "shuffle") is not None:  # `flow.shuffle = False`
            continue
        labels = {event.result for event in pipelines.passes_over(shuffle)}
        if _is_paired(program, call, labels):
            yield Problem(
                call,
                ONCE,
                f"{called(call)} sees the rows in another order than their labels are in",
                "make this data set with `shuffle=False`, or take inputs and labels from one pass",
                related=((shuffle.made.site, "gives another order on each pass"),)
                if shuffle.made
                else (),
            )
    for zipped, zipping in pipelines.named("tf.data.Dataset.zip"):
        shuffles = [datasets.reshuffler(branch, zipping) for branch in zipped.upstream]
        if any(map(_has_one_row, zipped.upstream)):
            continue
        is_shared = any(shuffle and shuffles.count(shuffle) > 1 for shuffle in shuffles)
        if is_shared or (_differ_in_order(shuffles) and _is_inputs_and_labels(program, zipped)):
            yield Problem(
                zipping,
                ONCE.doubted(links.OUTSIDE_TESTS, program.is_in_test(zipping)),
                "the branches of this `zip` are shuffled apart, so their rows do not line up",
                "shuffle after `zip`, or with `reshuffle_each_iteration=False`",
                case="zip",
            )


def _differ_in_order(shuffles: list[Dataset | None]) -> bool:
    """Two shuffles with one seed give the same order."""
    if len(shuffles) != 2 or not any(shuffles):
        return False
    first, second = [
        one.made.arguments.get(1, "seed") if one and one.made else None for one in shuffles
    ]
    if first is None or second is None:
        return True
    return None not in (first.constant, second.constant) and first.constant != second.constant


def _has_one_row(branch: Dataset) -> bool:
    """A placeholder that is repeated beside every input has no order to lose."""
    source = next(stage for stage in branch.stages() if not stage.upstream)
    given = source.made.arguments.get(0, "tensors") if source.made else None
    if given is None or not source.stage.endswith(("from_tensors", "from_tensor_slices")):
        return False
    is_one = given.base.layout.rows is Rows.ONE or given.base.layout.length.size == 1
    return is_one or source.stage.endswith("from_tensors")


def _is_inputs_and_labels(program: Program, zipped: Dataset) -> bool:
    """Keras's own training step takes a pair for that. A CycleGAN's pairs are meant to be loose."""
    for fit in program.model_events(Fits):
        owner, given = class_of(fit.subject), dataset_of(fit.arguments.get(0, "x"))
        if given and zipped in given.stages() and not (owner and owner.defines("train_step")):
            return True
    return False


def _is_paired(program: Program, call: Event, labels: set[Value]) -> bool:
    """Whether some value is made from the predictions and, apart from them, from the labels."""

    def holds(value: Value, wanted: set[Value]) -> bool:
        made_from = program.ancestry(
            [value], lambda part: part is not call.result and part.operator not in (SHAPE, "len")
        )
        return any(part in wanted for part in made_from)

    entry = entry_of(call)
    for time, _, value in program.record.results if labels and entry else ():
        if entry and call.time <= time <= entry.end and len(value.sources) > 1:
            sides = [side for side in value.sources if not isinstance(side.base, (Number, String))]
            predicted = [side for side in sides if holds(side, {call.result})]
            if predicted and any(side not in predicted and holds(side, labels) for side in sides):
                return True
    return False
