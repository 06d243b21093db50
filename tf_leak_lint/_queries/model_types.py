"""Whether a value is a Keras model: by what made it or how it is used, unless a use denies it."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.conditions import Assumption, Predicate
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.objects import Class
from tf_leak_lint._analysis.domain.paths import CallStep, calls_around, can_both_run, conditions_on
from tf_leak_lint._analysis.domain.values import Member, Unknown, Value
from tf_leak_lint._analysis.interpreter.type_hints import ANNOTATED_CLASS
from tf_leak_lint._libraries.foreign import NO_GRADIENT, TORCH_MODULE_METHODS
from tf_leak_lint._libraries.keras.events import ShowsModel
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries.modes import Modes
from tf_leak_lint._queries.timeline import Moment


class ModelTypes:
    def __init__(self, program: Modes) -> None:
        self._program = program
        self._signs: dict[Value, list[Event]] = {}
        for sign in program.settings(ShowsModel):
            if not self._is_own_method(sign):
                self._signs.setdefault(sign.subject.base, []).append(sign)
        self._denials: dict[Value, list[Event]] = {}
        self._with_torch: set[CallStep] = set()
        for call in program.events(CallsUnknown):
            if call.name == NO_GRADIENT:
                self._with_torch.update(calls_around(call.path)[:1])
            if call.name in TORCH_MODULE_METHODS and isinstance(call.subject.base, Member):
                self._denials.setdefault(call.subject.base.sources[0].base, []).append(call)

    def is_model(self, value: Value, at: Moment | None) -> bool:
        base = value.base
        if isinstance(base, Unknown):
            if at is not None and not self._with_torch.isdisjoint(calls_around(at.path)[:1]):
                return False  # it may be either, and this function is the one for PyTorch
            signs = self._signs.get(base, ())
            if not any(at is None or can_both_run(sign.path, at.path) for sign in signs):
                return False
        elif not isinstance(base, Model):
            return False
        # Of a Keras class and its PyTorch twin, `net.parameters()` leaves only the twin.
        denials = self._denials.get(base, ()) if at is not None else ()
        return not any(at and _assumed(use) <= _assumed(at) for use in denials)

    def _is_own_method(self, sign: Event) -> bool:
        """Whether the receiver is annotated with a class of the project that has this method."""
        owner = self._program.heap.value(sign.subject.base, ANNOTATED_CLASS)
        return isinstance(owner, Class) and owner.defines(sign.name) and not owner.library_bases


def _assumed(moment: Moment) -> set[Assumption]:
    conditions = conditions_on(moment.path)
    return {
        c for c in conditions if isinstance(c, Assumption) and c.predicate is not Predicate.OPTION
    }
