"""Read and validate `[tool.tf-leak-lint]`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tf_leak_lint._errors import UsageError, suggestion
from tf_leak_lint._project.paths import absolute, relative
from tf_leak_lint._project.patterns import Patterns
from tf_leak_lint._settings.model import BACKENDS, CONFIDENCES, SEVERITIES, Settings
from tf_leak_lint._settings.options import Options
from tf_leak_lint._settings.selectors import Selection, code_prefix
from tf_leak_lint._settings.toml import parse_toml
from tf_leak_lint._source.decoding import Unreadable, decode_utf8, normalise

_TABLE = "tf-leak-lint"
_ANY_SPELLING = r"(?i)tf[-_]?leak[-_]?lint"


def read_settings(file: Path) -> Settings | None:
    """The settings in a `pyproject.toml`, or None when it has no table for us."""
    try:
        table = _our_table(file)
        return None if table is None else _settings(table, file.parent)._replace(file=file)
    except OSError as error:
        raise UsageError(f"{relative(file)}: {error.strerror}") from None
    except Unreadable as error:
        raise UsageError(f"{relative(file)}:{error.line}: {error.reason}") from None
    except UsageError as error:
        raise UsageError(f"{relative(file)}: {error}") from None


def _our_table(file: Path) -> dict[str, Any] | None:
    data = file.read_bytes() if os.path.isfile(file) else b""
    # A file that never names us may be a template or broken, and is none of our business.
    if not re.search(_ANY_SPELLING.encode(), data.replace(b"\0", b"")):
        return None
    try:
        document = parse_toml(normalise(decode_utf8(data)))
    except ValueError as error:
        raise UsageError(f"not valid TOML: {error}") from None
    tools = document.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    if _TABLE in tools:
        return _table(tools[_TABLE])
    for name in (*(f"tool.{key}" for key in tools), *document):
        if re.fullmatch(_ANY_SPELLING, name.removeprefix("tool.")):
            raise UsageError(f"unknown table `[{name}]`; did you mean `[tool.{_TABLE}]`?")
    return None


def _settings(table: dict[str, Any], folder: Path) -> Settings:
    readers: dict[str, Callable[[Any], Any]] = {
        "select": _prefixes,
        "extend-select": _prefixes,
        "ignore": _prefixes,
        "per-file-ignores": lambda value: tuple(
            (_patterns(folder, [pattern]), _prefixes(rules))
            for pattern, rules in _table(value).items()
        ),
        "severity": lambda value: tuple(
            (code_prefix(rule), _severity(level)) for rule, level in _table(value).items()
        ),
        "fail-on": _severity,
        "confidence": lambda value: _one_of(CONFIDENCES, "confidence", value),
        "baseline": lambda value: _file(folder, value),
        "exclude": lambda value: (_patterns(folder, value),),
        "force-exclude": _boolean,
        "src": lambda value: tuple(_folder(folder, name) for name in _strings(value)),
        "tensorflow": lambda value: read_version(value, example="2.12"),
        "keras": lambda value: read_version(value, example="3"),
        "backend": lambda value: _one_of(BACKENDS, "back end", value),
        "hot-functions": _dotted_names,
        "model-types": _dotted_names,
        "function-wrappers": _dotted_names,
    }
    values = {}
    for key, value in table.items():
        if key not in readers:
            hint = suggestion(key, readers) or f"; the settings are {', '.join(readers)}"
            raise UsageError(f"unknown setting `{key}`{hint}")
        try:
            values[key] = readers[key](value)
        except UsageError as error:
            raise UsageError(f"in `{key}`: {error}") from None
    return Settings(
        options=Options(
            tensorflow=values.get("tensorflow"),
            hot_functions=values.get("hot-functions", ()),
            model_types=values.get("model-types", ()),
            function_wrappers=values.get("function-wrappers", ()),
            source_roots=values.get("src", ()),
            keras=values.get("keras"),
            backend=values.get("backend"),
        ),
        selections=(
            Selection(
                values.get("select"), values.get("extend-select", ()), values.get("ignore", ())
            ),
        ),
        per_file_ignores=values.get("per-file-ignores", ()),
        severities=values.get("severity", ()),
        excludes=values.get("exclude", ()),
        force_exclude=values.get("force-exclude", False),
        fail_on=values.get("fail-on", Settings().fail_on),
        confidence=values.get("confidence", Settings().confidence),
        baseline=values.get("baseline"),
    )


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"expected a table, not {value!r}")
    return value


def _strings(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise UsageError(f"expected a list of strings, not {value!r}")
    return tuple(value)


def _boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"expected true or false, not {value!r}")
    return value


def _prefixes(value: Any) -> tuple[str, ...]:
    return tuple(code_prefix(selector.strip()) for selector in _strings(value))


def _severity(value: Any) -> str:
    return _one_of(SEVERITIES, "severity", value)


def _one_of(choices: tuple[str, ...], noun: str, value: Any) -> str:
    if value not in choices:
        hint = suggestion(str(value), choices) or f"; use one of {', '.join(choices)}"
        raise UsageError(f"unknown {noun} `{value}`{hint}")
    return str(value)


def _patterns(folder: Path, value: Any) -> Patterns:
    patterns = _strings(value)
    try:
        return Patterns.from_user(folder, patterns)
    except ValueError as error:
        raise UsageError(f"malformed pattern ({error})") from None


def _file(folder: Path, value: Any) -> Path:
    if not isinstance(value, str) or not value or "\0" in value:
        raise UsageError(f"expected a file's name in quotes, not {value!r}")
    return absolute(folder / value)


def _folder(parent: Path, name: str) -> Path:
    if not os.path.isdir(parent / name):
        raise UsageError(f"there is no folder `{name}`")
    return absolute(parent / name)


def read_version(value: Any, example: str) -> str:
    # Unquoted, 2.10 would be read as 2.1.
    match = re.fullmatch(r"(\d(?:\.\d+)?)(\.[\w*+]+)*", value) if isinstance(value, str) else None
    if match is None:
        raise UsageError(f'expected a version in quotes, such as "{example}", not {value!r}')
    return match[1]


def _dotted_names(value: Any) -> tuple[str, ...]:
    for name in _strings(value):
        if not re.fullmatch(r"[\w*?\[\]!-]+(\.[\w*?\[\]!-]+)*", name):
            raise UsageError(f"`{name}` is not a dotted name, such as `agents.Agent.act`")
    return tuple(value)
