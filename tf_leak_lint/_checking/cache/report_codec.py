"""Reports as JSON. Reading builds only the records of `report.py`, so it can run no code.

A record is an object with one key, its class's name. A field that is added there needs no change
here, as long as it holds records, enums, paths, tuples, frozen sets and JSON's own scalars.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from tf_leak_lint._checking import report


def _records(module: ModuleType, found: dict[str, type]) -> dict[str, type]:
    """The module's named tuples and enums, and those of the modules that it takes them from."""
    for kind in vars(module).values():
        is_record = isinstance(kind, type) and (
            hasattr(kind, "_fields") or Enum in kind.__mro__[1:]
        )
        if is_record and kind.__name__ not in found:
            found[kind.__name__] = kind
            _records(sys.modules[kind.__module__], found)
    return found


_BUILDERS: dict[str, Callable[..., object]] = {
    **_records(report, {}),
    "Path": lru_cache(maxsize=1024)(Path),
    "frozenset": lambda *items: frozenset(items),
}


def to_data(value: object) -> Any:
    if isinstance(value, Path):
        return {"Path": [str(value)]}
    if isinstance(value, Enum):
        return _record(value, [value.value])
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | frozenset):
        items = [to_data(item) for item in value]
        return items if type(value) is tuple else _record(value, items)
    return _record(value, [])


def from_data(data: Any) -> Any:
    """The inverse of `to_data`. Raises `ValueError`, `TypeError` or `LookupError`."""
    if isinstance(data, list):
        return tuple(map(from_data, data))
    if isinstance(data, dict):
        ((name, fields),) = data.items()
        return _BUILDERS[name](*map(from_data, fields))
    return data


def _record(value: object, fields: list[Any]) -> dict[str, list[Any]]:
    name = type(value).__name__
    if name != "frozenset" and _BUILDERS.get(name) is not type(value):
        raise TypeError(f"a report cannot hold a {name}: report.py does not name that class")
    return {name: fields}
