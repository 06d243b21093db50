from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import BuildsModel, MakesLayer, RunsForward
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.values import is_symbolic
from tf_leak_lint._queries import lifetimes
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.paths import FORWARD, CallStep, calls_around, conditions_on
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.timeline import during
from tf_leak_lint._queries.values import parts
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL605", "layer-in-call", wrong_result=True, run_kinds=("layers",))
def layer_in_call(program: Program) -> Iterator[Problem]:
    """A layer with weights is made in `call`, or in one of its helpers.

    Each call gets new random weights, which the model does not track, train or save.

    Layers with no weights, lazy set-up and a `call` that only wires a functional model are not
    reported.

    The source must show that:

    - the layer is made in a forward pass, has weights of its own, and is used;
    - it is not kept for later calls.

    Instead: make the layer in `__init__` or `build`, and keep it on `self`.
    """
    forwards = program.events(RunsForward)
    used = {
        call.subject.base
        for call in forwards
        if not is_symbolic([call.result]) or _is_inline(program, call)
    }
    for made in program.events(MakesLayer, BuildsModel):
        forward = _forward_pass_around(made)
        if forward is None or made.result not in used or _is_set_up(program, made, forward):
            continue
        # `Model(inputs, self.call(inputs))` builds a functional model, which owns the layers.
        is_direct = not any(call.holds(forward.start) for call in forwards)
        if is_direct and is_symbolic(forward.parameters.values()):
            continue
        if _has_new_weights(program, made, forward):
            yield Problem(
                made,
                ONCE,
                f"{called(made)} gets new weights on every call, and they are never trained",
                "make it in `__init__` or `build`, and keep it on `self`",
            )


def _has_new_weights(program: Program, made: Event, forward: CallStep) -> bool:
    """`TimeDistributed` and `Sequential` share those of the older layers that they are given."""
    layers = parts.layers_of(program.heap, made.result)
    is_copied = any(map(parts.copies_its_layer, layers))
    return any(parts.has_weights(x) and (is_copied or forward.holds(x.born)) for x in layers)


def _is_inline(program: Program, call: Event) -> bool:
    """It is called on what `call` was given, and not on an `Input` that is made there."""
    forward, given = _forward_pass_around(call), call.arguments.values()
    if forward is None or not is_symbolic(given):
        return not is_symbolic(given)
    made_from = program.ancestry(given, lambda part: forward.holds(part.born))
    has_input = any(is_symbolic([part], 0) and not part.sources for part in made_from)
    return not has_input or is_symbolic(forward.parameters.values())


def _forward_pass_around(made: Event) -> CallStep | None:
    for step in calls_around(made.path):
        if step.function.name in ("__init__", "build"):
            return None
        is_of_layer = step.receiver is not None and isinstance(step.receiver.base, Layer)
        if step.function.name in (FORWARD, "__call__") and is_of_layer:
            return step
    return None


def _is_set_up(program: Program, made: Event, forward: CallStep) -> bool:
    """It is made under a test, and kept."""
    is_tested = bool(conditions_on(made.path, forward.start))
    return is_tested and any(
        write.cell.born < forward.start and lifetimes.holds(program, write.value, made.result)
        for write in during(program.writes, forward.start, forward.end)
    )
