"""Follows a value back through the layers, ops and pipelines that made it.

A lineage is one way from where sight ends to the value. Branches and merges give a value several,
and a fact holds of the value only if it holds of them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    JOINED,
    NO_LAYOUT,
    SHAPE,
    SLICED,
    UNPACKED,
    Constant,
    Data,
    Member,
    NoneValue,
    Number,
    Union,
    Unknown,
    Value,
    Why,
)
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.keras import applications
from tf_leak_lint._libraries.keras.events import UsesModel
from tf_leak_lint._libraries.keras.layers import BODY, STACK
from tf_leak_lint._libraries.keras.values import BatchSequence, Callback, Layer, Stack
from tf_leak_lint._libraries.making import Body, Made, MadeUnknown, Making
from tf_leak_lint._libraries.sklearn import FOLD, FORWARD_FOLD
from tf_leak_lint._libraries.tensorflow.events import LoadsDataset, MakesDataset
from tf_leak_lint._libraries.tensorflow.values import EITHER, Dataset, Tensor, Variable, dataset_of
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._source import ir

T = TypeVar("T")
Keys = tuple[Constant, ...]  # which item of a tuple or dict is meant, the outermost first
# Stages that no library's function stands for.
UNSEEN, INPUT, GATHER, SPLIT, COLUMN = "<unseen>", "Input", "<gather>", "<split>", "<column>"
_CHANGED = "<changed>"
_MAX_LINEAGES = 12
_MAX_DEPTH = 300
_MAX_STAGES = 1500


class Stage(NamedTuple):
    """One layer, op or method on the way."""

    name: str  # bare: `Dense`, `softmax`, `Divide`
    value: Value  # what it gave, or else the layer
    arguments: Arguments = NO_ARGUMENTS  # without the data
    qualified: str = ""
    made: Moment | None = None
    owner: Value | None = None  # the scaler, sampler or generator whose method it is
    keys: Keys = ()  # which part of its result this is


Lineage = tuple[Stage, ...]  # from the first stage to the last


def agreed(answers: Iterable[T]) -> T | None:
    """The one answer that all the lineages give, if they do."""
    every = list(answers)
    return every[0] if every and every.count(every[0]) == len(every) else None


def making_of(value: Value | None) -> Making | None:
    base = value and value.base
    return base.making if isinstance(base, (Made, MadeUnknown)) else None


def _unseen(value: Value, keys: Keys = ()) -> list[Lineage]:
    return [(Stage(UNSEEN, value, keys=keys),)]


def _then(lineages: list[Lineage], stage: Stage) -> list[Lineage]:
    return [(*lineage, stage) for lineage in lineages]


def _joined(
    later: list[Lineage], earlier: Callable[[Stage], list[Lineage] | None]
) -> list[Lineage]:
    """Continues each lineage with what `earlier` says came before its first stage."""
    found: list[Lineage] = []
    for lineage in later:
        before = earlier(lineage[0])
        rest = lineage[1:] if lineage[0].name == UNSEEN else lineage
        found += [lineage] if before is None else [(*one, *rest) for one in before]
    is_small = len(found) <= _MAX_LINEAGES and all(len(one) <= _MAX_STAGES for one in found)
    return found if is_small else [(Stage(UNSEEN, one[0].value), *one[1:]) for one in later]


class Lineages:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[tuple[Value, Keys], list[Lineage]] = {}
        self._depth = 0

    def of(self, value: Value, *keys: Constant) -> list[Lineage]:
        """Of a data set, `keys` choose the part of its elements: 0 for inputs, 1 for labels."""
        base = value.base
        found = self._as_made(base, keys)
        return _then(found, Stage(_CHANGED, base)) if base in self._updated else found

    @cached_property
    def _updates(self) -> dict[Value, Value]:
        """What `x /= 255` gives, with the array that it changes in place for all who hold it."""
        found: dict[Value, Value] = {}
        for write in self._program.writes:
            result = write.value
            if isinstance(write.statement, ir.Update) and isinstance(result, Data):  # noqa: SIM102
                if not isinstance(result, Tensor) and result.sources:
                    changed = result.sources[0].base
                    is_row = changed.operator == INDEXED and len(changed.sources) == 1
                    found[result] = changed.sources[0].base if is_row else changed
        return found

    @cached_property
    def _updated(self) -> set[Value]:
        return set(self._updates.values())

    def _as_made(self, base: Value, keys: Keys) -> list[Lineage]:
        if (base, keys) not in self._known:
            self._known[base, keys] = _unseen(base, keys)  # a list may be made from itself
            self._depth += 1
            found = self._find(base, keys) if self._depth < _MAX_DEPTH else []
            if 0 < len(found) <= _MAX_LINEAGES:
                self._known[base, keys] = found
            if isinstance(base, Data) and self._program.insertions(base):
                found = self._overwritten(base, self._known[base, keys])
                self._known[base, keys] = found if len(found) <= _MAX_LINEAGES else _unseen(base)
            self._depth -= 1
        return self._known[base, keys]

    def _overwritten(self, base: Value, before: list[Lineage]) -> list[Lineage]:
        """Of an array or a table into which something is stored."""
        if self._depth >= _MAX_DEPTH:
            return before
        if before[0][-1].name in operations.BUFFERS:
            return self._inserted(base)
        stored = [write.value for write in self._program.insertions(base)]
        scaled = [value for value in stored if _is_from_scaler(value)]  # `table[columns] = ...`
        return _then(self.of(scaled[-1]) if scaled else before, Stage(_CHANGED, base))

    def _of_each(self, values: Iterable[Value], keys: Keys) -> list[Lineage]:
        return [lineage for value in values for lineage in self.of(value, *keys)]

    def _find(self, base: Value, keys: Keys) -> list[Lineage]:
        if isinstance(base, Union) or base.operator == JOINED:
            return self._of_each(base.sources, keys)
        if (dataset := dataset_of(base)) is not None:
            return self._of_dataset(dataset, keys)
        if isinstance(base, Collection):
            return self._of_collection(base, keys)
        if isinstance(base, BatchSequence):
            runs = [run for run in self._program.record.calls if run.receiver is base]
            batches = [run.result for run in runs if run.function.name == "__getitem__"]
            return self._of_each(filter(None, batches[:1]), keys)
        if base.operator in (UNPACKED, INDEXED, SLICED):
            return self._of_piece(base, keys)
        if (making := making_of(base)) is not None:
            return self._of_call(base, making.name, making.operands, keys, making)
        if isinstance(base, Member):
            return self._of_member(base, keys)
        if base.operator and base.operator != SHAPE:
            return self._of_arithmetic(base)
        holder = base.sources[0].base if base.sources else None
        if isinstance(base, Variable):
            return (
                _then(self.of(holder), Stage("identity", base)) if isinstance(holder, Data) else []
            )
        if dataset_of(holder) is not None and not isinstance(base, Unknown):  # an element
            return self.of(base.sources[0], *keys)
        if isinstance(holder, Layer) and isinstance(base, Tensor):
            return self._of_output(holder, whole=True)
        if isinstance(base, Tensor) and isinstance(holder, Data) and base.layout is NO_LAYOUT:
            return self.of(holder, *keys)  # it has gone into a `tf.function`, or come out of one
        return self._of_unknown(base, keys) if isinstance(base, Unknown) else []

    def _of_unknown(self, base: Unknown, keys: Keys) -> list[Lineage]:
        if base.why is Why.PARAMETER:
            uses = [use for use in self._program.events(UsesModel) if base in use.predictions]
            return self.through(uses[0].subject, uses[0].stack) if uses else []
        event = self._unknown_calls.get(base)
        if base.why is Why.LIBRARY and base.name:
            given = event.arguments if event else Arguments(base.sources)
            return self._of_call(base, base.name, given, keys, event)
        if event is not None and isinstance(method := event.subject.base, Member):
            given = event.arguments.bound_to(method.sources[0])
            return self._of_call(base, method.key, given, keys, event)
        return []

    @cached_property
    def _unknown_calls(self) -> dict[Value, Event]:
        return {event.result: event for event in self._program.settings(CallsUnknown)}

    def _of_collection(self, base: Collection, keys: Keys) -> list[Lineage]:
        if base.operator == SLICED:
            return self._of_piece(base, ())
        contents = self._program.heap.contents(base)
        if keys and keys[0] in contents.entries:
            return self.of(contents.entries[keys[0]], *keys[1:])
        if keys and type(keys[0]) is int and 0 <= keys[0] < len(contents.items or ()):
            return self.of((contents.items or ())[keys[0]], *keys[1:])
        keys = keys if isinstance(base, Series) else ()
        inserted = self._inserted(base, keys)
        given = (base.initial if inserted else contents).members()
        return self._gathered(base, given, keys) + inserted

    def _inserted(self, whole: Value, keys: Keys = ()) -> list[Lineage]:
        return [
            lineage
            for write in self._program.insertions(whole)
            for lineage in _then(self.of(write.value, *keys), Stage(GATHER, whole, made=write))
        ]

    def _gathered(self, whole: Value, parts: list[Value], keys: Keys = ()) -> list[Lineage]:
        return _then(self._of_each(dict.fromkeys(parts), keys), Stage(GATHER, whole))

    def _of_piece(self, base: Value, keys: Keys) -> list[Lineage]:
        whole, *indices = base.sources
        item = None if base.operator == SLICED else base.layout.item
        if item is not None and (base.operator == UNPACKED or self._is_tuple(whole.base)):
            return self.of(whole, item, *keys)
        for index in indices:
            fold = index.base.sources[0] if index.base.operator == UNPACKED else None
            if (made := making_of(fold)) is not None and made.name in (FOLD, FORWARD_FOLD):
                part = (index.base.layout.item or 0,)
                return _then(
                    self.of(whole), Stage(SPLIT, base, Arguments([index]), made=made, keys=part)
                )
        stage = Stage(base.operator, base, Arguments(indices), made=making_of(base))
        return _then(self.of(whole), stage)

    def _is_tuple(self, base: Value) -> bool:
        if isinstance(base, Unknown) and base.why is Why.PARAMETER:
            return True
        making = making_of(base)
        is_element = bool(base.sources) and dataset_of(base.sources[0]) is not None
        return is_element or (making is not None and making.name.endswith(operations.GIVE_TUPLES))

    def _of_member(self, base: Member, keys: Keys) -> list[Lineage]:
        holder = base.sources[0]
        if base.key.startswith("["):
            text = base.key[1:-1]
            key: Constant = int(text) if text.isdecimal() else text.strip("'\"")
            if self._is_tuple(holder):
                return self.of(holder, key, *keys)
            return _then(
                self.of(holder), Stage(INDEXED if key == text or key != str(key) else COLUMN, base)
            )
        if base.key in ("output", "outputs") and (model := model_around(holder)) is not None:
            return self._of_output(model, whole=False)
        is_view = base.key in operations.VIEWS
        return _then(self.of(holder), Stage(base.key, base)) if is_view else []

    def _of_arithmetic(self, base: Value) -> list[Lineage]:
        data = [one for one in base.sources if not isinstance(one.base, Number)]
        if not data:
            return []
        others = [one for one in base.sources if one is not data[0]]
        is_turned = base.sources[0] is not data[0] and base.operator not in ("Add", "Multiply")
        stage = Stage(base.operator + "Into" * is_turned, base, Arguments(others))
        before = self._as_made(data[0].base, ()) if base in self._updates else self.of(data[0])
        return _then(before, stage)

    def _of_call(
        self, base: Value, qualified: str, given: Arguments, keys: Keys, made: Making | Event | None
    ) -> list[Lineage]:
        name, positional = qualified.rpartition(".")[2], list(given.positional)
        owner = positional.pop(0) if given.is_bound and name in operations.TAKE_DATA else None
        stage = Stage(name, base, given, qualified, made, owner, keys)
        if name in operations.RUN_LAYERS and owner is not None:
            data = Arguments(positional, given.keywords).get(0, "inputs", "x")
            return self._of_layer_call(stage, owner, data)
        if (
            name in operations.SOURCES
            or qualified.startswith("sklearn.datasets.")
            or (name in operations.RANDOM_SOURCES and not given.is_bound)
        ):
            return [(stage,)]
        position, inner = 0, keys[:0]
        if qualified.endswith(operations.GIVE_TUPLES) and keys and type(keys[0]) is int:
            is_split = name == "train_test_split"
            position, part = divmod(keys[0], 2) if is_split else (keys[0], 0)
            stage = stage._replace(name=SPLIT if is_split else name, keys=(part,))
            position, inner = position if position < len(positional) else 0, keys[1:]
        data = Arguments(positional, given.keywords).get(position, *operations.DATA_KEYWORDS)
        if data is None:  # a function that a pipeline maps is given the element out of our sight
            return _then(_unseen(base), stage) if given.is_open else [(stage,)]
        stage = stage._replace(arguments=Arguments(positional[1:], given.keywords, given.is_open))
        if name == "append" and len(positional) > 1:
            return _then(self._gathered(base, positional[:2]), stage)
        return _then(self.of(data, *inner), stage)

    def _of_layer_call(self, stage: Stage, layer: Value, data: Value | None) -> list[Lineage]:
        state = stage.made.state if isinstance(stage.made, Making) else None
        if state is not None and not _is_stack(state):  # its own `call` was followed
            return self.of(state, *stage.keys)
        before = self.of(data, *([0] if dataset_of(data) else [])) if data else _unseen(stage.value)
        found = _joined(self.through(layer, state, stage.keys), lambda s: _at_input(s, before))
        # How the layer was called, as with `training=False`, goes with its stages.
        return _then(found, stage._replace(owner=layer))

    def through(self, layer: Value, stack: Value | None = None, keys: Keys = ()) -> list[Lineage]:
        """From a layer's or model's input to its output. `stack` has what was added to it."""
        base, heap = original_of(self._program, layer), self._program.heap
        self._depth += 1
        try:
            if self._depth >= _MAX_DEPTH:
                return _unseen(base)
            if isinstance(base, Union):
                return [one for side in base.sources for one in self.through(side, stack, keys)]
            if not isinstance(base, Layer):
                return self._through_function(base)
            if base.maker == "keras.Sequential" and not _has_own_call(base):
                return self._through_stack(base, stack or heap.value(base, STACK))
            if isinstance(body := heap.value(base, BODY), Body):
                return self._through_body(body, keys, lambda _, __: [(Stage(INPUT, base),)])
            return self._through_layer(base, keys)
        finally:
            self._depth -= 1

    def _through_function(self, base: Value) -> list[Lineage]:
        if (making := making_of(base)) is not None and making.name.endswith(INPUT):
            return self.of(base)
        if (model := model_around(base)) is not None and applications.family_of(model):
            return self._of_output(model, whole=False)  # its layers are copied one by one
        name = base.name if isinstance(base, (External, Unknown)) else ""
        return [(Stage(INPUT, base), Stage(name.rpartition(".")[2], base, qualified=name))]

    def _through_layer(self, layer: Layer, keys: Keys) -> list[Lineage]:
        if layer.of_class is not None or not layer.maker:
            return [(Stage(INPUT, layer), Stage("", layer))]
        if layer.maker in ("keras.Model", "keras.Functional"):
            outputs = layer.settings.get(1, "outputs", "output")
            return self.of(outputs, *keys) if outputs else _unseen(layer)
        is_copy = layer.class_name in ("TimeDistributed", "clone_model", "multi_gpu_model")
        if is_copy and (inner := layer.settings.get(0, "layer", "model")):
            return self.through(inner)
        stage = Stage(layer.class_name, layer, layer.settings, layer.maker)
        wired = layer.settings.get(None, "input_tensor") if applications.family_of(layer) else None
        if wired is not None and not isinstance(wired.base, NoneValue):
            return _then(self.of(wired), stage)
        return [(Stage(INPUT, layer), stage)]

    def _through_stack(self, model: Layer, stack: Value | None) -> list[Lineage]:
        base = stack and stack.base
        if base is None or (isinstance(base, Stack) and not base.is_known):
            return _unseen(model)
        if (base, ()) not in self._known:
            if isinstance(base, Union):
                found = [one for side in base.sources for one in self._through_stack(model, side)]
            elif base.sources:
                found = self._after(self._through_stack(model, base.sources[-1]), base.sources[0])
            else:
                found = self._through_list(model)
            self._known[base, ()] = found if len(found) <= _MAX_LINEAGES else _unseen(model)
        return self._known[base, ()]

    def _through_list(self, model: Layer) -> list[Lineage]:
        """The layers that a sequential model was made with."""
        given = model.settings.get(0, "layers")
        listed = given.base if given else None
        items = self._program.heap.contents(listed).items if isinstance(listed, Series) else None
        if given is not None and items is None:
            return _unseen(model)
        found: list[Lineage] = [(Stage(INPUT, model),)]
        for layer in items or ():
            found = self._after(found, layer)
        return found

    def _after(self, before: list[Lineage], layer: Value) -> list[Lineage]:
        own = self.through(layer)
        if len(before) * len(own) > _MAX_LINEAGES:
            before = _unseen(layer.base)
        return _joined(own, lambda first: _at_input(first, before))

    def _of_output(self, holder: Layer, *, whole: bool) -> list[Lineage]:
        model = model_around(holder)
        if model is None or not model.maker or "keras.Model" not in model.types:
            return []
        found = self.through(model)
        return found if whole and model is holder else _then(found, Stage("", holder))

    def _through_body(
        self, body: Body, keys: Keys, argument: Callable[[int | None, Keys], list[Lineage]]
    ) -> list[Lineage]:
        """`argument` has the lineages of the parameter at a position, or of the only one."""

        def before(first: Stage) -> list[Lineage] | None:
            if first.name != UNSEEN:
                return None
            if first.value in body.parameters:
                position = body.parameters.index(first.value)
                return argument(position if len(body.parameters) > 1 else None, first.keys)
            return argument(None, keys) if making_of(first.value) and not body.parameters else None

        return _joined(self.of(body.sources[0], *keys), before)

    def _of_dataset(self, dataset: Dataset, keys: Keys) -> list[Lineage]:
        made, name = dataset.made, dataset.stage.rpartition(".")[2]
        if dataset.stage == EITHER:
            return self._of_each(dataset.upstream, keys)
        if made is None:
            return _unseen(dataset, keys)
        stage = Stage(name, dataset, made.arguments, dataset.stage, made, made.subject, keys)
        given = made.arguments.get(0, "x", "tensors", "data", "datasets")
        if isinstance(made, LoadsDataset):
            is_fed = name in operations.LOAD_ARRAYS and given is not None and keys[:1] != (1,)
            return _then(self.of(given), stage) if is_fed and given else [(stage,)]
        if name in ("from_tensor_slices", "zip") and given is not None:
            several = made.arguments.positional
            if len(several) > 1 and keys and type(keys[0]) is int and keys[0] < len(several):
                return _then(self.of(several[keys[0]], *keys[1:]), stage)
            return _then(self.of(given, *keys), stage)
        if "." in dataset.stage:
            return [(stage,)]
        if name == "concatenate":
            return _then(self._gathered(dataset, list(dataset.upstream), keys), stage)
        before = dataset.upstream[0]
        if name == "map" and isinstance(made, MakesDataset) and isinstance(made.body, Body):

            def element(position: int | None, inner: Keys) -> list[Lineage]:
                return self.of(before, *([] if position is None else [position]), *inner)

            return _then(self._through_body(made.body, keys, element), stage)
        return _then(self.of(before, *keys), stage)


def _is_from_scaler(value: Value) -> bool:
    made = making_of(value)
    owner = made.operands.positional[0].base if made and made.operands.is_bound else None
    return isinstance(owner, Unknown) and bool(operations.SCALERS.match(owner.name))


def _at_input(first: Stage, before: list[Lineage]) -> list[Lineage] | None:
    return before if first.name == INPUT else None


def _is_stack(state: Value) -> bool:
    base = state.base
    return isinstance(base.sources[0].base if isinstance(base, Union) else base, Stack)


def _has_own_call(layer: Layer) -> bool:
    return layer.of_class is not None and layer.of_class.defines("call")


def original_of(program: Program, model: Value) -> Value:
    """The model that was last saved under the path from which this one is loaded, or itself."""
    base = model.base
    if not isinstance(base, Layer) or base.class_name != "load_model":
        return base
    path = base.settings.get(0, "filepath")
    for use in reversed(program.between(0, base.born, UsesModel) if path else ()):
        given = [use.arguments] if use.name == "save" else []
        given += [one.base.settings for one in use.listeners if isinstance(one.base, Callback)]
        saved = [to for each in given if (to := each.get(0, "filepath"))]
        if path and any(identity(to) == identity(path) for to in saved):
            return use.subject.base
    return base


def identity(path: Value, depth: int = 8) -> object:
    """Equal for two paths that are put together alike, as by `os.path.join(root, "train")`."""
    base = path.base
    if depth and base.operator in ("Divide", "Add") and path.constant is None:
        return tuple([identity(part, depth - 1) for part in base.sources])
    return base if path.constant is None else path.constant


def model_around(value: Value) -> Layer | None:
    """The layer or model itself, or the model of which it is `layers[n]` or `get_layer(...)`."""
    base = value.base
    while not (isinstance(base, Layer) and base.maker):
        is_part = isinstance(base, (Layer, Series)) or base.operator in (INDEXED, SLICED, UNPACKED)
        if not is_part or not base.sources:
            return None
        base = base.sources[0].base
    return base
