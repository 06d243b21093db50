"""The program's variables, and the short sketches by which values are compared."""

import functools
import os
import sys
import types
import weakref
from typing import Any, Callable, Dict, Optional, Set, Tuple

from ..frames import UserCode

# A prime, so that no layer's width lines the elements of one unit up in one bucket.
_BUCKETS = 251

Sketch = bytes  # of doubles


@functools.lru_cache(maxsize=256)
def _signs(count: int) -> Any:
    return sys.modules["numpy"].random.RandomState(count).randint(0, 2, count) * 2.0 - 1


def sketch(array: Any) -> Optional[Sketch]:
    """Sums of the elements with fixed random signs, which keep distances. None if not numbers."""
    numpy: Any = sys.modules["numpy"]
    flat = numpy.asarray(array).reshape(-1)
    if flat.dtype.kind in "OSU":
        return None
    if flat.dtype.kind == "c":
        flat = numpy.concatenate([flat.real, flat.imag])
    if flat.dtype.kind != "f":
        flat = flat.astype("float64")
    rows = flat.size // _BUCKETS
    if not rows:
        return bytes(flat.astype("float64").tobytes())
    table, rest = flat[: rows * _BUCKETS].reshape(rows, _BUCKETS), flat[rows * _BUCKETS :]
    with numpy.errstate(all="ignore"):
        sums = numpy.einsum("i,ij->j", _signs(rows), table, dtype="float64", casting="unsafe")
        sums[: rest.size] += rest
    return bytes(sums.tobytes())


def read(variable: Any) -> Any:
    """Without showing the variable to a tape that is recording."""
    ops: Any = sys.modules["tensorflow.python.ops.gen_resource_variable_ops"]
    return ops.read_variable_op(variable.handle, variable.dtype).numpy()


def precision(dtype: Any) -> float:
    """The relative size of one rounding, or 0 for whole numbers."""
    sizes = {"bfloat16": 2.0**-7, "float16": 2.0**-10, "float64": 2.0**-52}
    return sizes.get(dtype.name, 2.0**-23) if dtype.is_floating or dtype.is_complex else 0.0


def _is_bookkeeping(frame: Optional[types.FrameType], variable: Any, user: UserCode) -> bool:
    """Whether it is an optimizer's, or a counter or a metric that Keras makes for `fit`.

    They come and go with harmless changes, and what matters of them shows in the weights.
    """
    is_metrics = False
    while frame is not None and not user.owns(frame.f_code.co_filename):
        owner = frame.f_locals.get("self")
        kinds = {kind.__name__ for kind in type(owner).__mro__}
        if kinds & {"Optimizer", "OptimizerV2", "_BaseOptimizer", "BaseOptimizer", "Callback"}:
            return True
        if "Model" in kinds or "Trainer" in kinds:
            is_counter = variable.dtype.is_integer and variable.shape.rank == 0
            return is_metrics or (is_counter and frame.f_code.co_name != "add_weight")
        is_metrics = is_metrics or "Metric" in kinds
        if "Layer" in kinds and not is_metrics:
            return False
        frame = frame.f_back
    return False


class Variables:
    def __init__(self, user: UserCode, write: Callable[..., None], nudge: float) -> None:
        self._user, self._write, self._nudge = user, write, nudge
        self._live: Dict[int, Tuple[Any, Optional[Sketch]]] = {}  # a weak reference, the last value
        self._numbers: Dict[int, int] = {}  # by the variable's `id`
        self._count = 0
        self._nudges = 0
        self.has_new = False

    def on_made(self, variable: Any) -> None:
        caller = sys._getframe(1)
        if _is_bookkeeping(caller, variable, self._user):
            return
        name = variable.name.rpartition(":")[0]
        place = self._user.nearest(caller)
        if place is not None and name in ("Variable", "variable", "total", "count"):
            name = f"{name} of {os.path.basename(place.f_code.co_filename)}:{place.f_lineno}"
        shape = tuple(variable.shape) if variable.shape.rank is not None else ()
        number, self._count = self._count, self._count + 1
        self._write("variable", name, shape, precision(variable.dtype), bool(variable.trainable))
        self._live[number] = weakref.ref(variable), None
        self._numbers[id(variable)] = number
        self.has_new = True

    def numbers_of(self, values: Any) -> Set[int]:
        """Keras 3 wraps TensorFlow's variables in its own."""
        inner = (getattr(value, "_value", value) for value in values)
        return {self._numbers[id(each)] for each in inner if id(each) in self._numbers}

    def changes(self) -> Dict[int, Optional[Sketch]]:
        """The values that are not what they last were; None for a variable that is gone."""
        self.has_new = False
        changed: Dict[int, Optional[Sketch]] = {}
        for number, (reference, last) in list(self._live.items()):
            variable = reference()
            if variable is None:
                changed[number] = None
                del self._live[number]
                continue
            try:
                value = read(variable)
            except Exception:  # it is not initialized yet, or belongs to a graph
                continue
            now = sketch(value)
            if now != last:
                if self._nudge and variable.trainable and variable.dtype.is_floating:
                    now = sketch(self._nudged(variable, value))
                changed[number] = now
                self._live[number] = reference, now
        self._numbers = {id(each()): number for number, (each, _) in self._live.items()}
        return changed

    def _nudged(self, variable: Any, value: Any) -> Any:
        """Round it differently, to learn how far training carries such an error."""
        numpy: Any = sys.modules["numpy"]
        self._nudges += 1
        signs = numpy.random.RandomState(self._nudges).randint(-1, 2, value.shape, "int8")
        size = self._nudge * max(precision(variable.dtype), 2.0**-40)
        nudged = (value * (1 + size * signs)).astype(value.dtype)
        variable.assign(nudged, read_value=False)
        return nudged
