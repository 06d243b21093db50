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

    With a `take` between them it is not reported.

    Instead: call `cache()` before `repeat()`.
    """
    for cache, caching in program.ask(datasets.Pipelines).named("cache"):
        before = datasets.upstream_of(cache, caching, until=("take", "take_while", "apply"))
        for repeat in [stage for stage in before if stage.stage == "repeat" and stage.endless][:1]:
            yield Problem(
                caching,
                ONCE,
                "this `cache` follows an endless `repeat`, so it keeps every element",
                "call `cache()` before `repeat()`",
                related=((repeat.made.site, "never ends"),) if repeat.made else (),
            )
