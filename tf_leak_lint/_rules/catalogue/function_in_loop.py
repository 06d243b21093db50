from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.events import Event
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.values import Value
from tf_leak_lint._knowledge.vocabulary import Effect, Kind, Mode
from tf_leak_lint._rules.lifetimes import is_kept
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.repairs.hoist import hoist
from tf_leak_lint._rules.thresholds import KEPT

_USES = (Effect.CALLS_MODEL, Effect.CALLS_LAYER, Effect.CALLS_UNKNOWN, Effect.APPLIES_GRADIENTS)


@rule("TFL102", "function-in-loop", run_kinds=("functions", "traces"))
def function_in_loop(program: Program) -> Iterator[Problem]:
    """The same `tf.function` is made again on each pass or call.

    Traces are cached on the object that `tf.function` returns. A new object starts with an empty
    cache, so every pass pays for a trace and never for a fast call.

    One function for each new model is right, and is not reported.

    Instead: make it once, outside the loop, and pass what changes as tensor arguments.
    """
    calls: dict[Value, list[Event]] = {}
    for call in program.events(Effect.CALLS_COMPILED):
        calls.setdefault(call.subject.base, []).append(call)
    for made in program.events(Effect.MAKES_COMPILED):
        if made.context.mode is Mode.TRACED or made.result not in calls:
            continue
        own_calls = calls[made.result]
        uses = [use for call in own_calls for use in program.between(call.time, call.end, *_USES)]
        needed = _objects_behind(made, own_calls, uses) + _state_given(program, own_calls)
        repeats = program.repeats(
            made,
            *needed,
            where=lambda loop: not is_kept(program, made.result, loop),  # noqa: B023
        )
        if repeats.passes >= KEPT and any(repeats.loops[0].holds(call.time) for call in own_calls):
            trains = any(use.effect is Effect.APPLIES_GRADIENTS for use in uses)
            yield Problem(
                made,
                repeats.loops,
                "this `tf.function` is made and traced anew on every pass",
                "make it once, outside the loop, and pass what changes as tensor arguments",
                hoist(made, repeats.loops),
                form="train_step" if trains else None,
            )


def _objects_behind(made: Event, calls: list[Event], uses: list[Event]) -> list[Value]:
    """The models, optimizers and instances that the trace is tied to."""
    target = made.subject
    found = [call.result for call in calls if call.result is not call.subject]
    if target.kind is Kind.PARTIAL:
        found += target.sources
    elif target.kind not in (Kind.FUNCTION, Kind.EXTERNAL):
        found.append(target)
    found += [use.subject for use in uses if use.subject.kind is not Kind.EXTERNAL]
    return [value for value in found if not any(call.holds(value.base.born) for call in calls)]


def _state_given(program: Program, calls: list[Event]) -> list[Value]:
    """The variables and models that the calls pass or capture."""
    given = [value for call in calls for value in call.arguments.values()]
    for call in calls:
        given += [read.subject for read in program.between(call.time, call.end, Effect.CAPTURES)]
    return [value for value in given if value.kind in (Kind.VARIABLE, Kind.MODEL, Kind.OPTIMIZER)]
