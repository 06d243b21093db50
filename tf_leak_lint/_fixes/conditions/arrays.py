"""What is certain of the data that a model is given: that it is arrays, and how many rows."""

from __future__ import annotations

from collections.abc import Iterable

from tf_leak_lint._analysis.domain.aliases import Likely, Picked, aliases, loads
from tf_leak_lint._analysis.domain.collections import Collection, Series
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    JOINED,
    SLICED,
    UNPACKED,
    Data,
    NoneValue,
    Number,
    Rows,
    Unknown,
    Value,
)
from tf_leak_lint._fixes.conditions.dtypes import ARITHMETIC
from tf_leak_lint._fixes.conditions.evaluated import Result, Results
from tf_leak_lint._fixes.conditions.operands import members
from tf_leak_lint._fixes.conditions.process import Process
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.python.iteration import COLUMN
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Dataset, DatasetIterator, Tensor
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir

_GIVE_ARRAYS = ("numpy.", "cv2.", "keras.datasets.", "keras.applications.", "skimage.")
_ONLY_ARRAYS_HAVE = ("to_numpy", "numpy")  # a sparse matrix has `reshape` too
_MAKE_A_SHAPE = ("zeros", "ones", "empty", "rand", "randn", "randint", "integers", "normal")
_SIZED_BY = {"choice": 1, "reshape": 1}  # the position among the sources


class Arrays:
    def __init__(
        self, program: Program, results: Results, *, trusts_defaults: bool = False
    ) -> None:
        """With `trusts_defaults`, a command-line option is taken to have its default."""
        self._size = _likely if trusts_defaults else _certain
        self._program, self._results = program, results
        self._are: dict[Value, bool] = {}
        self._rows: dict[Value, float | None] = {}

    def are_arrays(self, value: Value) -> bool:
        """An array or a tensor, or one for each of a model's inputs."""
        for option in self._on_any_pass(value):
            is_nest = isinstance(option, Collection) and not self._program.changes(option)
            if isinstance(option, Collection) and (not is_nest or option.initial.typical):
                return False
            parts = members(self._program, option) if is_nest else [option]
            if not parts or not all(map(self._is_array, parts)):
                return False
        return True

    def _on_any_pass(self, value: Value) -> list[Value]:
        found: dict[Value, None] = {}
        pending = [value]
        for each in pending:
            for option in options(each):
                found[option.base] = None
                rebound = [w.value for x in loads(option) if x.key is None for w in x.cell.writes]
                pending += [
                    later
                    for later in rebound
                    if later not in pending and self._is_later(later, option)
                ]
        return [base for base in found if not isinstance(base, NoneValue)] or list(found)

    def _is_later(self, written: Value, read: Value) -> bool:
        return written.born >= read.base.born

    def _is_array(self, value: Value) -> bool:
        return all(map(self._is_array_base, self._on_any_pass(value)))

    def _is_array_base(self, base: Value) -> bool:
        if base not in self._are:
            self._are[base] = True  # what is made from itself is what it was
            made = self._results.origin(base) if isinstance(base, Tensor) else None
            is_sparse = in_graphs.is_sparse((made and self._results.library_name(made)) or "")
            is_known = isinstance(base, (Array, Tensor)) and not is_sparse
            self._are[base] = is_known or (isinstance(base, Unknown) and self._shows_array(base))
        return self._are[base]

    def _shows_array(self, value: Unknown) -> bool:
        made = self._results.origin(value)
        method = _callee(made)
        if value.name.startswith(_GIVE_ARRAYS) or method in _ONLY_ARRAYS_HAVE:
            return not value.name.startswith("pandas.") or method in _ONLY_ARRAYS_HAVE
        if made and isinstance(made.node, ir.Subscript):
            index = self._results.value(made, made.node.indices[0])
            if index is not None and isinstance(index.base, NoneValue):
                return True
        if value.operator in (SLICED, INDEXED, UNPACKED) or method in ("astype", "copy", "reshape"):
            return self._is_array(value.sources[0])
        data = [source for source in value.sources if not isinstance(source.base, Number)]
        if value.operator == JOINED:
            return all(map(self._is_array, data))
        return value.operator in ARITHMETIC and bool(data) and all(map(self._is_array, data))

    def most_rows(self, value: Value) -> float | None:
        return _largest(map(self._rows_of, self._on_any_pass(value)))

    def _rows_of(self, base: Value) -> float | None:
        if base not in self._rows:
            self._rows[base] = 0
            self._rows[base] = self._count(base)
        return self._rows[base]

    def _count(self, base: Value) -> float | None:
        if isinstance(base, Collection):  # of inputs, which all have as many rows
            return next(filter(None, map(self.most_rows, members(self._program, base))), None)
        if not isinstance(base, Data):
            return None
        if base.layout.rows is Rows.ONE:
            return 1
        data = [source for source in base.sources if not isinstance(source.base, Number)]
        if base.operator == JOINED or base.operator in ARITHMETIC:
            return _largest(map(self.most_rows, data))
        if base.operator == UNPACKED or (
            data and isinstance(data[0].base, (Dataset, DatasetIterator))
        ):
            return self._batch_size(base)
        if base.operator == INDEXED and base.layout.sampled:
            return self.most_rows(base.sources[-1])
        if base.operator == COLUMN:
            draws = [a.index for a in aliases(base.sources[0]) if isinstance(a, Picked)]
            return self._size(draws[0].sources[-1]) if draws and draws[0].layout.sampled else None
        if base.operator == SLICED:
            return _window(base)
        return self._rows_from_call(base)

    def _batch_size(self, element: Value) -> float | None:
        while element.operator == UNPACKED:
            element = element.sources[0].base
        source = element.sources[0].base if element.sources else None
        dataset = source.dataset if isinstance(source, DatasetIterator) else source
        while isinstance(dataset, Dataset) and dataset.stage in _KEEP_BATCHES:
            dataset = dataset.upstream[0]
        if not isinstance(dataset, Dataset) or dataset.stage != "batch" or dataset.made is None:
            return None
        return self._size(dataset.made.arguments.get(0, "batch_size"))

    def _rows_from_call(self, base: Value) -> float | None:
        made = self._results.origin(base)
        name = _callee(made)
        given = list(base.sources)
        if name.startswith("predict") and len(given) > 1:
            return self.most_rows(given[1])
        is_same_shape = base.layout.extent == tuple(given[:1]) and not base.layout.joined
        if given and is_same_shape and name != "expand_dims":
            first = given[0].base
            return self._length(first) if isinstance(first, Series) else self.most_rows(given[0])
        if name in _MAKE_A_SHAPE and base.layout.extent:
            return self._size(base.layout.extent[0])
        if name in _SIZED_BY and len(given) > _SIZED_BY[name]:
            size = given[_SIZED_BY[name]]
            items = size.base.initial.items if isinstance(size.base, Series) else None
            return self._size(items[0] if items else size)
        return None

    def _length(self, series: Series) -> float | None:
        """The evaluator's count, unless an option that the user may override decides it."""
        counted = self._program.heap.contents(series).cardinality
        iterables = [loop.iterable for loop in counted.filled_by if loop.iterable]
        if len(iterables) < len(counted.filled_by):
            return None
        deciding = self._program.ancestry(iterables, lambda part: not isinstance(part.base, Array))
        is_open = any(
            isinstance(part, Likely)
            and isinstance(part.base, Number)
            and part.estimate == counted.size
            for part in deciding
        )
        return None if is_open or len(iterables) > 1 else counted.size


