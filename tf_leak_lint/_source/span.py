"""A place in a file or a notebook."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of source. Lines and columns count from 1, in code points; the end is exclusive."""

    path: Path  # absolute
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
