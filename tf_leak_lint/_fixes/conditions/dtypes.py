"""The dtype of a tensor, where it is a float and the code shows which."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from tf_leak_lint._analysis.domain.aliases import loads
from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.objects import External
from tf_leak_lint._analysis.domain.values import INDEXED, JOINED, SLICED, UNPACKED, Number, Value
from tf_leak_lint._fixes.conditions.evaluated import Result, Results
from tf_leak_lint._libraries.keras.values import Layer, Loss
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Tape, Tensor, Variable
from tf_leak_lint._source import ir

FLOATS = ("float32", "float64")
ARITHMETIC = frozenset(
    {"Add", "Subtract", "Multiply", "Divide", "Power", "Minus", "MatrixMultiply"}
)
_KEEP_DTYPE = ARITHMETIC | {INDEXED, SLICED, UNPACKED, JOINED}


class Dtypes:
    def __init__(
        self, results: Results, of_layers: str | None, gives_floatx: Callable[[Layer], bool]
    ) -> None:
        self._gives_floatx = gives_floatx
        self._results = results
        self.of_layers = of_layers
        self._known: dict[Value, str | None] = {}

    def of(self, value: Value) -> str | None:
        base = value.base
        if base not in self._known:
            self._known[base] = None
            if isinstance(base, Tensor):
                self._known[base] = self._anew(base)
            elif isinstance(base, Variable) and len(base.sources) == 1:
                self._known[base] = self._of_variable(base.sources[0].base)
        return self._known[base]

    def unify(self, operands: Sequence[Value]) -> None:
        """Tensors in one arithmetic operation have one dtype, or it would have raised."""
        dtype, pending = self._first(operands), list(operands)
        for value in pending if dtype else ():
            if isinstance(base := value.base, Tensor) and self.of(base) is None:
                self._known[base] = dtype
                pending += base.sources if base.operator in ARITHMETIC - {"Divide"} else ()

    def _of_variable(self, source: Value) -> str | None:
        """From its first value, or from the layer whose weight it is."""
        if isinstance(source, Number):
            return "float32" if source.is_float else None
        return self.of_layers if isinstance(source, Layer) else self.of(source)

    def _anew(self, tensor: Tensor) -> str | None:
        maker = tensor.sources[0].base if tensor.sources else None
        if isinstance(maker, Layer):
            return self.of_layers if self._gives_floatx(maker) else None
        if tensor.operator in _KEEP_DTYPE:
            is_part = tensor.operator in (INDEXED, SLICED)
            return self._first(tensor.sources[:1] if is_part else tensor.sources)
        if isinstance(maker, Tape) and len(tensor.sources) > 2:
            variables = tensor.sources[2].base
            held = variables.initial.members() if isinstance(variables, Collection) else [variables]
            dtypes = {self.of(variable) for variable in held}
            return dtypes.pop() if len(dtypes) == 1 else None
        if isinstance(maker, Loss):
            return self.of_layers if self._first(tensor.sources[2:3]) == self.of_layers else None
        made = self._results.origin(tensor)
        name = made and self._results.library_name(made)
        return self._of_op(made, name, tensor) if made and name else None

    def _of_op(self, made: Result, name: str, tensor: Tensor) -> str | None:
        assert isinstance(made.node, ir.Call)
        given, named = made.node.arguments, dict(made.node.keywords)
        takes_dtype = in_graphs.casts(name) or in_graphs.converts(name) or name in _DTYPE_SECOND
        dtype = named.get("dtype") or (given[1] if takes_dtype and len(given) > 1 else None)
        if dtype is not None:
            return dtype_named(self._results.value(made, dtype))
        if in_graphs.converts(name) and given:
            source = self._results.value(made, given[0])
            if source is not None and isinstance(source.base, Array):
                return self._of_array(source)
        if in_graphs.defaults_to_float32(name):
            return "float32" if len(given) <= 2 and "on_value" not in named else None
        if in_graphs.matches_dtypes(name):
            return self._first(tensor.sources)
        if in_graphs.is_loss(name) or "cross_entropy" in name:
            predictions = named.get("logits") or named.get("y_pred") or next(iter(given[1:]), None)
            value = self._results.value(made, predictions)
            return self.of(value) if value else None
        return self._first(tensor.sources[:1]) if in_graphs.keeps_dtype(name) else None

    def _of_array(self, value: Value) -> str | None:
        """Of `rows.astype(dtype)` and its parts, if no name on the way is ever bound to another."""
        if any(len(load.cell.writes) > 1 for load in loads(value)):
            return None
        array = value.base
        if array.operator in (INDEXED, SLICED):
            return self._of_array(array.sources[0])
        made = self._results.origin(array)
        if made is None or not isinstance(made.node, ir.Call):
            return None
        is_cast = (
            isinstance(made.node.function, ir.Attribute) and made.node.function.name == "astype"
        )
        dtype = next(iter(made.node.arguments), None) if is_cast else None
        return dtype_named(self._results.value(made, dtype))

    def _first(self, values: Iterable[Value]) -> str | None:
        return next(filter(None, map(self.of, values)), None)


_DTYPE_SECOND = ("tf.ones", "tf.zeros")


def dtype_named(dtype: Value | None) -> str | None:
    if dtype is None:
        return None
    name = dtype.base.name if isinstance(dtype.base, External) else str(dtype.constant)
    return next((each for each in FLOATS if name.rpartition(".")[2] == each), None)
