from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import Compiles, SetsTrainable
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries.paths import can_both_run
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._rules.problem import Problem, receiver_text
from tf_leak_lint._rules.registry import rule


@rule("TFL603", "frozen-after-compile", wrong_result=True)
def frozen_after_compile(program: Program) -> Iterator[Problem]:
    """On Keras 3, a model is compiled, then frozen, and then trained by itself.

    Keras 2 remembered what was trainable at `compile`, and the classic recipe for a GAN relies on
    that. Keras 3 does not, so the discriminator's weights never move.

    A model whose `trainable` is turned on again is not reported.

    Instead: set `trainable = True` before each of its own steps, and `False` before each step of
    the combined model.
    """
    switches = program.events(SetsTrainable)
    for freeze in switches:
        model = freeze.subject.base
        own = [
            one
            for one in switches
            if one.subject.base is model or not isinstance(one.subject.base, Model)
        ]
        if any(one.arguments.positional[0].constant is not False for one in own):
            continue
        uses = [use for use in program.events(Compiles, Trains) if use.subject.base is model]
        before, after = (
            [u for u in uses if u.time < freeze.time],
            [u for u in uses if u.time > freeze.time],
        )
        is_compiled = bool(before) and isinstance(before[-1], Compiles)
        if (
            is_compiled
            and after
            and isinstance(after[0], Trains)
            and can_both_run(freeze.path, after[0].path)
        ):
            yield Problem(
                freeze,
                ONCE,
                f"on Keras 3 this freezes `{receiver_text(freeze)}` for its own training too, "
                "so its weights never move",
                "set `trainable = True` before each of its own steps, and `False` after it",
                related=((after[0].site, "trains nothing"),),
                by_version=True,
            )
