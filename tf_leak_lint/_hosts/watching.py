"""`tf_leak_lint.watch`: measure a block of any program or test."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console

from tf_leak_lint._runtime.profiling import wording
from tf_leak_lint._runtime.profiling.gate import parse_size
from tf_leak_lint._runtime.profiling.live import LiveRun
from tf_leak_lint._runtime.profiling.report import Report, where
from tf_leak_lint._runtime.profiling.terminal import print_report


@contextmanager
def watch(
    *, fail_on_growth: bool = False, allow_growth: str | None = None
) -> Iterator[dict[str, Any]]:
    """Measure the block as `tf-leak-lint run` does, and print the report on leaving.

    The dict that it gives is filled then, with the fields of the JSON report. With
    `fail_on_growth`, or a budget such as `allow_growth="50M"`, it raises `AssertionError` if the
    block grows or is too short to judge.
    """
    if allow_growth is not None and not isinstance(allow_growth, str):
        raise TypeError(f'`allow_growth` takes a size such as "50M", not {allow_growth!r}')
    run = LiveRun("watch()", None if allow_growth is None else parse_size(allow_growth))
    fields: dict[str, Any] = {}
    try:
        with run.recording():
            yield fields
    finally:
        if run.report is not None:
            fields.update(run.report.as_json())
            console = Console(file=sys.stderr, highlight=False, force_jupyter=False)
            print_report(console, run.report)
    if run.report is not None and (fail_on_growth or allow_growth is not None):
        raise_unless_clean(run.report)


def raise_unless_clean(report: Report) -> None:
    if report.verdict != "clean":
        lines = [
            f"{where(entry.path, entry.cell, entry.line)}: {entry.message}"
            for entry in report.entries
            if entry.fails
        ]
        raise AssertionError("\n".join([wording.conclusion(report), *lines]))
