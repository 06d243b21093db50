from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from tf_leak_lint._libraries.events import DrawsRandom
from tf_leak_lint._libraries.tensorflow.events import SetsSeed
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._queries import datasets, links
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import LoopKind, can_both_run, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Alias
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_Part = tuple[Dataset, Event]
_FIXED_ORDER = "`reshuffle_each_iteration=False`"


@rule("TFL501", "split-after-reshuffle", wrong_result=True)
def split_after_reshuffle(program: Program) -> Iterator[Problem]:
    """`take` and `skip` split a data set that is shuffled anew on each pass.

    Each part goes through the data in an order of its own, so the two overlap, and in another way
    in every epoch. The model is trained on its validation rows, and scores far better than it is.
    `shuffle`, `list_files` and the `*_from_directory` loaders all reshuffle, seeded or not.
    A split by `enumerate` and `filter`, or by `shard`, has the same fault.

    The finding is on the part that is held out: the `skip`, unless that is the one which is trained
    on. `take` or `skip` alone is not reported.

    The source must show that:

    - both parts come from one data set, by position, and can both be made;
    - a stage before them gives another order on each pass;
    - the source gives the same rows on each pass.

    Instead: shuffle with `reshuffle_each_iteration=False`, split, and then shuffle the training
    part again. Give a loader `validation_split` and `subset`. In graph mode that keyword does
    nothing, and the shuffle needs a `seed=`.
    """
    pipelines, reported = program.ask(datasets.Pipelines), set()
    for (first, making_first), (second, making_second), means in _splits(program):
        shuffle = _reshuffler(program, second, making_second)
        if shuffle is None or shuffle.made is None or shuffle in reported:
            continue
        if shuffle is not _reshuffler(program, first, making_first):
            continue
        reported.add(shuffle)
        is_first_held_out = second in pipelines.trained_on and first not in pipelines.trained_on
        setting = "a `seed=`" if program.in_graph_mode(making_second) else _FIXED_ORDER
        yield Problem(
            making_first if is_first_held_out else making_second,
            ONCE.doubted(links.SAME_ROWS, _invents_rows(program, shuffle)),
            f"the parts from {means} overlap: the data is shuffled anew for each",
            f"shuffle with {setting} before the split, and shuffle the training part again "
            "after it",
            culprit=shuffle if shuffle.reshuffles else None,
            related=((shuffle.made.site, "gives another order on each pass"),),
        )


def _splits(program: Program) -> Iterator[tuple[_Part, _Part, str]]:
    """Two parts that are each chosen by the position of a row."""
    named = program.ask(datasets.Pipelines).named
    for skip, take in product(named("skip"), named("take")):
        if _by_position(take[0].upstream[0]) is _by_position(skip[0].upstream[0]):  # noqa: SIM102
            if _meet(program, take[1], skip[1]):
                yield take, skip, "`take` and `skip`"
    numbered = [part for part in named("filter") if part[0].upstream[0].stage == "enumerate"]
    for parts, means in ((numbered, "`enumerate` and `filter`"), (named("shard"), "`shard`")):
        for first, second in combinations(parts, 2):
            is_of_one = _by_position(first[0].upstream[0]) is _by_position(second[0].upstream[0])
            is_other = first[1].site.node is not second[1].site.node
            if is_of_one and is_other and can_both_run(first[1].path, second[1].path):
                yield first, second, means


def _by_position(stage: Dataset) -> Dataset:
    """The earliest stage that has the same rows at the same positions."""
    while stage.stage in ("map", "prefetch", "enumerate", "with_options") and stage.upstream:
        stage = stage.upstream[0]
    return stage


def _reshuffler(program: Program, part: Dataset, making: Event) -> Dataset | None:
    """In graph mode each iterator starts from the seed, and without one has an order of its own."""
    if not program.in_graph_mode(making):
        return datasets.reshuffler(part, making)
    is_repeated = any(s.stage == "repeat" for s in program.ask(datasets.Pipelines).after(part))
    for stage in datasets.upstream_of(part, making, until=("cache",)):
        if stage.made is not None and (stage.reshuffles or stage.stage == "shuffle"):
            given = stage.made.arguments
            is_seeded = given.get(1 if stage.stage == "shuffle" else None, "seed") or given.is_open
            if not (is_seeded or program.settings(SetsSeed)) or (is_repeated and stage.reshuffles):
                return stage
    return None


def _invents_rows(program: Program, shuffle: Dataset) -> bool:
    """Whether the source is a generator that draws its rows at random, in a loop over no data."""
    return any(
        loop.over in (LoopKind.ENDLESS, LoopKind.COUNT) and source.made.holds(loop.start)
        for source in shuffle.stages()
        if source.made is not None and source.stage.endswith("from_generator")
        for draw in program.within(source.made, DrawsRandom)
        for loop in loops_around(draw.path)[:1]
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
