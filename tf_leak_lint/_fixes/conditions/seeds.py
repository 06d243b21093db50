"""Random ops that would draw the same numbers as others, once they are in a graph."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.models import layers_of
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, known
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.tensorflow.events import DrawsInTensorFlow, SetsSeed
from tf_leak_lint._queries.program import Program


def equal_draws(program: Program, lifetime: Lifetime, run: Run) -> Iterator[Obstacle]:
    """Ops with one seed draw alike. Under a global seed, each graph numbers its ops from nought."""
    draws = program.ask(_repeated_draws)
    own = [draw for draw in draws if run.spans(draw)]
    seeded = [draw for draw in own if "seed" in draw.arguments.keywords]
    if len(seeded) > 1 or any(loop.holds(draw.time) for draw in seeded for loop in run.loops()):
        yield Obstacle(seeded[-1].site, known("would draw what another op with that seed does"))
    others = (draw for draw in draws if not any(each.spans(draw) for each in lifetime.runs))
    if own and program.settings(SetsSeed) and (other := next(others, None)):
        reason = known("would, under the global seed, draw what another compiled function does")
        yield Obstacle(own[0].site, reason, other.site)


def _repeated_draws(program: Program) -> list[Event]:
    """Keras 3's layers have generators of their own."""
    draws: list[Event] = [*program.events(DrawsInTensorFlow)]
    for call in program.events(RunsForward) if program.runtime.keras_major != 3 else ():
        flag = call.arguments.get(None, "training")
        if flag is not None and flag.constant is not False:
            draws += [call] * any(
                "Dropout" in x.class_name for x in layers_of(program, call.subject)
            )
    return [draw for draw in draws if loops_around(draw.path)]
