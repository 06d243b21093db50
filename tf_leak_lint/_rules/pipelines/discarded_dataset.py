from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.values import GUESSED_SOURCE, Dataset
from tf_leak_lint._queries import datasets, links, syntax
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import Site, calls_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Value
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir


@rule("TFL505", "discarded-dataset", wrong_result=True)
def discarded_dataset(program: Program) -> Iterator[Problem]:
    """The result of a `Dataset` method is dropped.

    A data set never changes. Each method returns a new one, so this statement has no effect: the
    data is not shuffled, mapped or batched.

    The last expression of a notebook cell, which is displayed, is not reported.

    The source must show that:

    - the receiver is a `tf.data.Dataset`;
    - nothing takes the result.

    Instead: assign the result, as in `ds = ds.shuffle(1000)`.
    """
    stages = program.ask(datasets.Pipelines).stages
    for stage in stages:
        if stage.made is None or "." in stage.stage or not _is_dropped(stage.made):
            continue
        # Some other library's object may have such a method, and change in place.
        unseen = _unseen_receiver(stage)
        is_guess = unseen is not None and not any(
            _unseen_receiver(other) is unseen and other.made and not _is_dropped(other.made)
            for other in stages
        )
        if is_guess:
            continue
        yield Problem(
            stage.made,
            ONCE.doubted(links.OUTSIDE_TESTS, program.is_in_test(stage.made)),
            f"`{stage.stage}` returns a new data set, which is dropped, so this has no effect",
            "assign the result",
            culprit=stage if _is_unused(stage.made.site) else None,
        )


def _unseen_receiver(stage: Dataset) -> Value | None:
    before = stage.upstream[0] if stage.upstream else stage
    is_unseen = before.stage == GUESSED_SOURCE
    return before.sources[0].base if is_unseen else None


def _is_dropped(made: Event) -> bool:
    """Where it is made, or by the caller of a helper that returns it from an older data set."""
    site = made.site
    for call in calls_around(made.path):
        is_returned = isinstance(site.statement, ir.Jump) and site.statement.value is site.node
        if not is_returned or made.subject.base.born >= call.start:
            break
        site = call.site
    return _is_unused(site)


def _is_unused(site: Site) -> bool:
    unit, statement, node = site
    if not isinstance(statement, ir.Evaluate) or statement.values != [node]:
        return False
    if syntax.is_assertion(site):
        return False
    body, cell = unit.module.body, unit.place(statement.start)[0]
    if cell is None or statement not in body:
        return True
    return any(
        unit.place(later.start)[0] == cell for later in body[body.index(statement) + 1 :][:1]
    )
