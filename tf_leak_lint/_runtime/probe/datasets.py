"""What can be known of a `tf.data.Dataset` without reading it."""

from typing import Any, Optional

from .arrays import elements
from .patching import loaded

OPS = "tensorflow.python.data.ops"
_ENDLESS = -1
_BYTES_PER_TENSOR = 100  # besides its data


def constant(tensor: Any) -> Any:
    if tensor is None:
        return None
    return loaded("tensorflow.python.framework.tensor_util", "constant_value")(tensor)


def cardinality(dataset: Any) -> Optional[int]:
    if not loaded("tensorflow", "executing_eagerly")() or not hasattr(dataset, "cardinality"):
        return None
    count = int(dataset.cardinality())
    return count if count >= _ENDLESS else None


def _batch_size(dataset: Any) -> Optional[int]:
    while dataset is not None:
        size = constant(vars(dataset).get("_batch_size"))
        if size is not None:
            return int(size)
        dataset = next(iter(dataset._inputs()), None)
    return None


def element_bytes(dataset: Any) -> Optional[int]:
    """None for strings and for open dimensions, other than that of a batch."""
    total = 0
    specs = getattr(dataset, "element_spec", None)
    for spec in loaded("tensorflow.python.util.nest", "flatten")(specs):
        if type(spec).__name__ != "TensorSpec" or spec.shape.dims is None:
            return None
        shape = spec.shape.as_list()
        if shape and shape[0] is None:
            shape[0] = _batch_size(dataset)
        if None in shape or spec.dtype.name in ("string", "variant"):
            return None
        total += elements(shape) * spec.dtype.size + _BYTES_PER_TENSOR
    return total