def certain_arrays(program: Program) -> Arrays:
    return Arrays(program, program.ask(Process).results)


def arrays_by_default(program: Program) -> Arrays:
    return Arrays(program, program.ask(Process).results, trusts_defaults=True)


_KEEP_BATCHES = ("prefetch", "cache", "repeat", "shuffle", "take", "skip")


def _callee(made: Result | None) -> str:
    """The last word of what is called."""
    function = made.node.function if made and isinstance(made.node, ir.Call) else None
    return ir.name_of(function)


def _certain(number: Value | None) -> float | None:
    constant = None if number is None else number.constant
    return constant if isinstance(constant, int) and constant > 0 else None


def _likely(number: Value | None) -> float | None:
    """The default of an option that nothing sets again."""
    is_steady = number is not None and all(len(load.cell.writes) <= 1 for load in loads(number))
    return _certain(number.base) if number and is_steady else None


def _largest(counts: Iterable[float | None]) -> float | None:
    every = list(counts)
    known = [count for count in every if count is not None]
    return max(known) if known and len(known) == len(every) else None


def _window(piece: Value) -> float | None:
    """`n` for `rows[i : i + n]` and `rows[i * n : (i + 1) * n]`."""
    if not piece.layout.window or len(piece.sources) < 3:
        return None
    lower, upper = (bound.base for bound in piece.sources[1:3])
    for size, other in (upper.sources, upper.sources[::-1]) if len(upper.sources) == 2 else ():
        if upper.operator == "Add" and other.base is lower:
            return _certain(size)
        is_scaled = upper.operator == lower.operator == "Multiply" and _is_successor(other, lower)
        if is_scaled and any(factor.constant == size.constant for factor in lower.sources):
            return _certain(size)
    return None


def _is_successor(number: Value, product: Value) -> bool:
    terms = number.base.sources if number.base.operator == "Add" else ()
    factors = {factor.base for factor in product.sources}
    return any(term.constant == 1 for term in terms) and any(t.base in factors for t in terms)
