from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.paths import Loop
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._knowledge.vocabulary import Effect, Kind, Mark
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.repairs.remove_call import remove_call
from tf_leak_lint._rules.thresholds import ITERATORS

_PIPELINES = (Effect.FITS, Effect.PREDICTS, Effect.EVALUATES)
_USES = (*_PIPELINES, Effect.CALLS_MODEL, Effect.TRAINS_ON_BATCH, Effect.USES_MODEL)


@rule("TFL201", "clear-session-in-loop", run_kinds=("resets",))
def clear_session_in_loop(program: Program) -> Iterator[Problem]:
    """`clear_session()` repeats in a loop that builds no model.

    It frees what models that were dropped have left behind. A model that stays in use is not
    freed, so the call only costs time, and in graph mode it breaks that model.

    It is often a plaster over `predict` or `fit` in the same loop. Mend those first. With a fresh
    model on each pass it is the documented use, and is not reported.

    Instead: remove the call, or make it once for each model that is dropped.
    """
    for call in program.events(Effect.CLEARS_SESSION):
        repeats = program.repeats(call, where=lambda loop: _frees_nothing(program, loop))
        if repeats.passes < ITERATORS or call.marks & Mark.SOFT:
            continue
        loop = repeats.loops[0]
        hidden = [
            event for event in program.within(loop, *_PIPELINES) if program.is_model(event.subject)
        ]
        advice, repair = "remove it", None
        if hidden:
            advice = f"it may be hiding the cost of {called(hidden[0])}: mend that, then remove it"
        elif not program.within(loop, *_PIPELINES):
            is_all_seen = not program.within(loop, Effect.CALLS_UNKNOWN) and call.path is loop
            repair = remove_call(call, "Remove `clear_session()`", safe=is_all_seen)
        yield Problem(
            call,
            repeats.loops,
            "`clear_session()` runs on every pass, but no model is dropped for it to free",
            advice,
            repair,
            form="graph" if program.shows_graph_mode else None,
        )


def _frees_nothing(program: Program, loop: Loop) -> bool:
    if program.each_pass(loop, Effect.BUILDS_MODEL, Effect.LOADS_MODEL, Effect.NOT_FOLLOWED):
        return False
    uses = program.each_pass(loop, *_USES, Effect.COMPILES)
    if any(not program.outlives(use.subject, loop) for use in uses):
        return False
    if any(program.is_model(use.subject) for use in uses):
        return True
    # Code out of sight may build a model, and graph ops are freed by a new default graph.
    unseen = program.each_pass(loop, Effect.CALLS_UNKNOWN)
    given = [value for event in unseen for value in event.arguments.values()]
    if any(value.kind is Kind.MODEL and program.outlives(value, loop) for value in given):
        return True
    return not unseen and not (program.shows_graph_mode and program.each_pass(loop, Effect.ADDS_OP))
