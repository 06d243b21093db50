from __future__ import annotations

import math
from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.events import GetsNext, MakesDataset, MakesIterator
from tf_leak_lint._queries import graphs, links
from tf_leak_lint._queries.paths import Over
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._queries.vocabulary import Counts, counted_by
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL302", "graph-op-in-loop", general=True, run_kinds=("nodes",))
def graph_op_in_loop(program: Program) -> Iterator[Problem]:
    """A node is added, on every pass, to a graph that is being run.

    In graph mode `tf.assign`, `Saver()`, `K.gradients` and even `tensor * 2` compute nothing. They
    add nodes, which are never freed and make every later run slower. A rarely taken branch does not
    excuse it. A public function that turns its argument into nodes, and runs them on a session that
    outlives the call, is reported with no loop in sight.

    Loops that build a graph once, for layers, towers or loading weights, and loops with a fresh or
    reset graph on each pass are not reported. A loop over layers or settings has low confidence.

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
                repeats.doubted(links.HOT_LOOP, _is_over_settings(repeats)),
                f"{called(event)} adds nodes to the graph on every {repeats.unit}",
                "build it once, before the loop, and feed what changes through a placeholder",
                part_of=run[0].event,
            )


def _is_over_settings(repeats: Repetition) -> bool:
    """By its words, or because its few items are written out."""
    is_listed = all(loop.known and loop.over is Over.UNKNOWN for loop in repeats.loops)
    is_few = is_listed and math.prod(repeats.counts.values()) < MANY
    return is_few or all(counted_by(loop) is Counts.SETTINGS for loop in repeats.loops)
