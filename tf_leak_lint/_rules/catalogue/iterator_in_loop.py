from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._knowledge.vocabulary import Effect
from tf_leak_lint._rules.graphs import graph_growth
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL301", "iterator-in-loop", run_kinds=("nodes",))
def iterator_in_loop(program: Program) -> Iterator[Problem]:
    """A dataset iterator, or its `get_next`, is added to one graph on every pass of a loop.

    A graph never frees its nodes, so each pass keeps one more copy of the input pipeline, and each
    run takes longer.

    With eager execution, or with a fresh graph on each pass, it is not reported.

    Instead: make the iterator and call `get_next()` once, before the loop. Use `repeat()` on the
    dataset, or run the iterator's `initializer` to start it again.
    """
    for call, loops in graph_growth(program):
        name = call.name.rpartition(".")[2]
        if call.effect is Effect.MAKES_ITERATOR:
            yield Problem(
                call,
                loops,
                f"`{name}` adds an iterator to the graph on every pass",
                "make the iterator once, before the loop; `repeat()` the dataset or run its "
                "`initializer` to start again",
            )
        elif call.effect is Effect.GETS_NEXT:
            yield Problem(
                call,
                loops,
                f"`{name}` adds a node to the graph on every pass",
                "call it once, before the loop, and run its result on each pass",
            )
