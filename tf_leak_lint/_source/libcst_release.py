"""Which libcst is installed, and where, without the time that importing it takes."""

from __future__ import annotations

import importlib.util
import re
from functools import cache
from pathlib import Path


@cache
def libcst_release() -> str:
    """The installed version, such as "1.10.0". Empty if it cannot be found."""
    try:
        text = (libcst_folder() / "_version.py").read_text(encoding="utf-8")
    except OSError:
        return ""
    found = re.search(r"""__version__ = (?:version = )?["']([^"']+)""", text)
    return found[1] if found else ""


def libcst_folder() -> Path:
    spec = importlib.util.find_spec("libcst")
    if spec is None or spec.origin is None:
        raise FileNotFoundError("libcst")
    return Path(spec.origin).parent
