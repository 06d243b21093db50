from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._knowledge.vocabulary import Effect
from tf_leak_lint._rules.graphs import graph_growth
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_HAVE_OWN_RULES = (Effect.MAKES_ITERATOR, Effect.GETS_NEXT, Effect.MAKES_DATASET)


@rule("TFL302", "graph-op-in-loop", general=True, run_kinds=("nodes",))
def graph_op_in_loop(program: Program) -> Iterator[Problem]:
    """A node is added, on every pass, to a graph that is being run.

    In graph mode `tf.assign`, `Saver()`, `K.gradients` and even `tensor * 2` compute nothing. They
    add nodes, which are never freed and make every later run slower. A rarely taken branch does not
    excuse it.

    Loops that build a graph once, for layers, towers or loading weights, and loops with a fresh or
    reset graph on each pass are not reported.

    Instead: build the op once, before the loop, with a placeholder for what changes. Then call
    `graph.finalize()`, which makes any later addition raise an error.
    """
    for event, loops in graph_growth(program):
        if event.effect not in _HAVE_OWN_RULES:
            yield Problem(
                event,
                loops,
                f"{called(event)} adds nodes to the graph on every pass",
                "build it once, before the loop, and feed what changes through a placeholder",
            )
