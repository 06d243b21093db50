from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._libraries.keras.events import RunsForward
from tf_leak_lint._libraries.keras.values import Model, Optimizer
from tf_leak_lint._libraries.tensorflow.events import (
    AppliesGradients,
    MakesCompiled,
    RunsCompiled,
    TracesConcrete,
)
from tf_leak_lint._libraries.tensorflow.values import Variable
from tf_leak_lint._queries import batches, lifetimes, links
from tf_leak_lint._queries.events import CallsUnknown, Event, Mode
from tf_leak_lint._queries.paths import Loop, calls_around, loops_around
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._queries.timeline import during
from tf_leak_lint._queries.values import BoundMethod, External, Function, Partial, Value
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_STATE = (Variable, Model, Optimizer)


@rule("TFL102", "function-in-loop", run_kinds=("functions", "traces"))
def function_in_loop(program: Program) -> Iterator[Problem]:
    """The same `tf.function` is made again on each pass or call.

    Traces are cached on the object that `tf.function` returns. A new object starts with an empty
    cache, so every pass pays for a trace and never for a fast call. One that a method makes, calls
    once and drops is reported with no loop in sight.

    One function for each new model is right, and is not reported. One that then serves a hot inner
    loop has low confidence.

    The source must show that:

    - the function is made in a hot loop, or on each call of a public method;
    - the models and variables that it uses stay the same;
    - it is called, and dropped before it has served many calls.

    Instead: make it once, outside the loop, and pass what changes as tensor arguments.
    """
    calls: dict[Value, list[RunsCompiled]] = {}
    for call in program.events(RunsCompiled):
        calls.setdefault(call.subject.base, []).append(call)
    for made in program.events(MakesCompiled):
        own = calls.get(made.result, [])
        if made.context.mode is Mode.TRACED or not own:
            continue
        needed = _tied_to(program, made, own)
        is_export = all(isinstance(call, TracesConcrete) for call in own)  # now and then is right
        drops = partial(_drops, program, made, own)
        repeats = program.repeats(made, *needed, at_least=MANY, where=drops, for_time=is_export)
        repeats = repeats or (None if is_export else _per_call(program, made, own, needed))
        if repeats is not None:
            trains = any(program.within(call, AppliesGradients) for call in own)
            yield Problem(
                made,
                repeats.doubted(
                    links.DROPPED_EARLY,
                    lifetimes.serves_hot_loop(program, made.time, own)
                    and not _serves_one_item(program, made, own, repeats),
                ),
                f"this `tf.function` is made and traced anew on every {repeats.unit}",
                "make it once, outside the loop, and pass what changes as tensor arguments",
                case="train_step" if trains else None,
            )


def _serves_one_item(
    program: Program, made: Event, calls: list[RunsCompiled], repeats: Repetition
) -> bool:
    """Whether its inner loops only go through the batches of what this pass brought."""
    inner = [loop for call in calls for loop in loops_around(call.path) if loop.start > made.time]
    return all(
        not loop.known
        and loop.iterable
        and batches.is_next_input(program, loop.iterable, repeats.loops[0])
        for loop in inner
    ) and not any(program.within(call, AppliesGradients) for call in calls)


def _drops(program: Program, made: Event, calls: list[RunsCompiled], loop: Loop) -> bool:
    is_called = any(loop.holds(call.time) for call in calls)
    return is_called and not lifetimes.is_kept(program, made.result, loop)


def _per_call(
    program: Program, made: Event, calls: list[RunsCompiled], needed: list[Value]
) -> Repetition | None:
    """A method makes it, calls it once on what it was given, and returns the result."""
    entry, methods = entry_of(made), [step for step in calls_around(made.path) if step.receiver]
    if entry is None or not methods or len(calls) > 1 or lifetimes.escapes(program, made):
        return None
    is_looped = any(loop.start > made.time for loop in loops_around(calls[0].path))
    given = calls[0].arguments.values()
    answer = calls_around(made.path)[-1].result
    answer_is_made_of = program.ancestry([answer] if answer else [], lambda v: v.born >= made.time)
    if calls[0].result not in answer_is_made_of:  # it only builds or warms up the model
        return None
    if is_looped or not batches.comes_from_caller(program, given, entry):
        return None
    return program.repeats_per_call(made, *needed)


def _tied_to(program: Program, made: Event, calls: list[RunsCompiled]) -> list[Value]:
    """The models, optimizers, variables and instances that the trace cannot do without."""
    target = made.subject
    found = [owner for call in calls for owner in call.owners[1:]]
    if isinstance(target.base, (BoundMethod, Partial)):
        found += [part for part in target.base.sources if not isinstance(part.base, Function)]
    elif not isinstance(target.base, (Function, External)):
        found.append(target)
    for call in calls:
        uses = program.within(call, RunsForward, CallsUnknown, AppliesGradients)
        found += [use.subject for use in uses if not isinstance(use.subject, External)]
        captured = [read.value for read in during(program.reads, call.time, call.end)]
        given = (*call.arguments.values(), *captured)
        found += [value for value in given if isinstance(value.base, _STATE)]
    return [value for value in found if not any(call.holds(value.base.born) for call in calls)]
