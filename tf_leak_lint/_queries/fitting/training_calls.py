"""The description of a training call: what reached `compile` and `fit`, and what it logs."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Collection, Series, Table
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event, NotFollowed
from tf_leak_lint._analysis.domain.heap import Change
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Guard, branches_around, can_both_run
from tf_leak_lint._analysis.domain.values import JOINED, SLICED, NoneValue, Unknown, Value, Why
from tf_leak_lint._libraries.keras import monitors
from tf_leak_lint._libraries.keras.events import (
    Compiles,
    Fits,
    FitsGenerator,
    MakesCallback,
    UsesModel,
)
from tf_leak_lint._libraries.keras.monitors import COMPILE_KEYWORDS, Monitor
from tf_leak_lint._libraries.keras.values import Callback, Compilation, Loss, Metric, Model
from tf_leak_lint._queries.fitting.models import ModelDescription
from tf_leak_lint._queries.fitting.outputs import Output
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import during

_OWN_STEPS = ("train_step", "test_step", "compute_loss", "compute_metrics", "compile", "fit")


class LossFunction(NamedTuple):
    kind: str | None  # `binarycrossentropy`, or None if it is not one of Keras's own
    from_logits: bool | None
    value: Value

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("categoricalcrossentropy", "sparsecategoricalcrossentropy")


def loss_function(value: Value, call: Arguments | None = None) -> LossFunction:
    """`call` has the arguments of a loss that is a function, if it is called in sight."""
    base = value.base
    given = base.settings if isinstance(base, Loss) else call or Arguments()
    switch = given.get(0 if isinstance(base, Loss) else 2, "from_logits")
    from_logits = switch.constant if switch else None if given.is_open else False
    known = from_logits if isinstance(from_logits, bool) else None
    return LossFunction(monitors.kind_of(value), known, value)


def has_own_steps(model: Value) -> bool:
    """Then Keras does not decide what the loss is given, nor what is logged."""
    owner = class_of(model)
    return owner is not None and (owner.has_unknown_base or any(map(owner.defines, _OWN_STEPS)))


def _surely_meet(first: Event, second: Event) -> bool:
    """Each may lie in a branch, unless the two are apart: their tests may exclude each other."""
    one, other = (set(branches_around(event.path)) for event in (first, second))
    return (one <= other or other <= one) and can_both_run(first.path, second.path)


def _is_in_sight(listener: Value) -> bool:
    owner = class_of(listener)
    return isinstance(listener.base, Callback) and not (owner and owner.has_unknown_base)


def _is_given(value: Value | None) -> bool:
    return value is not None and not (isinstance(value.base, NoneValue) and value.exact)


class Compiled:
    """What reached `compile`. None is not known."""

    def __init__(self, program: Program, arguments: Arguments) -> None:
        self._heap = program.heap
        self.arguments = arguments
        self.optimizer = arguments.get(0, "optimizer")

    def _listed(self, value: Value | None) -> list[Value] | None:
        if value is None or not _is_given(value):
            return None if self.arguments.is_open else []
        if not isinstance(value.base, Collection):
            return [value]
        items = self._heap.contents(value.base).items if isinstance(value.base, Series) else None
        return None if items is None else list(items)

    @property
    def losses(self) -> list[LossFunction] | None:
        given = self._listed(self.arguments.get(1, "loss"))
        return None if given is None else [*map(loss_function, given)]

    def loss_of(self, position: int, output: Output) -> LossFunction | None:
        given, weights = self.arguments.get(1, "loss"), self.arguments.get(None, "loss_weights")
        if weights is not None and any(one.estimate == 0 for one in weights.base.sources):
            return None  # that of an output which is only looked at
        if given is not None and isinstance(table := given.base, Table):
            entries = self._heap.contents(table).entries
            named = entries.get(output.name) if isinstance(output.name, str) else None
            return loss_function(named) if named else None
        losses = self.losses or []
        position = 0 if len(losses) == 1 else position
        return losses[position] if position < len(losses) else None

    @property
    def metrics(self) -> list[Value] | None:
        plain = self._listed(self.arguments.get(2, "metrics"))
        weighted = self._listed(self.arguments.get(None, "weighted_metrics"))
        return None if plain is None or weighted is None else plain + weighted


class TrainingCall:
    def __init__(self, program: Program, event: UsesModel) -> None:
        self._program = program
        self.event = event
        self.model = ModelDescription(program, event.subject, event)
        self._is_fit = isinstance(event, Fits)

    @property
    def compiled(self) -> Compiled | None:
        """None if it was compiled out of sight, or in one of several ways."""
        made = self.event.compilation
        return Compiled(self._program, made.arguments) if isinstance(made, Compilation) else None

    @property
    def data(self) -> Value | None:
        return self.event.arguments.get(0, "x", "generator")

    @property
    def validation_data(self) -> Value | None:
        given = self.event.arguments.get(7 if self._is_fit else 5, "validation_data")
        return given if _is_given(given) else None

    @property
    def splits_off_validation(self) -> bool:
        share = self.event.arguments.get(6 if self._is_fit else None, "validation_split")
        return share is not None and _is_given(share) and share.constant != 0

    @property
    def may_validate(self) -> bool:
        is_open = self.event.arguments.is_open
        return is_open or self.validation_data is not None or self.splits_off_validation

    @property
    def epochs(self) -> float | None:
        """How many this one call runs."""
        given = self.event.arguments
        last = given.get(3 if self._is_fit else 2, "epochs", "nb_epoch")
        first = given.get(None, "initial_epoch")
        if given.is_open or last is None:
            return None if given.is_open else 1
        if first is not None and last.base.operator == "Add":  # `epochs=done + 1`
            parts = [part for part in last.base.sources if part.base is not first.base]
            last, first = (parts[0], None) if len(parts) == 1 else (last, first)
        end, start = last.constant, first.constant if first else 0
        is_known = isinstance(end, (int, float)) and isinstance(start, (int, float))
        return float(end or 0) - float(start or 0) if is_known else None

    @cached_property
    def monitors(self) -> list[tuple[MakesCallback, Monitor]]:
        """The callbacks among its own that watch a key."""
        given = {listener.base for listener in self.event.listeners}
        if self._may_drop_listeners():
            return []
        return [
            (made, monitor)
            for made in self._program.events(MakesCallback)
            if made.result in given and _surely_meet(made, self.event)
            if self._program.heap.value(made.result, "monitor") is None
            if (monitor := monitors.monitor_of(made.result))
        ]

    def _may_drop_listeners(self) -> bool:
        """Of a list that is sliced or shortened, it is not known which items are left."""
        given = self.event.arguments.get(5 if self._is_fit else 4, "callbacks")
        return given is not None and any(
            part.operator == SLICED
            or any(write.change is Change.REMOVE for write in self._program.changes(part))
            for part in self._program.ancestry([given], lambda one: isinstance(one.base, Series))
        )

    @property
    def may_log_more(self) -> bool:
        """Whether the program's own code may add keys to the logs."""
        event = self.event
        others = [one for one in event.listeners if monitors.may_write_logs(one)]
        is_followed = isinstance(event.subject.base, Model) and all(map(_is_in_sight, others))
        is_edited = bool(others) and (not is_followed or self._hooks_edit_their_arguments())
        compiled = self.compiled
        is_own = compiled is not None and not compiled.arguments.keywords.keys() <= COMPILE_KEYWORDS
        return is_edited or is_own or has_own_steps(event.subject)

    def _hooks_edit_their_arguments(self) -> bool:
        program, event = self._program, self.event
        touched = [write.cell.holder for write in during(program.writes, event.time, event.end)]
        for call in program.within(event, CallsUnknown, NotFollowed):
            touched += [option.base for one in call.arguments.values() for option in options(one)]
            touched += call.subject.base.sources if call.name in ("update", "setdefault") else ()
        return any(
            isinstance(one, Unknown) and (one.why is Why.PARAMETER or one.operator == JOINED)
            for one in touched
        )

    @cached_property
    def metric_keys(self) -> list[str] | None:
        """What its metrics are logged as, without `val_` or the name of an output."""
        program, compiled = self._program, self.compiled
        metrics = compiled.metrics if compiled else None
        keys = [*map(monitors.key_of, metrics or ())]
        is_renamed = any(program.heap.value(one.base, "__name__") for one in metrics or ())
        if metrics is None or None in keys or is_renamed or self._has_metrics_inside():
            return None
        return None if program.mentions_any("add_metric") else [key for key in keys if key]

    def _has_metrics_inside(self) -> bool:
        own = [one for one in (self.model.model, *self.model.layers) if class_of(one)]
        held = [cell.value for layer in own for cell in self._program.heap.cells(layer)]
        return any(value is not None and isinstance(value.base, Metric) for value in held)

    def may_log(self, key: str) -> bool:
        """Keras before 2.3 logs the metric `accuracy` as `acc`, which is left to the caller."""
        bare = key.removeprefix(monitors.VALIDATION)
        if self.may_log_more:
            return True
        if bare != key and not self.may_validate:
            return False
        if bare in monitors.ALWAYS_LOGGED or self.metric_keys is None:
            return True
        outputs = self.model.outputs
        is_prefixed = outputs is not None and len(outputs) > 1
        names = [] if is_prefixed else [bare]
        if outputs is None or is_prefixed:
            names += [bare[index + 1 :] for index, letter in enumerate(bare) if letter == "_"]
        names.append(bare.removeprefix("weighted_") if not is_prefixed else "")
        logged = ["loss", *self.metric_keys]
        return any(monitors.may_be_same_key(name, one) for name in names for one in logged)


def training_calls(program: Program) -> list[TrainingCall]:
    fits: list[UsesModel] = [*program.model_events(Fits, FitsGenerator)]
    return [TrainingCall(program, event) for event in fits]


def compilations(program: Program) -> list[tuple[Compiles, Compiled, ModelDescription]]:
    """Those of models whose steps are Keras's own."""
    return [
        (event, Compiled(program, event.arguments), ModelDescription(program, event.subject, event))
        for event in program.model_events(Compiles)
        if not has_own_steps(event.subject) and not _may_be_meant_for_another(program, event)
    ]


def _may_be_meant_for_another(program: Program, event: Compiles) -> bool:
    """One of several models is compiled in a branch, whose test may rule this one out."""
    around = event.path and event.path.parent
    same = program.at_node(event.site.node, Compiles)
    is_one_of_several = any(e is not event and e.path and e.path.parent is around for e in same)
    is_chosen = isinstance(event.path, Guard) and bool(event.path.conditions)
    return is_one_of_several and is_chosen and bool(branches_around(around))
