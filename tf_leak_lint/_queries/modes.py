"""What a program runs on, and whether a statement is eager, traced or in graph mode."""

from __future__ import annotations

from functools import cached_property
from typing import TypeVar

from tf_leak_lint._analysis.domain.events import Event, Mode
from tf_leak_lint._analysis.domain.paths import (
    branches_around,
    calls_since,
    can_both_run,
)
from tf_leak_lint._analysis.domain.values import NoneValue, Unknown
from tf_leak_lint._analysis.interpreter.evaluation import Evaluation
from tf_leak_lint._evidence import Runtime
from tf_leak_lint._libraries.keras import events as keras
from tf_leak_lint._libraries.keras import layers, versions
from tf_leak_lint._libraries.keras.names import BACKEND_VARIABLE, LEGACY_VARIABLE
from tf_leak_lint._libraries.python.environment import SetsEnvironment
from tf_leak_lint._libraries.tensorflow import events as tf
from tf_leak_lint._queries.timeline import Moment, Timeline

E = TypeVar("E", bound=Event)
_BACKENDS = ("tensorflow", "jax", "torch")
_MAX_SIGNS = 30  # one that holds is enough, and the first few nearly always do


class Modes(Timeline):
    def __init__(
        self, evaluation: Evaluation, declared: Runtime, legacy_keras: bool | None
    ) -> None:
        super().__init__(evaluation)
        self.evaluation = evaluation
        self._declared = declared
        self._legacy_keras = legacy_keras
        self._settings: dict[type[Event], list[Event]] = {}

    def settings(self, kind: type[E]) -> list[E]:
        """The events of a kind that outlasts an import, with those of the imported modules."""
        if kind not in self._settings:
            imported = filter(None, self.evaluation.imports.values())
            logs = [self._recorded_events, *(record.events for record in imported)]
            self._settings[kind] = [event for log in logs for event in log.get(kind, ())]
        return [event for event in self._settings[kind] if isinstance(event, kind)]

    def holds_at(self, signs: list[E], moment: Moment | None) -> bool:
        """A module that may be imported in place of another says nothing of that other."""
        conditional = self.evaluation.conditional_imports
        unit = moment.site.unit if moment else self.record.unit
        apt = [s for s in signs if s.site.unit is unit or s.site.unit.path not in conditional]
        path = moment.path if moment else None
        return any(can_both_run(sign.path, path) for sign in apt[:_MAX_SIGNS])

    @cached_property
    def runtime(self) -> Runtime:
        """What the code itself says beats what the project declares."""
        tensorflow, version, backend = self._declared
        if self._needs_version_1():
            tensorflow = tensorflow if self._declared.series[:1] == (1,) else "1"
            version = None if self._declared.keras_major == 3 else version
        if len(majors := self._majors(self.settings(keras.PicksKeras))) == 1:
            major = majors.pop()
            version = version if (version or "").startswith(major) else major
        elif self._switches_to_keras_2():
            version = version if (version or "").startswith("2") else "2"
        elif Runtime(tensorflow, version).keras_major is None and self._needs_keras_2():
            version = "2"
        if picked := self._picked_backends:
            backend = picked[0] if len(set(picked)) == 1 and picked[0] in _BACKENDS else None
        # A tape works on no other back end.
        return Runtime(tensorflow, version, None if self.events(tf.OpensTape) else backend)

    def runtime_at(self, moment: Moment) -> Runtime:
        """What TensorFlow itself traces runs on TensorFlow, whatever Keras runs on."""
        trace = moment.context.trace
        is_tensorflows = trace is not None and trace.tracer != layers.TRACER
        return self.runtime._replace(backend=None) if is_tensorflows else self.runtime

    def _majors(self, names: list[tf.NamesVersion] | list[keras.PicksKeras]) -> set[str]:
        return {name.major for name in names if self.holds_at([name], None)}

    def _needs_version_1(self) -> bool:
        """Against a declared version 2, only a name that no test guards counts."""
        names = self.settings(tf.NamesVersion)
        return self._majors(names) == {"1"} and (
            self._declared.series[:1] != (2,) or any(map(self._is_unconditional, names))
        )

    def _is_unconditional(self, sign: Event) -> bool:
        return not branches_around(sign.path) and sign.site.unit is self.record.unit

    def _needs_keras_2(self) -> bool:
        """Whether the program does something that raises an error on Keras 3."""
        calls = filter(versions.fails_on_keras_3, self.events(*versions.TELLING))
        signs: list[Event] = [*self.settings(keras.NeedsKeras2), *calls]
        return self.holds_at(signs, None)

    def _switches_to_keras_2(self) -> bool:
        """The variable changes `tf.keras`, and not `import keras`."""
        values = [str(value).lower() for value in self._values_of(LEGACY_VARIABLE)]
        is_set = values[0] in ("1", "true") if values else self._legacy_keras
        return bool(is_set) and not self.settings(keras.NamesKerasPackage)

    @property
    def may_switch_to_keras_2(self) -> bool:
        """The project requires `tf-keras`, which its users may put in the place of `tf.keras`."""
        is_chosen = any([self.settings(keras.NamesKerasPackage), self.settings(keras.PicksKeras)])
        return self._legacy_keras is None and not is_chosen

    def _values_of(self, variable: str) -> list[object]:
        """What the code sets it to. The checked file runs first, so it beats its imports."""
        settings = [
            event
            for event in self.settings(SetsEnvironment)
            if (name := event.arguments.get(0)) is not None and name.constant == variable
        ]
        own = [event for event in settings if event.site.unit is self.record.unit]
        values = [event.arguments.get(1) for event in own or settings]
        return [value and value.constant for value in values]

    @cached_property
    def _picked_backends(self) -> list[str]:
        given = [event.arguments.get(0, "backend") for event in self.settings(keras.PicksBackend)]
        constants = [value and value.constant for value in given]
        return list(map(str, [*constants, *self._values_of(BACKEND_VARIABLE)]))

    @property
    def may_leave_tensorflow(self) -> bool:
        """Whether Keras is, or may be, told to run on another back end."""
        picks_another = any(backend != "tensorflow" for backend in self._picked_backends)
        return picks_another or not self.runtime.on_tensorflow

    @cached_property
    def shows_eager(self) -> bool:
        """Whether the program does something that works only with eager execution."""
        if self.settings(tf.EnablesEager):
            return True
        signs: list[Event] = [*self.events(tf.OpensTape), *self.events(tf.MakesCompiled)]
        signs += [
            event
            for event in self.events(tf.LeavesTensorFlow)
            if event.name == "numpy" and not isinstance(event.subject.base, Unknown)
        ]
        return not self.holds_at(self.settings(tf.DisablesEager), None) and any(
            tf.entered_graph(sign.context) is None for sign in signs
        )

    @cached_property
    def _graph_signs(self) -> list[Event]:
        return [*self.settings(tf.DisablesEager), *self.settings(tf.NeedsGraphMode)]

    def shows_graph_mode(self, moment: Moment) -> bool:
        """Whether code outside any `with graph` adds to the default graph."""
        if self.shows_eager:
            return False
        return self.runtime.series[:1] == (1,) or self.holds_at(self._graph_signs, moment)

    def in_graph_mode(self, moment: Moment) -> bool:
        context = moment.context
        return context.mode is not Mode.TRACED and (
            tf.entered_graph(context) is not None or self.shows_graph_mode(moment)
        )

    def is_eager(self, moment: Moment) -> bool:
        return moment.context.mode is Mode.EAGER and not self.in_graph_mode(moment)

    @cached_property
    def is_eager_by_choice(self) -> bool:
        return bool(self.settings(tf.RunsFunctionsEagerly))

    def is_traced(self, moment: Moment) -> bool:
        """Whether the code really runs only once, to make a graph."""
        trace = moment.context.trace
        if trace is None or moment.context.mode is not Mode.TRACED:
            return False
        if trace.tracer != layers.TRACER:
            return trace.call is None or not self.is_eager_by_choice
        if self.runtime.backend == "torch" or self.is_eager_by_choice:
            return False
        if _is_stepped_by_hand(moment, trace.start):
            return False
        # A layer that is explored by itself may be part of any of the models.
        models = {owner.base for owner in trace.owners if "keras.Model" in owner.base.types}
        chosen = self.settings(keras.ChoosesEager)
        return not any(not models or event.subject.base in models for event in chosen)


def _is_stepped_by_hand(moment: Moment, trace_start: int) -> bool:
    """Whether it is in a `train_step` that `fit` cannot use, which passes data and needs logs."""
    outermost = calls_since(moment.path, trace_start)[-1:]
    for call in outermost:
        if call.function.name in ("train_step", "test_step"):
            required = [one for one in call.function.positional if one.default is None]
            takes_data = len(required) <= 2 <= len(call.function.positional) or call.function.star
            return not takes_data or (
                call.result is not None and isinstance(call.result.base, NoneValue)
            )
    return False
