"""A source file or a notebook, as cells of Python text."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._source.decoding import Unreadable, decode_source, decode_utf8, normalise

__all__ = ["MAX_BYTES", "Cell", "Document", "Unreadable", "is_notebook", "read_document"]

MAX_BYTES = 5 * 1024 * 1024
# Every file is searched, so each pattern starts with a literal, which `re` finds fastest.
_IPYTHON_LINE = re.compile(r"\n(?:[ \t]*[!%?]|(?:pip3?|conda|cd|ls|mkdir) [^=]|[\w.]+\?\??\n)")
_ASSIGNED_MAGIC = re.compile(r"= ?(?:!|%[a-z]{2})")


class Cell(NamedTuple):
    number: int | None  # counts all of a notebook's cells from 1; None in a .py file
    text: str  # as written, with "\n" line ends and no byte order mark
    code: str  # the same lines and columns, with IPython's own syntax made plain Python


class Document(NamedTuple):
    path: Path
    cells: tuple[Cell, ...]


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_document(path: Path, data: bytes | str) -> Document:
    """Decode the content of `path`, or raise `Unreadable`."""
    if is_notebook(path):
        return Document(path, _notebook_cells(data))
    _refuse_oversize(len(data), "the file")
    text = normalise(data if isinstance(data, str) else decode_source(data))
    return Document(path, (Cell(None, text, _script_code(text)),))


def _script_code(text: str) -> str:
    """A script's text as plain Python. One exported from a notebook may hold IPython's syntax."""
    if not (_IPYTHON_LINE.search(f"\n{text}\n") or _ASSIGNED_MAGIC.search(text)):
        return text
    from tf_leak_lint._source.magics import plain_script

    return plain_script(text)


def _notebook_cells(data: bytes | str) -> tuple[Cell, ...]:
    # Imported here so that a project without notebooks does not pay for their patterns.
    from tf_leak_lint._source.magics import plain_python
    from tf_leak_lint._source.notebook import code_cells

    sources = code_cells(data if isinstance(data, str) else decode_utf8(data))
    _refuse_oversize(sum(map(len, sources.values())), "the notebook's code")
    texts = {number: normalise(source) for number, source in sources.items()}
    return tuple(Cell(number, text, plain_python(text)) for number, text in texts.items())


def _refuse_oversize(size: int, subject: str) -> None:
    if size > MAX_BYTES:
        raise Unreadable(f"{subject} is larger than the limit of 5 MB")
