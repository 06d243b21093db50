from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.events import GetsNext, MakesDataset, MakesIterator
from tf_leak_lint._queries import graphs
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL302", "graph-op-in-loop", general=True, run_kinds=("nodes",))
def graph_op_in_loop(program: Program) -> Iterator[Problem]:
    """A node is added, on every pass, to a graph that is being run.

    In graph mode `tf.assign`, `Saver()`, `K.gradients` and even `tensor * 2` compute nothing. They
    add nodes, which are never freed and make every later run slower. A rarely taken branch does not
    excuse it. A public function that makes nodes from its argument or feeds it to new ones, on a
    session that outlives the call, is reported with no loop in sight.

    Loops that build a graph once, for layers, towers or loading weights, and loops with a fresh or
    reset graph on each pass are not reported.

    The source must show that:

    - the statement adds to a graph, five times or more or on each call of a public function;
    - the graph stays the same, and is run;
    - the nodes are not made for another tensor, variable or object on each pass.

    Instead: build the op once, before the loop, with a placeholder for what changes. Then call
    `graph.finalize()`, which makes any later addition raise an error.
    """
    for run in program.ask(graphs.graph_growth):
        others = [
            one for one in run if not isinstance(one.event, (MakesIterator, GetsNext, MakesDataset))
        ]
        for event, repeats in others[:1]:
            yield Problem(
                event,
                repeats,
                f"{called(event)} adds nodes to the graph on every {repeats.unit}",
                "build it once, before the loop, and feed what changes through a placeholder",
                part_of=run[0].event,
                scale=len(run),
            )
