from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis import change
from tf_leak_lint._analysis.events import Event
from tf_leak_lint._analysis.paths import loops_around
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.values import Value
from tf_leak_lint._knowledge.vocabulary import Effect, Kind, Style
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import HOT, KEPT


@rule("TFL206", "optimizer-in-loop", run_kinds=("optimizers", "retraces", "traces"))
def optimizer_in_loop(program: Program) -> Iterator[Problem]:
    """An optimizer is made for each step, for the same variables.

    Each one makes its own slot variables, which Keras 3 does not free. It also starts with no
    momentum and at step zero, so Adam and its kin do not behave as they should.

    A new optimizer for a new model, or for a whole run of steps, is not reported.

    Instead: make it once, beside the model, and `assign` to its `learning_rate` to change that.
    """
    updates: dict[Value, list[Event]] = {}
    for update in program.events(Effect.APPLIES_GRADIENTS):
        updates.setdefault(update.subject.base, []).append(update)
    for made in program.events(Effect.MAKES_OPTIMIZER):
        own = updates.get(made.result, [])
        if not own or not program.is_eager(made) or any(_is_a_run(made, update) for update in own):
            continue
        trained = [value for update in own for value in _trained_by(program, made, update)]
        repeats = program.repeats(made, *trained)
        if trained and repeats.passes >= KEPT:
            yield Problem(
                made,
                repeats.loops,
                "a new optimizer is made for every update of the same variables",
                "make it once, beside the model; `assign` to its `learning_rate` to change that",
            )


def _is_a_run(made: Event, update: Event) -> bool:
    inner = [loop for loop in loops_around(update.path) if loop.start > made.time]
    return any(loop.passes >= HOT and loop.known for loop in inner) or (
        bool(inner) and not any(loop.known for loop in inner) and len(inner) > 1
    )


def _trained_by(program: Program, made: Event, update: Event) -> list[Value]:
    """The variables, and the owners of the lists of variables, that an update is given."""
    found = []
    for value in change.ancestry(update.arguments.values(), lambda v: v.kind is Kind.SEQUENCE):
        if value.kind is Kind.VARIABLE:
            found.append(value)
        elif value.kind is Kind.SEQUENCE and value.data.style is Style.STRUCTURE:
            found += [owner for owner in value.base.sources[:1] if owner.kind is not Kind.SEQUENCE]
    return [value for value in found if value.kind is not Kind.TENSOR]
