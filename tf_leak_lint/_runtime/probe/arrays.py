"""The memory behind the arrays, tensors and images of the libraries that a program has loaded."""

import functools
import operator
from typing import Any, Callable, NamedTuple, Optional

from .layouts import ObjectLayout, module_name
from .patching import loaded

_TENSOR_OVERHEAD = 400  # a handle, a shape and an aligned buffer, for a scalar too


class Storage(NamedTuple):
    key: int  # the same for all that share it
    size: int
    holds_more: bool = False  # that cannot be weighed
    owner: Any = None  # an object of another kind that has the bytes


Weigher = Callable[[Any], Storage]


def weigher(layout: ObjectLayout) -> Optional[Weigher]:
    if "numpy" in layout.packages and issubclass(layout.kind, loaded("numpy", "ndarray") or ()):
        return _ndarray
    # The methods below are a library's own only as long as the class is.
    package = module_name(layout.kind).partition(".")[0]
    if package == "tensorflow" and layout.name == "EagerTensor":
        return _eager_tensor
    if package == "tensorflow" and layout.name == "ResourceVariable":
        return _variable
    if package == "torch" and layout.name in ("Tensor", "Parameter"):
        return _torch_tensor
    if package == "jaxlib" and layout.name == "ArrayImpl":
        return _jax_array
    return _image if package in ("PIL", "builtins") and layout.name == "ImagingCore" else None


def _ndarray(array: Any) -> Storage:
    """A view keeps all of its base alive."""
    ndarray = loaded("numpy", "ndarray")
    base = ndarray.base.__get__(array)
    while issubclass(type(base), ndarray):
        array, base = base, ndarray.base.__get__(base)
    if module_name(type(base)) == "mmap":
        return Storage(id(array), 0)
    if type(base) is bytes or type(base) is bytearray:
        return Storage(id(array), 0, owner=base)
    return Storage(id(array), ndarray.nbytes.__get__(array))


def _eager_tensor(tensor: Any) -> Storage:
    dtype = tensor.dtype
    if dtype.name in ("string", "variant", "resource"):
        return Storage(id(tensor), _TENSOR_OVERHEAD, holds_more=True)
    return Storage(id(tensor), elements(tensor._shape_tuple()) * dtype.size + _TENSOR_OVERHEAD)


def _variable(variable: Any) -> Storage:
    size = (variable.shape.num_elements() or 0) * variable.dtype.size
    return Storage(id(variable), size + _TENSOR_OVERHEAD)


def _torch_tensor(tensor: Any) -> Storage:
    """One that is part of a computation keeps the activations of all of it."""
    storage = tensor.untyped_storage()
    size = storage.nbytes() if tensor.device.type == "cpu" else 0
    return Storage(storage.data_ptr(), size + _TENSOR_OVERHEAD, tensor.grad_fn is not None)


def _jax_array(array: Any) -> Storage:
    return Storage(id(array), array.nbytes + _TENSOR_OVERHEAD)


def _image(core: Any) -> Storage:
    return Storage(id(core), elements(core.size) * (1 if core.mode in ("1", "L", "P") else 4))


def elements(shape: Any) -> int:
    return int(functools.reduce(operator.mul, shape, 1))
