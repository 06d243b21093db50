from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import Compiles
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries.events import Write
from tf_leak_lint._queries.fitting.models import switches
from tf_leak_lint._queries.paths import Guard, Loop, can_both_run, spares_a_type
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir


@rule("TFL603", "frozen-after-compile", wrong_result=True)
def frozen_after_compile(program: Program) -> Iterator[Problem]:
    """On Keras 3, a model is compiled, then frozen, and then trained by itself.

    Keras 2 remembered what was trainable at `compile`, and the classic recipe for a GAN relies on
    that. Keras 3 does not, so the discriminator's weights never move.

    Freezing each of its `layers` does the same. A model whose `trainable` is turned on again is not
    reported.

    The source must show that:

    - one model is compiled, frozen and trained, in that order;
    - nothing turns its `trainable` on;
    - it runs on Keras 3, or a fresh install would.

    Instead: set `trainable = True` before each of its own steps, and `False` before each step of
    the combined model.
    """
    every, reported = program.ask(switches), set()
    is_thawed_unseen = any(
        write.cell.name == "trainable"
        and write.value.constant is not False
        and all(write is not switch.write for switch in every)
        for write in program.writes
    )
    for switch in every if not is_thawed_unseen else ():
        freeze, model = switch.write, switch.owner
        own = [one for one in every if one.owner is model or not isinstance(one.owner, Model)]
        if any(one.turns_on is not False for one in own) or model in reported:
            continue
        if not (switch.is_whole or _covers_every_layer(freeze)):
            continue
        uses = [use for use in program.events(Compiles, Trains) if use.subject.base is model]
        before, after = (
            [u for u in uses if u.time <= freeze.time],
            [u for u in uses if u.time > freeze.time],
        )
        is_compiled = bool(before) and isinstance(before[-1], Compiles)
        if (
            is_compiled
            and after
            and isinstance(after[0], Trains)
            and can_both_run(freeze.path, after[0].path)
        ):
            reported.add(model)
            yield Problem(
                freeze,
                ONCE,
                "on Keras 3 this freezes the model for its own training too, "
                "so its weights never move",
                "set `trainable = True` before each of its own steps, and `False` after it",
                related=((after[0].site, "trains nothing"),),
                by_version=True,
            )


def _covers_every_layer(freeze: Write) -> bool:
    """`for layer in model.layers: layer.trainable = False`, which may spare one kind of layer."""
    step = freeze.path
    if isinstance(step, Guard) and spares_a_type(step):
        step = step.parent
    node = step.site.node if isinstance(step, Loop) else None
    return isinstance(node, ir.Loop) and getattr(node.subject, "name", "") == "layers"
