from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.tensorflow.events import Iterates, StartsIteration, TakesGradient
from tf_leak_lint._libraries.tensorflow.values import dataset_of
from tf_leak_lint._queries import datasets, links
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import Loop, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._rules.registry import rule


@rule("TFL504", "restarted-iterator", wrong_result=True)
def restarted_iterator(program: Program) -> Iterator[Problem]:
    """`next(iter(ds))` or `ds.take(1)` feeds each training step.

    Each starts the data set from its beginning. The model sees the first batch again and again or,
    with a `shuffle`, the whole buffer is filled for every step.

    A preview batch that nothing is trained on is not reported.

    The source must show that:

    - one data set is started over ten times or more;
    - what is drawn from it is trained on;
    - its source gives the same rows on each pass, or it shuffles.

    Instead: make one iterator before the loop, over `ds.repeat()`, and call `next` on that.
    """
    starts = {start.result: start for start in program.events(StartsIteration)}
    for drawn in program.events(Iterates):
        dataset = dataset_of(drawn.subject)
        if dataset is None or (start := starts.get(drawn.subject.base) or dataset.made) is None:
            continue
        if dataset.stage == "take" and dataset.cardinality.size == 1 and dataset.made:
            start, dataset = dataset.made, dataset.upstream[0]
        elif not isinstance(start, StartsIteration) or loops_around(drawn.path) != loops_around(
            start.path
        ):
            continue
        repeats = program.repeats(start, start.subject, at_least=MANY, for_time=True)
        sources = [stage for stage in dataset.stages() if not stage.upstream]
        if repeats is None or any(stage.stage.startswith("flow") for stage in sources):
            continue  # Keras's generators are their own iterators
        if not _is_trained_on(program, drawn, repeats.loops[0]):
            continue
        is_shuffled = datasets.reshuffler(dataset, start) is not None
        # What is out of sight may give other rows each time, as a replay buffer does.
        may_move_on = any(s.made is None or s.stage.endswith("generator") for s in sources)
        effect = "fills its shuffle buffer again" if is_shuffled else "gives the same first batch"
        yield Problem(
            start,
            repeats.doubted(links.SAME_ROWS, may_move_on and not is_shuffled),
            f"{quote(start.site.text)} starts the data set over, which {effect} for every step",
            "make one iterator over `repeat()` before the loop, and call `next` on that",
            case="shuffled" if is_shuffled else None,
        )


def _is_trained_on(program: Program, drawn: Event, loop: Loop) -> bool:
    return any(
        drawn.result in program.ancestry(update.arguments.values(), lambda v: v.born >= drawn.time)
        for update in program.between(drawn.time, loop.end, Trains, TakesGradient)
    )
