from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._queries.fitting import origins, splits
from tf_leak_lint._queries.fitting.origins import HeldOut, held_out, inputs_of
from tf_leak_lint._queries.fitting.stages import SPLIT, Lineage, Stage
from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.paths import can_both_run
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._queries.values import Value
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at, own_or
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL802", "overlapping-split", wrong_result=True)
@doubted_in_tests
def overlapping_split(program: Program) -> Iterator[Problem]:
    """Rows that are held out, or copies of them, are trained on too.

    A directory loader shuffles the files by its `seed` before it splits them, so two subsets with
    different seeds overlap. Rows that are oversampled or augmented before a split have copies on
    both sides of it. Either way, the score rewards a model that learns its rows by heart.

    The source must show that:

    - the two subsets are of one folder, and differ in their seed, their `shuffle` or their share,
      or only the held-out one is a subset;
    - or the copies are made before the split, by imbalanced-learn, by sampling with replacement,
      or by joining rows with changed or repeated ones;
    - a Keras model is scored on the held-out part.

    Instead: give both subsets one seed. Split first, and then oversample or augment only the
    training part.
    """
    calls = program.ask(training_calls)
    trained = [lineage for call in calls for lineage in inputs_of(program, call.data)]
    for held in program.ask(held_out) if calls else ():
        for copying, after in splits.copyings(held.lineages):
            split = next((stage for stage in after if _holds_out(stage, trained)), None)
            if split is not None and _parts_copies(split, copying):
                yield _copied(own_or(program, split.made, held.use), copying, "this split")
        for call in calls:
            if call.event.subject.base is held.use.subject.base:
                for lineages in origins.pipelines(inputs_of(program, call.data), call.event):
                    yield from _overlapping_subsets(program, lineages, held)
    for call in calls:
        if call.splits_off_validation and call.validation_data is None:
            for copying, after in splits.copyings(inputs_of(program, call.data)):
                if copying.is_appended or any(stage.name in (SPLIT, "shuffle") for stage in after):
                    yield _copied(call.event, copying, "`validation_split`")


def _holds_out(stage: Stage, trained: list[Lineage]) -> bool:
    """`take` and `skip` split a data set only if the other of the two is trained on."""
    if stage.qualified not in ("take", "skip"):
        return stage.name == SPLIT and stage.keys == (1,)
    other = "take" if stage.name == "skip" else "skip"
    return any(
        one.qualified == other and one.owner is stage.owner for way in trained for one in way
    )


def _parts_copies(split: Stage, copying: splits.Copying) -> bool:
    given = getattr(split.made, "operands", split.arguments)
    shuffle = given.get(None, "shuffle")
    is_grouped = not split.qualified and given.get(3, "groups") is not None
    return not is_grouped and (copying.is_appended or shuffle is None or shuffle.constant is True)


def _copied(cause: Moment, copying: splits.Copying, split: str) -> Problem:
    made = copying.stage.made
    return Problem(
        cause,
        ONCE,
        f"the rows are {copying.verb}{at(made.site if made else None)} before {split}, so "
        "copies of held-out rows are trained on",
        "split first, and make copies of the training rows only",
    )


def _overlapping_subsets(
    program: Program, training: list[Lineage], held: HeldOut
) -> Iterator[Problem]:
    trained, scored = splits.subset_of(training), splits.subset_of(held.lineages)
    if trained is None or scored is None or scored.name != "validation":
        return
    if not can_both_run(trained.made.path, scored.made.path):
        return
    if trained.folder != scored.folder or trained.name == "validation":
        return
    loader = f"the training data{at(trained.made.site)}"
    seed = None
    orders = (trained.order, scored.order)
    if trained.name is None:
        fault, advice = f"{loader} is the whole folder", 'pass `subset="training"` to its loader'
    elif None not in orders and orders.count(splits.SORTED) == 1:
        fault = f"only one of this loader and that of {loader} shuffles before it splits"
        advice = "give both loaders the same `shuffle` and `seed`"
    elif orders[0] != orders[1] and all(map(_is_definite, orders)):
        seed = trained.made.arguments.keywords["seed"] if trained.share == scored.share else None
        fault, advice = f"{loader} is split with another seed", "give both loaders one `seed`"
    elif trained.share and scored.share and trained.share < scored.share:
        fault, advice = f"{loader} leaves out a smaller share", "give both one `validation_split`"
    else:
        return
    cause = own_or(program, scored.made, held.use)
    yield Problem(
        cause,
        ONCE,
        f"{fault}, so these validation files are trained on",
        advice,
        "seeds",
        culprit=seed,
    )


def _is_definite(seed: object) -> bool:
    """A number, or a random draw, which is another each time."""
    return isinstance(seed, (int, float)) or (isinstance(seed, Value) and seed.fresh)
