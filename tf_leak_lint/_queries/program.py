"""One checked file, evaluated: what the rules ask their questions of."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Concatenate, ParamSpec, TypeVar

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.conditions import Assumption, Differs, Predicate
from tf_leak_lint._analysis.domain.events import Event, NotFollowed
from tf_leak_lint._analysis.domain.objects import Function
from tf_leak_lint._analysis.domain.paths import (
    Entry,
    Guard,
    Loop,
    branches_around,
    calls_around,
    outward,
)
from tf_leak_lint._analysis.domain.values import Number, String, Unknown, Value, Why
from tf_leak_lint._analysis.interpreter.evaluation import Evaluation
from tf_leak_lint._evidence import Runtime
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import Compiles, Fits, FitsGenerator
from tf_leak_lint._libraries.tensorflow.events import RunsSession
from tf_leak_lint._queries import batches, links, syntax, variance
from tf_leak_lint._queries.heat import Heat
from tf_leak_lint._queries.model_types import ModelTypes
from tf_leak_lint._queries.modes import Modes
from tf_leak_lint._queries.repetition import Repetition, repetition
from tf_leak_lint._queries.thresholds import TWICE
from tf_leak_lint._queries.timeline import Moment, Stretch

E = TypeVar("E", bound=Event)
T = TypeVar("T")
P = ParamSpec("P")
_TRAINING_STEP = "it draws a minibatch and trains on it, so it is a training step"


def entry_of(moment: Moment) -> Entry | None:
    entries = [step for step in outward(moment.path) if isinstance(step, Entry)]
    return entries[0] if entries else None


class Program(Modes):
    def __init__(
        self,
        evaluation: Evaluation,
        declared: Runtime,
        *,
        shows_low: bool = True,
        legacy_keras: bool | None = False,
    ) -> None:
        super().__init__(evaluation, declared, legacy_keras)
        self._shows_low = shows_low
        self.unit = evaluation.unit
        self.heat = Heat(self)
        self._answers: dict[object, object] = {}
        self._is_test_module = evaluation.registry.is_test_module(self.unit, evaluation.project)
        for entry in evaluation.loops:
            if isinstance(entry, Entry) and entry.function and self._is_training_step(entry):
                entry.count(Cardinality(None, LoopKind.FRAMEWORK))
                entry.reason = _TRAINING_STEP

    def ask(
        self, question: Callable[Concatenate[Program, P], T], *about: P.args, **named: P.kwargs
    ) -> T:
        """The answer is kept, for a question that several rules or findings share."""
        key = question, about, *named.items()
        if key not in self._answers:
            self._answers[key] = question(self, *about, **named)
        return self._answers[key]  # type: ignore[return-value]

    def will_show(self, cause: Moment, repeats: Repetition) -> bool:
        """If not, it is spared the search for its fix, which can take longer than all the rest."""
        return (self._shows_low or repeats.is_established) and not self.is_in_test(cause)

    def release(self) -> None:
        """Free it and its evaluation now. Neither can be used again."""
        self.evaluation.release()
        vars(self).clear()

    def _is_training_step(self, entry: Entry) -> bool:
        if self.within(entry, Compiles, FitsGenerator):
            return False
        for event in self.within(entry, Trains, RunsSession):
            epochs = event.arguments.get(3, "epochs", "nb_epoch")
            is_one_pass = not isinstance(event, Fits) or not epochs or epochs.estimate == 1
            looped = repetition(self, event.path, _is_not_over_batch, for_time=False).counts
            is_step = is_one_pass and not looped and self.outlives(event.subject, entry)
            if is_step and batches.is_drawn_within(self, event.arguments.values(), entry):
                return True
        return False

    @cached_property
    def _model_types(self) -> ModelTypes:
        return ModelTypes(self)

    def is_model(self, value: Value, at: Moment | None = None) -> bool:
        """Whether it is a Keras model, or is used as only one can be."""
        return self._model_types.is_model(value, at)

    def model_events(self, *kinds: type[E]) -> list[E]:
        return [event for event in self.events(*kinds) if self.is_model(event.subject, event)]

    def outlives(self, value: Value, loop: Loop) -> bool:
        return variance.outlives(self, value, loop)

    def varies(self, value: Value, loop: Loop) -> bool:
        return variance.varies(self, value, loop)

    def count(
        self,
        moment: Moment,
        *same: Value,
        where: Callable[[Loop], bool] | None = None,
        for_time: bool = False,
        per_call: bool = False,
    ) -> Repetition:
        """How often it may happen while each of `same` stays the same object."""

        def counts(loop: Loop) -> bool:
            return all(self.outlives(value, loop) for value in same) and (not where or where(loop))

        return repetition(self, moment.path, counts, for_time=for_time, per_call=per_call)

    def repeats(
        self,
        moment: Moment,
        *same: Value,
        at_least: float,
        where: Callable[[Loop], bool] | None = None,
        for_time: bool = False,
    ) -> Repetition | None:
        """Its repetition, if that reaches the threshold. Evidence decides if it is established."""
        found = self.count(moment, *same, where=where, for_time=for_time)
        if found.passes < at_least:
            return None
        shown = self.count(
            moment,
            where=lambda loop: loop in found.counts and self.heat.is_shown(loop),
            for_time=for_time,
        )
        found = found.doubted(links.HOT_LOOP, shown.passes < at_least)
        return found.doubted(links.BRANCH_TAKEN, self._is_doubtful(moment, found, same))

    def repeats_at_all(
        self, moment: Moment, *same: Value, where: Callable[[Loop], bool] | None = None
    ) -> Repetition | None:
        """A wrong result needs no heat: the second pass already has it."""
        found = self.count(moment, *same, where=where)
        return found if found.passes >= TWICE else None

    def repeats_per_call(
        self,
        moment: Moment,
        *same: Value,
        where: Callable[[Loop], bool] | None = None,
        for_time: bool = False,
    ) -> Repetition | None:
        """For a fault that needs no loop: whether each call of a public function has it."""
        entry = entry_of(moment)
        function = entry.function if entry else None
        if entry is None or function is None or not _is_public(function.name):
            return None
        found = self.count(moment, *same, where=where, for_time=for_time, per_call=True)
        if entry not in found.counts:
            return None
        return found.doubted(links.BRANCH_TAKEN, self._is_doubtful(moment, found, same))

    def _is_doubtful(self, moment: Moment, found: Repetition, same: tuple[Value, ...]) -> bool:
        return self._rests_on_a_type(moment, found, same) or _needs_a_change(moment, found)

    def _rests_on_a_type(self, moment: Moment, found: Repetition, same: tuple[Value, ...]) -> bool:
        """Whether it lies behind an `isinstance` of which the outcome is not known."""
        own, outermost = {value.base for value in same}, found.loops[-1]
        # Around the loop, it may decide whether there is anything to loop over.
        items = outermost.iterable.base if outermost.iterable else None
        is_given = isinstance(items, Unknown) and items.why is Why.PARAMETER
        return any(
            step.start > outermost.start or (test.subject is items and not is_given)
            for step in branches_around(moment.path)
            for test in step.conditions
            if isinstance(test, Assumption) and test.subject not in own
            if test.predicate is Predicate.TYPE and test.holds
        )

    def is_version_tested(self, moment: Moment) -> bool:
        """Whether the program picks this statement, or a call on the way to it, by version."""
        site = moment.site
        for call in calls_around(moment.path):
            if syntax.is_behind_a_version_test(site, call.function.body):
                return True
            site = call.site
        return syntax.is_behind_a_version_test(site, site.unit.module.body)

    def is_in_test(self, moment: Moment) -> bool:
        """The top level of a module of tests is a script like any other."""
        entry = entry_of(moment)
        return self._is_test_module and (entry is None or entry.start > self._top_level_end)

    @cached_property
    def _top_level_end(self) -> int:
        first = next((loop for loop in self.record.loops if loop.start >= self.record.start), None)
        return first.end if first else 0

    def mentions_any(self, *words: str) -> bool:
        """Whether the file, or one that it imports, has one of these words."""
        return self.evaluation.project.mentions_any(self.unit.path, frozenset(words))

    def may_hide(self, stretch: Stretch, *words: str) -> bool:
        """Whether a call that was not followed could reach code that uses one of these names."""
        project = self.evaluation.project
        cut = [event.subject for event in self.within(stretch, NotFollowed)]
        files = {callee.frame.unit.path for callee in cut if isinstance(callee, Function)}
        return any(project.mentions_any(path, frozenset(words)) for path in files)


def _needs_a_change(moment: Moment, found: Repetition) -> bool:
    """`if shape != last: last = shape` repeats only as often as the data changes."""
    never_ends = found.loops[-1].over in (LoopKind.ENDLESS, LoopKind.CONDITION, LoopKind.FRAMEWORK)
    return not never_ends and any(
        isinstance(test, Differs)
        and not isinstance(test.wanted.base, (Number, String))
        and any(step.holds(write.time) for cell in test.cells for write in cell.writes)
        for step in outward(moment.path)
        if isinstance(step, Guard) and step.start > found.loops[-1].start
        for test in step.conditions
    )


def _is_public(name: str) -> bool:
    return name == "__call__" or not name.startswith("_")


def _is_not_over_batch(loop: Loop) -> bool:
    return loop.over is not LoopKind.UNKNOWN
