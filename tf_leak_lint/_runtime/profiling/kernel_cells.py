"""The cells that a live IPython has run, as a notebook that can be checked."""

from __future__ import annotations

import json
import linecache
import re
import sys
from pathlib import Path

from tf_leak_lint._runtime.profiling.outline import Outline

_CELL_FILE = re.compile(r"<ipython-input-(\d+)-|ipykernel_\d+[/\\]|ipython-input-\d+\.py")
_NAME = "session.ipynb"


def add_kernel_cells(outline: Outline) -> dict[Path, str]:
    """Gives the notebook's text by its path, or nothing outside IPython.

    A cell's number is that of its prompt, `In [n]`.
    """
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell is None:
        return {}
    numbers = getattr(shell.compile, "_filename_map", {})
    notebook, texts = Path.cwd() / _NAME, dict[int, str]()
    for name, entry in list(linecache.cache.items()):
        match = _CELL_FILE.search(name)
        if (match or name in numbers) and len(entry) > 1:
            number = numbers.get(name) or int((match and match[1]) or max(texts, default=0) + 1)
            texts[number] = text = "".join(entry[2])
            outline.add_cell(name, notebook, number, text, text)
    cells = [
        {"cell_type": "code", "source": texts.get(number, "")}
        for number in range(1, max(texts, default=0) + 1)
    ]
    return {notebook: json.dumps({"cells": cells})}
