"""What a value or a model's output is: its units, its activation and its rank."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tf_leak_lint._analysis.domain.collections import Series
from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import INDEXED, SLICED, NoneValue, Number, Rows, Value
from tf_leak_lint._libraries import operations
from tf_leak_lint._libraries.keras import applications
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.making import Making
from tf_leak_lint._libraries.tensorflow.values import Variable
from tf_leak_lint._queries.fitting.lineage import Lineages
from tf_leak_lint._queries.fitting.stages import (
    COLUMN,
    GATHER,
    SPLIT,
    UNSEEN,
    Lineage,
    Stage,
    agreed,
)
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir

LINEAR, SOFTMAX, SIGMOID = "linear", "softmax", "sigmoid"
_ACTIVATIONS = (LINEAR, SOFTMAX, SIGMOID, "relu", "tanh", "elu", "selu", "softplus", "log_softmax")
_CONVOLUTION = re.compile(r"(?:Separable)?[Cc]onv(?:olution)?(\d)[Dd](?:Transpose)?")
_KEEPS_RANK = re.compile(r"\w+Normalization|\w*Dropout\w*|(Leaky|P)ReLU|(Max|Av\w+)Pool\w+")
_ARITHMETIC = ("Add", "Subtract", "Multiply", "Divide", "Power", "Minus", "SubtractInto", "add")
_FLAT_TARGETS = re.compile(
    r"sklearn\.datasets\.(make_regression|load_diabetes|fetch_california\w+)"
)
_FLAT_LABELS = re.compile(r"keras\.datasets\.(mnist|fashion_mnist|\w+_housing|imdb|reuters)\.")


class Output(NamedTuple):
    """None is not known."""

    units: int | None = None  # along the last axis, which is not the batch's
    activation: str | None = None
    rank: int | None = None
    site: Site | None = None  # of the last layer or op that set its activation
    is_constant: bool = False  # a softmax over one unit
    is_squashed_twice: bool = False  # a softmax of a softmax
    name: object = None  # of the last layer, by which a dict of losses refers to it


_Describe = Callable[[Value], Output]


def output_of(program: Program, value: Value) -> Output:
    lineages = program.ask(Lineages)
    return described(lineages.of(value), lambda operand: described(lineages.of(operand)))


def described(lineages: Sequence[Lineage], describe: _Describe = lambda _: Output()) -> Output:
    """What all the lineages agree on. `describe` is asked about the other operand of a sum."""
    every = [_fold(lineage, describe) for lineage in lineages]
    return Output(
        agreed(one.units for one in every),
        agreed(one.activation for one in every),
        agreed(one.rank for one in every),
        every[0].site,
        all(one.is_constant for one in every),
        all(one.is_squashed_twice for one in every),
        agreed(map(_name, lineages)),
    )


def _name(lineage: Lineage) -> object:
    layers = [stage for stage in lineage if isinstance(stage.value, Layer)]
    given = layers[-1].arguments.get(None, "name") if layers else None
    return given and given.constant


def whole_number(value: Value | None) -> int | None:
    constant = value and value.constant
    return constant if type(constant) is int else None


def dimensions(value: Value | None) -> list[int | None] | None:
    """Of a shape that is written out."""
    base = value and value.base
    if isinstance(base, Number):
        return [whole_number(value)]
    items = base.initial.items if isinstance(base, Series) else None
    return None if items is None else [*map(whole_number, items)]


def _fold(lineage: Lineage, describe: _Describe) -> Output:
    output = Output()
    for stage in lineage:
        output = _after_layer(output, stage) or _after_op(output, stage, describe) or Output()
    return output


def _site(stage: Stage) -> Site | None:
    if isinstance(stage.value, Layer):
        return stage.value.site
    return stage.made.site if stage.made else None


def _activation_named(value: Value) -> str | None:
    base = value.base
    if isinstance(base, NoneValue):
        return LINEAR if value.exact else None
    name = value.constant
    if isinstance(base, (External, Layer)) and value.exact:
        name = base.name.rpartition(".")[2] if isinstance(base, External) else base.class_name
    return name.lower() if isinstance(name, str) and name.lower() in _ACTIVATIONS else None


def _activated(before: Output, activation: str | None, stage: Stage) -> Output:
    if activation == LINEAR and before.activation is not None:
        return before
    is_softmax = activation == SOFTMAX
    return Output(
        before.units,
        None if activation == LINEAR else activation,
        before.rank,
        _site(stage),
        is_constant=is_softmax and before.units == 1,
        is_squashed_twice=is_softmax and before.activation == SOFTMAX,
    )


def _with_units(stage: Stage, rank: int | None, activation_at: int | None) -> Output:
    given = stage.arguments
    units = whole_number(given.get(0, "units", "filters", "output_dim", "nb_filter"))
    units = None if "data_format" in given.keywords else units
    plain = Output(units, LINEAR, rank, _site(stage))
    if (activation := given.get(activation_at, "activation")) is None:
        return plain._replace(activation=None) if given.is_open else plain
    return _activated(plain, _activation_named(activation), stage)


def _after_layer(before: Output, stage: Stage) -> Output | None:
    name, given = stage.name, stage.arguments
    if shape := dimensions(given.get(None, "input_shape", "input_dim")):
        before = _of_shape([None, *shape])
    if name == "Dense" or stage.qualified == "tf.layers.dense":
        return _with_units(stage, before.rank, 1)
    if stage.qualified == "tf.contrib.layers.fully_connected":
        plain = Output(whole_number(given.get(0, "num_outputs")), LINEAR, before.rank, _site(stage))
        activation = given.get(1, "activation_fn")
        return _activated(plain, _activation_named(activation) if activation else None, stage)
    if convolution := _CONVOLUTION.fullmatch(name):
        is_layer = stage.qualified.startswith(("keras.layers.", "tf.layers."))
        return _with_units(stage, int(convolution[1]) + 2, None) if is_layer else None
    if name == "Activation" and (activation := given.get(0, "activation")):
        return _activated(before, _activation_named(activation), stage)
    if name.lower() in _ACTIVATIONS:
        axis = given.get(0, "axis", "dim") if name.lower() == SOFTMAX else None
        if axis is not None and axis.constant not in (-1, before.rank and before.rank - 1):
            before = Output(rank=before.rank)
        return _activated(before, name.lower(), stage)
    if name == "Flatten":
        return before if before.rank == 2 else before._replace(units=None, rank=2)
    if re.fullmatch(r"Global\w+Pool\w+", name):
        return before._replace(rank=2)
    if name != "Dropout" and _KEEPS_RANK.fullmatch(name):
        return Output(rank=before.rank)
    if name == "Bidirectional" and (inner := given.get(0, "layer")):  # noqa: SIM102
        if isinstance(wrapped := inner.base, Layer):
            name, given = wrapped.class_name, wrapped.settings
    if name in ("LSTM", "GRU", "SimpleRNN"):
        sequences = given.get(None, "return_sequences")
        rank = {False: 2, True: 3}.get(sequences.constant is True if sequences else False)
        return Output(rank=rank if sequences is None or sequences.constant is not None else None)
    if name == "Reshape":
        return _reshaped(before, [None, *(dimensions(given.get(0, "target_shape")) or [None])])
    if isinstance(layer := stage.value, Layer) and stage.qualified:
        if applications.family_of(layer) and applications.has_top(layer):
            classes, top = given.get(None, "classes"), given.get(None, "classifier_activation")
            plain = Output(whole_number(classes) if classes else 1000, LINEAR, 2, layer.site)
            return _activated(plain, _activation_named(top) if top else SOFTMAX, stage)
        if applications.family_of(layer) and (pooling := given.get(None, "pooling")):
            return Output(rank=2) if isinstance(pooling.constant, str) else None
    return None


def _of_shape(shape: Sequence[int | None] | None) -> Output:
    if not shape:
        return Output()
    return Output(shape[-1] if len(shape) > 1 and shape[-1] != -1 else None, None, len(shape))


def _reshaped(before: Output, shape: Sequence[int | None] | None) -> Output:
    units, _, rank, *_ = _of_shape(shape)
    return before._replace(units=units, rank=rank)


def _shifted(before: Output, by: int) -> Output:
    rank = None if before.rank is None else before.rank + by
    return before._replace(rank=rank, units=before.units if rank is None or rank > 1 else None)


def _after_op(before: Output, stage: Stage, describe: _Describe) -> Output | None:
    name, given = stage.name, stage.arguments
    if name == "Input" and (shape := dimensions(given.get(0, "shape"))):
        return _of_shape([None, *shape])
    if name in operations.KEEP_ALL or name == SPLIT:
        is_rearranged = name == "map" and not stage.qualified  # pandas's
        return None if is_rearranged else before
    if name in _ARITHMETIC:
        scalars = (Number, Variable)  # a bias has as many units as what it is added to
        others = [describe(one) for one in given.positional if not isinstance(one.base, scalars)]
        is_alike = all(one.rank and (one.units, one.rank) == before[:3:2] for one in others)
        return Output(before.units, None, before.rank, before.site) if is_alike else None
    if name in ("matmul", "MatrixMultiply") and len(given.values()) == 1:
        weights = (
            describe(given.values()[0]) if isinstance(given.values()[0].base, Variable) else None
        )
        is_matrix = weights is not None and weights.rank == 2
        return Output(weights.units, None, 2, _site(stage)) if weights and is_matrix else None
    if operations.REDUCES.fullmatch(name):
        is_of_rows = before.rank == 2 and whole_number(given.get(0, "axis")) in (1, -1)
        return Output(rank=1) if is_of_rows and len(given.values()) == 1 else None
    if name == GATHER:
        is_listed = isinstance(stage.value, Series) and before.rank == 0
        is_listed = is_listed and len(stage.value.sources) > 1  # one number broadcasts harmlessly
        return Output(rank=1) if is_listed else None
    if name == "reshape":
        sizes = given.positional or list(given.keywords.values())[:1]
        shape = dimensions(sizes[0]) if len(sizes) == 1 else [*map(whole_number, sizes)]
        is_sure = len(sizes) != 1 or shape != [None]
        return _reshaped(before, shape if is_sure else None)
    if name in ("ravel", "flatten"):
        return _reshaped(before, [None])
    if name == "squeeze":
        is_flat = before.units == 1 and before.rank == 2
        return _reshaped(before, [None] if is_flat else None)
    if name == "expand_dims":
        axis = whole_number(given.get(0, "axis"))
        is_last = axis is not None and axis in (-1, before.rank)
        return _shifted(before, 1)._replace(units=1 if is_last and before.rank else None)
    if name in ("batch", "from_tensor_slices"):
        return _shifted(before, 1 if name == "batch" else -1)
    if name in (INDEXED, SLICED):
        return _indexed(before, stage)
    return _of_source(before, stage)


def _of_source(before: Output, stage: Stage) -> Output | None:
    name, given = stage.name, stage.arguments
    if name == UNSEEN:
        return Output(rank=0) if isinstance(stage.value.constant, (int, float)) else None
    if name in (COLUMN, "pop"):
        is_frame = getattr(stage.value, "name", "").startswith("pandas.read_")
        return Output(rank=1) if is_frame else None
    if name == "load_data":
        is_flat = stage.keys[1:] == (1,) and _FLAT_LABELS.match(stage.qualified)
        return Output(rank=1) if is_flat else None
    if _FLAT_TARGETS.fullmatch(stage.qualified):
        return Output(rank=1) if stage.keys == (1,) and "n_targets" not in given.keywords else None
    if name in ("arange", "linspace"):
        return Output(rank=1)
    if name in ("rand", "randn"):
        return _of_shape([*map(whole_number, given.positional)])
    if name == "placeholder":
        return _of_shape(dimensions(given.get(1, "shape")))
    if name in ("zeros", "ones"):
        return _of_shape(dimensions(given.get(0, "shape")))
    if stage.qualified.startswith(("numpy.random.", "tf.random", "tf.truncated")):
        position = 0 if name == "random" or stage.qualified.startswith("tf.") else 2
        return _of_shape(dimensions(given.get(position, "size", "shape")))
    return None


def _indexed(before: Output, stage: Stage) -> Output | None:
    made = stage.made
    node = made.site.node if made else None
    if stage.name == INDEXED and not made and not stage.arguments.positional:
        is_item = stage.value.layout.item is None and stage.value.operator == INDEXED
        return before._replace(rank=before.rank and before.rank - 1) if is_item else None
    if not isinstance(made, Making) or not isinstance(node, ir.Subscript):
        return None
    values = iter(made.operands.positional[2:])
    kinds = [None if isinstance(one, ir.Slice) else next(values).base for one in node.indices]
    if not all(kind is None or isinstance(kind, (Number, NoneValue)) for kind in kinds):
        return None
    added = sum(isinstance(kind, NoneValue) for kind in kinds)
    taken = sum(isinstance(kind, Number) for kind in kinds)
    rank = before.rank and before.rank + added - taken
    if len(kinds) == 1:  # some rows, or one
        return before._replace(rank=rank)
    is_column = isinstance(kinds[-1], NoneValue) and len(kinds) - added == before.rank
    return Output(1 if is_column else None, None, rank)


def argmax_over_one_unit(program: Program, pick: Event) -> Output | None:
    """The output, if the call surely takes its `argmax` along an axis of one unit."""
    is_method = "." not in pick.name
    given = pick.arguments.bound_to(pick.subject) if is_method else pick.arguments
    if (scores := given.get(0, "a", "input", "x")) is None:
        return None
    lineages = program.ask(Lineages).of(scores)
    output, axis = described(lineages), given.get(1, "axis")
    if output.units != 1 or output.site is None:
        return None
    # With no rank in sight, a model of plain layers is one of rows.
    is_plain = not any(map(_has_steps, lineages))
    is_row = all(lineage[-1].name == INDEXED for lineage in lineages)
    rank = output.rank or (2 - is_row if is_plain else None)
    if axis is None and pick.name.startswith(("numpy.", "argmax")):  # over all of it
        is_alone = rank == 2 and all(map(_predicts_one_row, lineages))
        return output if is_alone or (is_row and rank == 1) else None
    position = whole_number(axis)
    return output if position is not None and position in (-1, rank and rank - 1) else None


def _has_steps(lineage: Lineage) -> bool:
    """Whether a layer shows that each row may be a sequence or a picture."""
    layers = [stage.name for stage in lineage if isinstance(stage.value, Layer)]
    return not all(re.fullmatch(r"Input\w*|Dense|Dropout|Activation|Batch\w+", n) for n in layers)


def _predicts_one_row(lineage: Lineage) -> bool:
    made = lineage[-1].made
    given = made.operands.get(1, "x") if isinstance(made, Making) else None
    while given is not None and given.base.layout.rows is not Rows.ONE:  # as after `x / 255`
        given = next(iter(given.base.layout.extent), None) if given.base.operator else None
    return given is not None
