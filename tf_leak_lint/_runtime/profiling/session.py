"""Check a program, run it under the probe, and make the report."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime.interpreter import Interpreter, probe_command
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.programs import Program, locate
from tf_leak_lint._runtime.profiling.recordings import read_recordings
from tf_leak_lint._runtime.profiling.report import Report
from tf_leak_lint._runtime.profiling.reporting import Circumstances, make_report
from tf_leak_lint._runtime.profiling.static_check import StaticCheck
from tf_leak_lint._runtime.profiling.supervisor import Ending, Limits, supervise
from tf_leak_lint._runtime.profiling.timing import watched_lines


class Run(NamedTuple):
    ending: Ending
    report: Report
    outline: Outline


def run_program(
    interpreter: Interpreter, program: Program, limits: Limits, budget_bytes: int | None
) -> Run:
    python, outline = interpreter.path, Outline()
    located = locate(python, program, outline)
    check = StaticCheck(outline)
    check.add(located.files)
    watched = watched_lines(check.findings, outline)
    with tempfile.TemporaryDirectory(prefix="tf-leak-lint-", ignore_cleanup_errors=True) as folder:
        job = {
            **program._asdict(),
            "root": located.installed_root,
            "cells": located.cells,
            "lines": watched,
            "folder": folder,
            "started": time.time(),
        }
        ending = supervise(probe_command(python, "watch", job, Path(folder)), limits)
        recordings = read_recordings(Path(folder))
    if not recordings or not recordings[0].is_main:
        raise UsageError(
            f"{python} {ending.description} before the probe started; it needs Python 3.6 or later"
        )
    free_kib = ending.free_kib
    if limits.memory_bytes and free_kib is not None:
        used_kib = max((each.resident or 0 for each in recordings[0].samples), default=0)
        free_kib = max(min(free_kib, limits.memory_bytes / 1024 - used_kib), 0)
    run = Circumstances(
        command=program.command,
        ending=ending.description,
        seconds=ending.seconds,
        free_kib=free_kib,
        budget_kib=None if budget_bytes is None else budget_bytes / 1024,
        watched=watched,
        children=ending.children,
        has_failed=ending.status > 0 and ending.limit is None,
        rerun=[*interpreter.flags, *program.command],
    )
    report = make_report(run, recordings, check, outline)
    report.interpreter = interpreter.description
    if interpreter.complaint and not report.has_framework:
        report.notes.insert(0, interpreter.complaint)
    return Run(ending, report, outline)
