from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import Predicts, RunsForward
from tf_leak_lint._libraries.tensorflow.events import LeavesTensorFlow, open_tapes
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries import tapes
from tf_leak_lint._queries.events import CallsUnknown, Event, Mode
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import (
    SHAPE,
    UNPACKED,
    Alias,
    Array,
    Collection,
    Data,
    Number,
    Union,
    Unknown,
    Value,
)
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._rules.registry import rule

_CASES = {
    "__float__": "float",
    "predict": "predict",
    "keras.ops.convert_to_numpy": "convert_to_numpy",
    "keras.backend.eval": "backend_eval",
}


@rule("TFL404", "numpy-in-tape", wrong_result=True)
def numpy_in_tape(program: Program) -> Iterator[Problem]:
    """A value on the way to the loss leaves TensorFlow under the tape.

    The tape cannot follow a NumPy array or a Python number, whether it comes from `.numpy()`,
    `float()`, `predict`, `K.eval`, `convert_to_numpy` or one of NumPy's functions. The weights
    behind that value get no gradient, or a zero one, and stop learning.

    It is not reported when the array comes from a pass that is not being trained, such as a target.
    Nor is it when the same output also reaches the loss as a tensor, unless a whole term of the
    loss is made from arrays alone: such a term changes nothing.

    The source must show that:

    - the value depends on the variables that the gradient is taken for;
    - it reaches the loss as an array or a number;
    - it does not reach the loss as a tensor too, or it makes a whole term.

    Instead: keep it a tensor, and use TensorFlow's ops, such as `tf.where` for `np.where`.
    """
    cuts: list[Event] = [*program.events(LeavesTensorFlow), *program.model_events(Predicts)]
    for cut in cuts:
        around = open_tapes(cut.context)
        if not around or cut.context.mode is Mode.TRACED or cut.name == "__int__":
            continue
        flow = _Flow(program, around[-1])
        for gradient in tapes.gradients_from(program, around[-1]):
            if flow.is_broken_by(cut, gradient):
                yield Problem(
                    cut,
                    ONCE,
                    f"{quote(cut.site.text)} leaves the tape on the way to the loss, "
                    "so no gradient flows back through it",
                    "keep it a tensor, and use TensorFlow's ops in place of NumPy's",
                    case=_CASES.get(cut.name),
                    related=((gradient.site, "asks for that gradient"),),
                )
                break


class _Flow:
    """What was computed from what under one tape."""

    def __init__(self, program: Program, tape: Event) -> None:
        self._program = program
        self._tape = tape
        calls = program.within(tape, RunsForward, CallsUnknown)
        self._calls = {call.result: call for call in calls}

    def is_broken_by(self, cut: Event, gradient: Event) -> bool:
        loss = gradient.arguments.get(0, "target")
        if loss is None or cut.result not in self._behind(loss, through_arrays=True):
            return False
        lost, kept = self._behind(cut.subject), self._behind(loss)
        wanted = tapes.differentiated(self._program, gradient)
        trained = {value.base for value in lost} & wanted
        if trained - {value.base for value in kept}:
            return True
        if not trained or isinstance(cut, Predicts):
            return False
        is_dead_term = any(self._is_all_numpy(term, cut) for term in self._terms(loss))
        return is_dead_term or self._loses_a_head(lost, kept, trained)

    def _behind(self, value: Value, *, through_arrays: bool = False) -> set[Value]:
        def enters(part: Value) -> bool:
            if part.born < self._tape.time or part.operator in (SHAPE, "len"):
                return False
            if isinstance(part, (Array, Number)):
                return through_arrays
            if (
                isinstance(part, Unknown) and part.fresh
            ):  # what it does with its inputs is not known
                return part in self._calls and self._program.is_model(self._calls[part].subject)
            return isinstance(part, (Alias, Data, Collection, Union))

        return set(self._program.ancestry([value], enters))

    def _terms(self, loss: Value) -> list[Value]:
        """The parts that the loss is the sum of, if it is a sum."""
        terms, pending = [], [loss.base] if loss.base.operator == "Add" else []
        while pending:
            part = pending.pop()
            if isinstance(part, Tensor) and part.operator == "Add" and self._tape.holds(part.born):
                pending += [source.base for source in part.sources]
            elif part is not loss.base:
                terms.append(part)
        return terms

    def _is_all_numpy(self, term: Value, cut: Event) -> bool:
        """Whether the term is made from the cut's array, and from nothing that has a gradient."""
        return cut.result in self._behind(term, through_arrays=True) and all(
            isinstance(part.base, (Array, Number))
            or (
                isinstance(part.base, Tensor)
                and part.born >= self._tape.time
                and part not in self._calls
            )
            for part in self._behind(term)
        )

    def _loses_a_head(self, lost: set[Value], kept: set[Value], trained: set[Value]) -> bool:
        """One head of a model may be cut off while another still reaches the loss."""
        calls = self._calls
        outputs = {
            one for one in lost & kept if one in calls and calls[one].subject.base in trained
        }
        return any(
            head.operator == UNPACKED and not outputs.isdisjoint(head.sources)
            for head in lost - kept
        )
