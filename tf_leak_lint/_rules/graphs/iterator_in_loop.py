from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.events import GetsNext, MakesIterator
from tf_leak_lint._queries import graphs
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL301", "iterator-in-loop", run_kinds=("nodes",), supersedes=("dataset-in-loop",))
def iterator_in_loop(program: Program) -> Iterator[Problem]:
    """A dataset iterator, or its `get_next`, is added to one graph on every pass of a loop.

    A graph never frees its nodes, so each pass keeps one more copy of the input pipeline, and each
    run takes longer.

    With eager execution, or with a fresh graph on each pass, it is not reported.

    The source must show that:

    - the call adds to a graph, and repeats;
    - the graph stays the same, and is run.

    Instead: make the iterator and call `get_next()` once, before the loop. Use `repeat()` on the
    dataset, or run the iterator's `initializer` to start it again.
    """
    for run in program.ask(graphs.graph_growth):
        if (growth := graphs.first_of(run, MakesIterator, GetsNext)) is None:
            continue
        call, repeats = growth
        what, advice = "a node", "call it once, before the loop, and run its result on each pass"
        if isinstance(call, MakesIterator):
            what = "an iterator"
            advice = (
                "make the iterator once, before the loop; `repeat()` the dataset or run its "
                "`initializer` to start again"
            )
        message = (
            f"`{call.name.rpartition('.')[2]}` adds {what} to the graph on every {repeats.unit}"
        )
        yield Problem(call, repeats, message, advice, part_of=run[0].event)
