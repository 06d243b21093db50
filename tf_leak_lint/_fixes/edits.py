"""A fix as replacements of text."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._source.span import Span


class Edit(NamedTuple):
    span: Span
    text: str  # new lines are "\n", whatever the file uses


class Fix(NamedTuple):
    title: str
    safe: bool
    edits: tuple[Edit, ...]  # all in the file of the cause, in order, not overlapping
    changes_results: bool = False
