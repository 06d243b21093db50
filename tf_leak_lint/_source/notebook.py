"""The code cells of a Jupyter notebook, format 3 or 4."""

from __future__ import annotations

import json
import re
from typing import Any

from tf_leak_lint._source.decoding import Unreadable

_PYTHON = re.compile("python|pyspark", re.IGNORECASE)
# In a notebook of another language, as Databricks and Synapse write it.
_PYTHON_CELL = re.compile(r"\s*(?:%python|%%pyspark)\s")


def code_cells(text: str) -> dict[int, str]:
    """The source of each Python cell, by its number among all cells."""
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise Unreadable("the notebook is an empty file")
    notebook = _parse(text)
    cells = _cells(notebook)
    is_python = _is_python(notebook)
    sources = {}
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise Unreadable(f"cell {number} of the notebook is not a JSON object")
        language = _text_at(cell, "metadata", "vscode", "languageId") or "python"
        if cell.get("cell_type") == "code" and _PYTHON.search(language):
            source = _source(cell, number)
            if is_python or _PYTHON_CELL.match(source):
                sources[number] = source
    return sources


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if text.startswith("version https://git-lfs"):
            raise Unreadable("the notebook is a Git LFS pointer; run `git lfs pull`") from None
        if re.search(r"^<{7} ", text, re.MULTILINE):
            raise Unreadable("the notebook holds merge conflict markers", error.lineno) from None
        raise Unreadable(f"the notebook is not valid JSON: {error}", error.lineno) from None
    except (RecursionError, ValueError):
        raise Unreadable("the notebook's JSON nests too deeply or holds a huge number") from None


def _cells(notebook: Any) -> list[Any]:
    if isinstance(notebook, dict):
        if isinstance(cells := notebook.get("cells"), list):
            return cells
        if isinstance(sheets := notebook.get("worksheets"), list):
            return [cell for sheet in sheets for cell in _cells_of_sheet(sheet)]
    raise Unreadable("the file is JSON but not a notebook: it has no list of cells")


def _cells_of_sheet(sheet: Any) -> list[Any]:
    if isinstance(sheet, dict) and isinstance(cells := sheet.get("cells"), list):
        return cells
    raise Unreadable("a worksheet of the notebook has no list of cells")


def _is_python(notebook: Any) -> bool:
    language = (
        _text_at(notebook, "metadata", "application/vnd.databricks.v1+notebook", "language")
        or _text_at(notebook, "metadata", "kernelspec", "language")
        or _text_at(notebook, "metadata", "language_info", "name")
        or _text_at(notebook, "metadata", "language")
    )
    if language:
        return bool(_PYTHON.search(language))
    # Colab records only the kernel's name.
    kernel = _text_at(notebook, "metadata", "kernelspec", "name")
    return not re.fullmatch(r"ir|swift|julia.*", kernel)


def _source(cell: dict[str, Any], number: int) -> str:
    source = cell.get("source", cell.get("input", ""))
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        return "".join(source)
    if isinstance(source, str):
        return source
    raise Unreadable(f"the source of cell {number} is neither a string nor a list of strings")


def _text_at(value: Any, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
