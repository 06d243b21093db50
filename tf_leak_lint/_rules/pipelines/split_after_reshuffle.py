from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._queries import datasets
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import can_both_run
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Alias
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL501", "split-after-reshuffle", wrong_result=True)
def split_after_reshuffle(program: Program) -> Iterator[Problem]:
    """`take` and `skip` split a data set that is shuffled anew on each pass.

    Each part goes through the data in an order of its own, so the two overlap, and in another way
    in every epoch. The model is trained on its validation rows, and scores far better than it is.
    `shuffle`, `list_files` and the `*_from_directory` loaders all reshuffle, seeded or not.

    The finding is on the part that is held out: the `skip`, unless that is the one which is trained
    on. `take` or `skip` alone is not reported.

    Instead: shuffle with `reshuffle_each_iteration=False`, split, and then shuffle the training
    part again. Give a loader `validation_split` and `subset`.
    """
    pipelines, reported = program.ask(datasets.Pipelines), set()
    for skip, skipping in pipelines.named("skip"):
        shuffle = datasets.reshuffler(skip, skipping)
        for take, taking in pipelines.named("take") if shuffle else ():
            is_split = take.upstream[0] is skip.upstream[0] and _meet(program, taking, skipping)
            if not is_split or shuffle is None or shuffle.made is None or shuffle in reported:
                continue
            reported.add(shuffle)
            takes_held_out = skip in pipelines.trained_on and take not in pipelines.trained_on
            yield Problem(
                taking if takes_held_out else skipping,
                ONCE,
                "the parts from `take` and `skip` overlap: the data is shuffled anew for each",
                "shuffle with `reshuffle_each_iteration=False` before the split, and shuffle the "
                "training part again after it",
                culprit=shuffle,
                related=((shuffle.made.site, "gives another order on each pass"),),
            )


def _meet(program: Program, take: Event, skip: Event) -> bool:
    """Whether the `skip` passes over what the `take` takes."""
    taken, skipped = take.arguments.get(0, "count"), skip.arguments.get(0, "count")
    if taken is None or skipped is None or not can_both_run(take.path, skip.path):
        return False
    if taken.estimate is not None and taken.estimate == skipped.estimate:
        return True
    written = [event.site.text.rpartition(f"{event.name}(")[2] for event in (take, skip)]
    made_from = program.ancestry([skipped], lambda v: isinstance(v, Alias) or v.operator == "Add")
    return written[0] == written[1] or any(value.base is taken.base for value in made_from)
