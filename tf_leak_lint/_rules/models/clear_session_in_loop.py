from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from tf_leak_lint._libraries.keras.events import (
    CallsModel,
    ClearsSession,
    Evaluates,
    Fits,
    LibraryClearsSession,
    MakesLayer,
    MakesModel,
    Predicts,
    RunsModel,
    UsesModel,
)
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._libraries.tensorflow.events import AddsOp
from tf_leak_lint._queries.events import CallsUnknown
from tf_leak_lint._queries.paths import Loop
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import TWICE
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL201", "clear-session-in-loop", run_kinds=("resets",))
def clear_session_in_loop(program: Program) -> Iterator[Problem]:
    """`clear_session()` repeats in a loop that builds no model.

    It frees what models that were dropped have left behind. A model that stays in use is not
    freed, so the call only costs time, and in graph mode it breaks that model.

    It is often there to hide the leak of `predict` or `fit` in the same loop. Mend those first.
    With a fresh model on each pass it is the documented use, and is not reported.

    The source must show that:

    - the call repeats;
    - no pass builds or loads a model, even in code that was not followed.

    Instead: remove the call, or make it once for each model that is dropped.
    """
    frees_nothing = cache(partial(_frees_nothing, program))
    hidden_in = cache(partial(_pipelines_in, program))
    for call in program.events(ClearsSession):
        repeats = program.repeats(call, at_least=TWICE, where=frees_nothing)
        if repeats is None or isinstance(call, LibraryClearsSession):
            continue
        advice = "remove it"
        if hidden := hidden_in(repeats.loops[0]):
            advice = f"it may be hiding the cost of {called(hidden[0])}: mend that, then remove it"
        yield Problem(
            call,
            repeats,
            "`clear_session()` runs on every pass, but no model is dropped for it to free",
            advice,
            culprit=hidden[0].subject if hidden else None,
            case="graph" if program.shows_graph_mode(call) else None,
        )


def _pipelines_in(program: Program, loop: Loop) -> list[RunsModel]:
    found: list[RunsModel] = program.within(loop, Fits, Predicts, Evaluates)
    return [event for event in found if program.is_model(event.subject)]


def _frees_nothing(program: Program, loop: Loop) -> bool:
    if program.each_pass(loop, MakesModel, MakesLayer) or program.may_hide(
        loop, "keras", "tf_keras"
    ):
        return False
    uses = program.each_pass(loop, UsesModel, CallsModel)
    if any(not program.outlives(use.subject, loop) for use in uses):
        return False
    if any(program.is_model(use.subject) for use in uses):
        return True
    # Code out of sight may build a model, and graph ops are freed by a new default graph.
    unseen = program.each_pass(loop, CallsUnknown)
    given = [value for event in unseen for value in event.arguments.values()]
    if any(isinstance(value.base, Model) and program.outlives(value, loop) for value in given):
        return True
    return not unseen and not any(
        map(program.shows_graph_mode, program.each_pass(loop, AddsOp)[:1])
    )
