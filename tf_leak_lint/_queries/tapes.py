"""Gradient tapes, and the updates that follow them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tf_leak_lint._analysis.domain.aliases import Alias
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import Loop, loops_around, outward
from tf_leak_lint._analysis.domain.values import Union, Value
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, Assigns, TakesGradient
from tf_leak_lint._libraries.tensorflow.values import Tensor, Variable
from tf_leak_lint._queries.program import Program


def gradients_from(program: Program, tape: Event) -> list[TakesGradient]:
    found = program.between(tape.time, _end_of_pass(tape), TakesGradient)
    return [event for event in found if event.subject.base is tape.subject.base]


def differentiated(program: Program, gradient: Event) -> set[Value]:
    """The variables that the gradient is taken for, and the models that own them."""
    sources = gradient.arguments.get(1, "sources")
    parts = program.ancestry([sources] if sources else [], _is_container)
    return {value.base for value in parts}


def _is_container(value: Value) -> bool:
    return isinstance(value, (Alias, Collection, Union)) or value.operator == "Add"


def updates_from(program: Program, tape: Event) -> list[Event]:
    """The optimizer steps that use the tape's gradients, or may, and updates written by hand."""
    end = _end_of_pass(tape)
    gradients = gradients_from(program, tape)
    own = {event.result for event in gradients}
    every = {event.result for event in program.between(tape.time, end, TakesGradient)}
    innermost = next(iter(loops_around(tape.path)), None)
    assigns = program.between(tape.time, innermost.end if innermost else end, Assigns)
    fed = [assign for assign in assigns if not own.isdisjoint(_inputs(program, [assign], tape))]
    found: list[Event] = []
    for step in program.between(tape.time, end, AppliesGradients):
        used = every.intersection(_inputs(program, [step], tape))
        if step.context.mode is not tape.context.mode or (used and used.isdisjoint(own)):
            continue
        if used or innermost is None or innermost.holds(step.time) or fed:
            found.append(step)
    trained = {value for gradient in gradients for value in differentiated(program, gradient)}
    # A variable of a layer or a model that the gradient is taken for.
    has_owner = any(not isinstance(value, (Variable, Tensor, Collection)) for value in trained)
    return found or [assign for assign in fed if assign.subject.base in trained or has_owner]


def is_train_step(program: Program, tape: Event) -> bool:
    return bool(updates_from(program, tape))


def _inputs(program: Program, events: Iterable[Event], tape: Event) -> Iterator[Value]:
    given = [value for event in events for value in event.arguments.values()]
    return program.ancestry(given, lambda v: v.born >= tape.time or isinstance(v, Collection))


def _end_of_pass(tape: Event) -> int:
    """When the innermost loop around the tape ends, or else its entry point."""
    around = [step for step in outward(tape.path) if isinstance(step, Loop)]
    repeating = [loop for loop in around if loop.passes > 1]
    # Gradients may be gathered in an inner loop and applied after it.
    return (repeating[:2] or around)[-1].end if around else tape.end
