from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._queries import datasets
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL507", "endless-cache", run_kinds=("heap",), supersedes=("random-before-cache",))
def endless_cache(program: Program) -> Iterator[Problem]:
    """`cache()` follows an endless `repeat()`.

    The cache is complete only when its input ends, and this one never does. It keeps every element
    that passes, and is never read from.

    `make_csv_dataset` repeats for ever by default. With a `take` between them it is not reported.

    The source must show that:

    - a stage before the cache never ends;
    - nothing between them cuts it short.

    Instead: call `cache()` before `repeat()`.
    """
    for cache, caching in program.ask(datasets.Pipelines).named("cache"):
        before = datasets.upstream_of(cache, caching, until=("take", "take_while", "apply"))
        endless = [s for s in before if s.endless and (s.stage == "repeat" or not s.upstream)]
        for repeat in endless[:1]:
            yield Problem(
                caching,
                ONCE,
                f"this `cache` follows an endless `{repeat.stage.rpartition('.')[2]}`, "
                "so it keeps every element",
                "call `cache()` before `repeat()`"
                if repeat.upstream
                else "pass `num_epochs=1`, and call `repeat()` after `cache()`",
                related=((repeat.made.site, "never ends"),) if repeat.made else (),
            )
