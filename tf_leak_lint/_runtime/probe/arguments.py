"""Which argument of a retraced function keeps changing, and how."""

import contextlib
import inspect
import itertools
import types
import weakref
from typing import Any, Dict, Iterator, List, Set, Tuple

MOST_VALUES = 1000
_MOST_NAMES = 64
_MOST_ITEMS = 8
_EXAMPLES = 4
_PLAIN = (bool, int, float, complex, str, bytes, type(None))

Aspect = Tuple[str, str, Any, str]  # the argument's name, what about it, its identity, an example


class Arguments:
    """Holds hashes and short texts, never the values, and calls none of the user's methods."""

    def __init__(self) -> None:
        self._seen: Dict[Tuple[str, str], Tuple[Set[int], List[str]]] = {}
        self._objects: Dict[str, Tuple[Any, int]] = {}

    def record(self, function: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        try:
            named = dict(inspect.signature(function).bind_partial(*args, **kwargs).arguments)
        except (TypeError, ValueError):
            named = dict({f"argument {n}": value for n, value in enumerate(args, 1)}, **kwargs)
        for parameter, value in named.items():
            for name, kind, identity, example in self._aspects(parameter, value, 0):
                if (name, kind) not in self._seen and len(self._seen) >= _MOST_NAMES:
                    continue
                hashes, examples = self._seen.setdefault((name, kind), (set(), []))
                if hash(identity) not in hashes and len(hashes) < MOST_VALUES:
                    hashes.add(hash(identity))
                    if example and len(examples) < _EXAMPLES:
                        examples.append(example)

    def _aspects(self, name: str, value: Any, depth: int) -> Iterator[Aspect]:
        kind = type(value)
        if kind in _PLAIN:
            yield name, f"Python {kind.__name__}", repr(value), _brief(value)
        elif kind.__module__.startswith(("tensorflow", "numpy")) and hasattr(value, "shape"):
            shape = value.shape.as_list() if hasattr(value.shape, "as_list") else value.shape
            yield name, "shape", tuple(shape), str(tuple(shape))
        elif issubclass(kind, dict) and depth < 3:
            yield name, "dict keys", tuple(map(_brief, dict.keys(value))), ""
            for key, item in itertools.islice(dict.items(value), _MOST_NAMES):
                yield from self._aspects(f"{name}[{_brief(key)}]", item, depth + 1)
        elif issubclass(kind, (list, tuple)) and depth < 3:
            base: Any = list if issubclass(kind, list) else tuple
            value = list(base.__iter__(value))
            if all(type(item) in _PLAIN for item in value):
                more = ", ..." if len(value) > 3 else ""
                example = f"[{', '.join(map(_brief, value[:3]))}{more}]"
                yield name, f"Python {kind.__name__}", tuple(map(repr, value)), example
                return
            yield name, "length", len(value), str(len(value))
            for index, item in enumerate(value[:_MOST_ITEMS]):
                yield from self._aspects(f"{name}[{index}]", item, depth + 1)
        else:
            what = "function" if kind is types.FunctionType else kind.__name__
            yield name, f"{what} object", self._serial(name, value), ""

    def _serial(self, name: str, value: Any) -> int:
        """Counts objects by identity. `id` would not do: a new object reuses a dead one's."""
        last, serial = self._objects.get(name, (None, 0))
        if last is None or last() is not value:
            serial += 1
            last = None
            with contextlib.suppress(TypeError):
                last = weakref.ref(value)
            if name in self._objects or len(self._objects) < _MOST_NAMES:
                self._objects[name] = (last, serial)
        return serial

    def changing(self) -> List[Dict[str, Any]]:
        found: List[Dict[str, Any]] = [
            {"name": name, "kind": kind, "values": len(hashes), "examples": list(examples)}
            for (name, kind), (hashes, examples) in list(self._seen.items())
            if len(hashes) > 1
        ]
        return sorted(found, key=lambda argument: -argument["values"])[:3]


def _brief(value: Any) -> str:
    if type(value) not in _PLAIN:
        return type(value).__name__
    text = f"{value:.6g}" if type(value) is float else repr(value)
    return text if len(text) <= 30 else text[:27] + "..."
