"""Read a report that `run --json` wrote."""

from __future__ import annotations

import dataclasses
import json
import math
import types
import typing
from pathlib import Path
from typing import Any

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime.profiling.report import VERSION, CheckedFinding, Report


def read_report(path: Path) -> Report:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the report {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the report {path} is not valid JSON: {error}") from None
    if not isinstance(document, dict) or "entries" not in document:
        raise UsageError(f"{path} is not a report of `tf-leak-lint run --json`")
    if document.get("version") != VERSION:
        raise UsageError(
            f"the report {path} has format {document.get('version')}, and only {VERSION} is known"
        )
    try:
        report: Report = _build(Report, document, "report")
    except _Mismatch as error:
        raise UsageError(f"the report {path} is damaged: {error}") from None
    return report


class _Mismatch(Exception):
    pass


def _build(kind: Any, value: Any, name: str) -> Any:
    """The value as the annotation describes it. Unknown fields are those of a later release."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _build(parts[0], value, name)
    if dataclasses.is_dataclass(kind) and isinstance(value, dict):
        return _build_record(kind, value, name)
    if origin in (list, tuple) and isinstance(value, list):
        is_pair = origin is tuple and parts[-1] is not Ellipsis
        if not is_pair or len(value) == len(parts):
            kinds = parts if is_pair else parts[:1] * len(value)
            return origin(_build(*pair, name) for pair in zip(kinds, value, strict=True))
    elif kind is float:
        if type(value) in (int, float) and abs(value) < math.inf:
            return value
    elif type(value) is (origin or kind):
        return value
    raise _Mismatch(f"`{name}` has the wrong type")


def _build_record(kind: Any, value: dict[str, Any], name: str) -> Any:
    given = {**value, "finding": value} if kind is CheckedFinding else value
    hints = typing.get_type_hints(kind)
    for field in dataclasses.fields(kind):
        is_required = field.default is field.default_factory is dataclasses.MISSING
        if is_required and field.name not in given:
            raise _Mismatch(f"`{name}` has no `{field.name}`")
    return kind(**{key: _build(hints[key], given[key], key) for key in hints if key in given})
