"""Look into an object without running any code that its class defines.

Only slots of types written in C are called, and each read is one call, so that another thread
cannot change a collection halfway through it.
"""

import collections
import itertools
import types
from typing import Any, Dict, List, Optional, Tuple

_TYPE = vars(type)
_SLOTS = (types.GetSetDescriptorType, types.MemberDescriptorType)
_C_METHOD = type(list.append)
_COLLECTIONS = (dict, list, tuple, collections.deque, set, frozenset)
_LEAST_RING = 32
_LONGEST_SKIP = 50000  # a dict or a set can only be read from its start


def bases(kind: type) -> Tuple[type, ...]:
    found: Tuple[type, ...] = _TYPE["__mro__"].__get__(kind)
    return found


def class_name(kind: type) -> str:
    return str(_TYPE["__name__"].__get__(kind))


def class_attributes(kind: type) -> Any:
    return _TYPE["__dict__"].__get__(kind)


def module_name(kind: type) -> str:
    try:
        name = _TYPE["__module__"].__get__(kind)
    except AttributeError:
        return ""
    return name if type(name) is str else ""


class ObjectLayout:
    """How to read the instances of one class."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.name = class_name(kind)
        self.bases = bases(kind)
        self.packages = {module_name(base).partition(".")[0] for base in self.bases}
        self.collection: Any = next((base for base in _COLLECTIONS if issubclass(kind, base)), None)
        self._dict = self._inherited("__dict__", _SLOTS)
        self._sizeof = self._inherited("__sizeof__", (_C_METHOD,))
        self._slots = [
            (name, slot)
            for base in self.bases
            if "__slots__" in class_attributes(base)
            for name, slot in list(class_attributes(base).items())
            if type(slot) is types.MemberDescriptorType
        ]
        self.has_attributes = bool(self._dict or self._slots)

    def _inherited(self, name: str, kinds: Tuple[type, ...]) -> Any:
        found = (class_attributes(base).get(name) for base in self.bases)
        return next((each for each in found if any(type(each) is kind for kind in kinds)), None)

    def own_bytes(self, value: Any) -> int:
        return int(self._sizeof(value))

    def attributes(self, value: Any) -> Dict[str, Any]:
        held = self._dict.__get__(value) if self._dict else None
        found = named(held) if issubclass(type(held), dict) else {}
        for name, slot in self._slots:
            try:
                found[name] = slot.__get__(value)
            except AttributeError:
                continue
        return found

    def length(self, value: Any) -> int:
        return int(self.collection.__len__(value))

    def extent(self, value: Any) -> Tuple[int, Optional[int]]:
        """Its length, and the most that it can hold. `[None] * n` is filled from its start."""
        length = self.length(value)
        if self.collection is collections.deque:
            return length, vars(collections.deque)["maxlen"].__get__(value)
        if self.collection is not list or length < _LEAST_RING:
            return length, None
        if list.__getitem__(value, length - 1) is not None:
            return length, None
        low, high = 0, length - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (
                (low, middle) if list.__getitem__(value, middle) is None else (middle + 1, high)
            )
        return low, length

    def items(self, value: Any, start: int, count: int) -> List[Any]:
        """Neighbours from about `start` on. A dict gives pairs."""
        base = self.collection
        if base in (list, tuple):
            return list(base.__getitem__(value, slice(start, start + count)))
        if base is collections.deque:
            end = min(start + count, self.length(value))
            return [base.__getitem__(value, index) for index in range(start, end)]
        start %= _LONGEST_SKIP
        source = dict.items(value) if base is dict else base.__iter__(value)
        return list(itertools.islice(source, start, start + count))


def named(namespace: Any) -> Dict[str, Any]:
    """A copy of a namespace, without Python's own entries."""
    pairs = list(dict.items(namespace) if issubclass(type(namespace), dict) else namespace.items())
    return {name: value for name, value in pairs if type(name) is str and name[-2:] != "__"}
