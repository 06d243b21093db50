"""Reading a project's own files."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path

from tf_leak_lint._source.decoding import normalise


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read_text(file: Path) -> str:
    """Empty if there is no such file. Raises `OSError`."""
    data = file.read_bytes() if os.path.isfile(file) else b""
    # `pip freeze > requirements.txt` writes UTF-16 in PowerShell, and pip reads it.
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return normalise(data.decode("utf-16" if is_wide else "utf-8", "replace"))


def uncommented(text: str) -> str:
    return re.sub(r"(?m)(^|\s)#.*", r"\1", text)
