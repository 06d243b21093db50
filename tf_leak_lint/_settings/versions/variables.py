"""The environment variables that a project sets in its own files."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

from tf_leak_lint._settings.versions.files import read_text, uncommented

_FILES = re.compile(
    r"\.env|\.envrc|Dockerfile|(docker-)?compose\.ya?ml|environment\.ya?ml|(pixi|pyproject)\.toml"
)


def values_in(folder: Path, names: list[str], variable: str) -> dict[str, Path]:
    """Each value that the files among `names` give it, with a file that does."""
    # `NAME=x`, `NAME: "x"`, `ENV NAME x`, and the default of `${NAME:-x}`.
    assigned = rf"""\b{variable}["']?[ \t]*(?:=|:-?)|ENV[ \t]+{variable}[ \t]"""
    setting = re.compile(rf"""(?:{assigned})[ \t]*["']?(\w+)""")
    values = {}
    for name in filter(_FILES.fullmatch, names):
        with contextlib.suppress(OSError):  # a `.env` of secrets may be closed to us
            found = setting.findall(uncommented(read_text(folder / name)))
            values.update(dict.fromkeys(map(str.lower, found), folder / name))
    return values
