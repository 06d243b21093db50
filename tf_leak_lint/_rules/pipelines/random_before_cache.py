from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from tf_leak_lint._libraries.tensorflow.events import SetsSeed
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._queries import datasets, links
from tf_leak_lint._queries.paths import can_both_run
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_SEEDED = (
    ", and draw from a `tf.random.Generator`: after `set_seed`, a random op repeats each epoch"
)


@rule("TFL502", "random-before-cache", wrong_result=True)
def random_before_cache(program: Program) -> Iterator[Problem]:
    """A random `map`, or a `shuffle` with no later one, comes before `cache()`.

    The cache replays the first epoch. Every later one gets the same "random" augmentation, or the
    same order.

    `cache().shuffle()`, a random sample that `take` draws and the cache fixes, a directory loader
    and then `cache()`, and data that is only scored on are not reported. A cache that nothing in
    sight trains on has low confidence.

    The source must show that:

    - a stage before the cache draws or shuffles, on a branch that goes with the cache's;
    - the cached data is trained on.

    Instead: cache what is deterministic, and augment and shuffle after the cache. After `set_seed`,
    a `tf.random` op in a `map` draws the same numbers in every epoch even there, so draw from a
    `tf.random.Generator`.
    """
    pipelines = program.ask(datasets.Pipelines)
    for cache, caching in pipelines.named("cache"):
        is_trained_on = cache in pipelines.trained_on
        if cache in pipelines.scored_on and not is_trained_on:
            continue
        repeats = ONCE.doubted(links.TRAINED_ON, not is_trained_on)
        before = list(datasets.upstream_of(cache.upstream[0], caching, until=("cache",)))
        draws = [draw for draw in map(pipelines.draw_in, before) if draw]
        for draw in [draw for draw in draws if can_both_run(draw.path, caching.path)][:1]:
            yield Problem(
                caching,
                repeats,
                "`cache` keeps the first epoch's random draws, and every later epoch replays them",
                "move the random `map` after `cache()`"
                + (_SEEDED if program.settings(SetsSeed) else ""),
                related=((draw.site, "is drawn only in the first epoch"),),
            )
        shuffles = [s.made for s in before if s.stage == "shuffle" and s.reshuffles and s.made]
        is_a_sample = any(stage.stage == "take" for stage in takewhile(_keeps_order, before))
        if (
            shuffles
            and not draws
            and not is_a_sample
            and not _has_other_use(pipelines.after(cache))
        ):
            yield Problem(
                caching,
                repeats,
                "`cache` keeps the first epoch's order, and every later epoch replays it",
                "move `shuffle` after `cache()`",
                case="shuffle",
                related=((shuffles[0].site, "shuffles only the first epoch"),),
            )


def _keeps_order(stage: Dataset) -> bool:
    return stage.stage != "shuffle"


def _has_other_use(after: list[Dataset]) -> bool:
    """It is shuffled again, or the cache is there to fix the order for a split."""
    return any(stage.stage in ("shuffle", "take", "skip", "apply") for stage in after)
