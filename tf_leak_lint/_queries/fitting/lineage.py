"""Follows a value back through the layers, ops and pipelines that made it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Collection, Series, Table
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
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
    Number,
    Union,
    Unknown,
    Value,
    Why,
)
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.keras.events import UsesModel
from tf_leak_lint._libraries.keras.values import BatchSequence, Layer, Stack
from tf_leak_lint._libraries.making import Body, Making
from tf_leak_lint._libraries.sklearn import FOLD, FORWARD_FOLD
from tf_leak_lint._libraries.tensorflow.events import LoadsDataset, MakesDataset
from tf_leak_lint._libraries.tensorflow.values import EITHER, Dataset, Tensor, Variable, dataset_of
from tf_leak_lint._queries.fitting.references import model_around
from tf_leak_lint._queries.fitting.stages import (
    COLUMN,
    GATHER,
    MAX_DEPTH,
    MAX_LINEAGES,
    SPLIT,
    Keys,
    Lineage,
    Stage,
    at_input,
    continued,
    followed_by,
    making_of,
    unseen,
)
from tf_leak_lint._queries.fitting.wiring import Wiring
from tf_leak_lint._source import ir

_CHANGED = "<changed>"


class Lineages(Wiring):
    def of(self, value: Value, *keys: Constant) -> list[Lineage]:
        """Of a data set, `keys` choose the part of its elements: 0 for inputs, 1 for labels."""
        base = value.base
        found = self._as_made(base, keys)
        return followed_by(found, Stage(_CHANGED, base)) if base in self._updated else found

    @cached_property
    def _updates(self) -> dict[Value, Value]:
        """What `x /= 255` gives, with the array that it changes in place for all who hold it."""
        return {
            result: result.sources[0].base
            for write in self._program.writes
            if isinstance(write.statement, ir.Update) and (result := write.value).sources
            if isinstance(result, Data) and not isinstance(result, Tensor)
        }

    @cached_property
    def _updated(self) -> set[Value]:
        """The arrays that may be changed in place, or replaced in their dict, in some way."""
        found = list(self._updates.values())
        for write in self._program.writes:
            holder = write.cell.holder
            if isinstance(holder, Table) and write.key is not None and write.key.constant is None:
                found += [entry.base for entry in holder.initial.members()]
            elif isinstance(holder, Data) and write.cell.name == "shape":
                found.append(holder)
        for call in self._program.events(CallsUnknown):
            is_dropped = call.site.node in getattr(call.site.statement, "values", ())
            if is_dropped and call.name.rpartition(".")[2] in operations.IN_PLACE:
                found += [value.base for value in call.arguments.values()]
        for changed in found:  # one of several arrays, or a row of one
            is_row = changed.operator == INDEXED and len(changed.sources) == 1
            if is_row or changed.operator == JOINED or isinstance(changed, Union):
                found += [part.base for part in changed.sources if part.base not in found]
        return set(found)

    def _as_made(self, base: Value, keys: Keys) -> list[Lineage]:
        if (base, keys) not in self._known:
            self._known[base, keys] = unseen(base, keys)  # a list may be made from itself
            self._depth += 1
            found = self._find(base, keys) if self._depth < MAX_DEPTH else []
            if 0 < len(found) <= MAX_LINEAGES:
                self._known[base, keys] = found
            if isinstance(base, Data) and self._program.insertions(base):
                found = self._overwritten(base, self._known[base, keys])
                self._known[base, keys] = found if len(found) <= MAX_LINEAGES else unseen(base)
            self._depth -= 1
        return self._known[base, keys]

    def _overwritten(self, base: Value, before: list[Lineage]) -> list[Lineage]:
        """Of an array or a table into which something is stored."""
        if self._depth >= MAX_DEPTH:
            return before
        if before[0][-1].name in operations.BUFFERS:
            return self._inserted(base)
        stored = [write.value for write in self._program.insertions(base)]
        scaled = [value for value in stored if _is_from_scaler(value)]  # `table[columns] = ...`
        return followed_by(self.of(scaled[-1]) if scaled else before, Stage(_CHANGED, base))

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
                followed_by(self.of(holder), Stage("identity", base))
                if isinstance(holder, Data)
                else []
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
            for lineage in followed_by(
                self.of(write.value, *keys), Stage(GATHER, whole, made=write)
            )
        ]

    def _gathered(self, whole: Value, parts: list[Value], keys: Keys = ()) -> list[Lineage]:
        return followed_by(self._of_each(dict.fromkeys(parts), keys), Stage(GATHER, whole))

    def _of_piece(self, base: Value, keys: Keys) -> list[Lineage]:
        whole, *indices = base.sources
        item = None if base.operator == SLICED else base.layout.item
        if item is not None and (base.operator == UNPACKED or self._is_tuple(whole.base)):
            return self.of(whole, item, *keys)
        for index in indices:
            fold = index.base.sources[0] if index.base.operator == UNPACKED else None
            if (made := making_of(fold)) is not None and made.name in (FOLD, FORWARD_FOLD):
                part = (index.base.layout.item or 0,)
                return followed_by(
                    self.of(whole), Stage(SPLIT, base, Arguments([index]), made=made, keys=part)
                )
        stage = Stage(base.operator, base, Arguments(indices), made=making_of(base))
        return followed_by(self.of(whole), stage)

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
            return followed_by(
                self.of(holder), Stage(INDEXED if key == text or key != str(key) else COLUMN, base)
            )
        if base.key in ("output", "outputs") and (model := model_around(holder)) is not None:
            return self._of_output(model, whole=False)
        if base.key == "target" and making_of(holder):  # of one of scikit-learn's data sets
            return self.of(holder, 1)
        is_view = base.key in operations.VIEWS
        return followed_by(self.of(holder), Stage(base.key, base)) if is_view else []

    def _of_arithmetic(self, base: Value) -> list[Lineage]:
        data = [one for one in base.sources if not isinstance(one.base, Number)]
        if not data:
            return []
        others = [one for one in base.sources if one is not data[0]]
        is_turned = base.sources[0] is not data[0] and base.operator not in ("Add", "Multiply")
        stage = Stage(base.operator + "Into" * is_turned, base, Arguments(others))
        before = self._as_made(data[0].base, ()) if base in self._updates else self.of(data[0])
        return followed_by(before, stage)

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
            return followed_by(unseen(base), stage) if given.is_open else [(stage,)]
        stage = stage._replace(arguments=Arguments(positional[1:], given.keywords, given.is_open))
        if name == "append" and len(positional) > 1:
            return followed_by(self._gathered(base, positional[:2]), stage)
        return followed_by(self.of(data, *inner), stage)

    def _of_layer_call(self, stage: Stage, layer: Value, data: Value | None) -> list[Lineage]:
        state = stage.made.state if isinstance(stage.made, Making) else None
        if state is not None and not _is_stack(state):  # its own `call` was followed
            return self.of(state, *stage.keys)
        before = self.of(data, *([0] if dataset_of(data) else [])) if data else unseen(stage.value)
        found = continued(self.through(layer, state, stage.keys), lambda s: at_input(s, before))
        # How the layer was called, as with `training=False`, goes with its stages.
        return followed_by(found, stage._replace(owner=layer))

    def _of_dataset(self, dataset: Dataset, keys: Keys) -> list[Lineage]:
        made, name = dataset.made, dataset.stage.rpartition(".")[2]
        if dataset.stage == EITHER:
            return self._of_each(dataset.upstream, keys)
        if made is None:
            return unseen(dataset, keys)
        stage = Stage(name, dataset, made.arguments, dataset.stage, made, made.subject, keys)
        given = made.arguments.get(0, "x", "tensors", "data", "datasets", "dataframe")
        if isinstance(made, LoadsDataset):
            if self._program.insertions(made.subject):  # `generator.mean = ...`
                stage = stage._replace(owner=None)
            is_fed = name in operations.LOAD_ARRAYS and given is not None and keys[:1] != (1,)
            return followed_by(self.of(given), stage) if is_fed and given else [(stage,)]
        if name in ("from_tensor_slices", "zip") and given is not None:
            several = made.arguments.positional
            if len(several) > 1 and keys and type(keys[0]) is int and keys[0] < len(several):
                return followed_by(self.of(several[keys[0]], *keys[1:]), stage)
            return followed_by(self.of(given, *keys), stage)
        if "." in dataset.stage:
            return [(stage,)]
        if name == "concatenate":
            return followed_by(self._gathered(dataset, list(dataset.upstream), keys), stage)
        before = dataset.upstream[0]
        if name == "map" and isinstance(made, MakesDataset) and isinstance(made.body, Body):

            def element(position: int | None, inner: Keys) -> list[Lineage]:
                return self.of(before, *([] if position is None else [position]), *inner)

            return followed_by(self._through_body(made.body, keys, element), stage)
        return followed_by(self.of(before, *keys), stage)


def _is_from_scaler(value: Value) -> bool:
    made = making_of(value)
    owner = made.operands.positional[0].base if made and made.operands.is_bound else None
    return isinstance(owner, Unknown) and bool(operations.SCALERS.match(owner.name))


def _is_stack(state: Value) -> bool:
    base = state.base
    return isinstance(base.sources[0].base if isinstance(base, Union) else base, Stack)
