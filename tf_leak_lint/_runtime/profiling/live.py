"""Measure a block of the running program: `watch()`, and the cells of a live kernel."""

from __future__ import annotations

import ast
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tf_leak_lint._runtime.probe import clock, graphs, workers
from tf_leak_lint._runtime.probe.recorder import Recorder
from tf_leak_lint._runtime.profiling.descendants import Descendants
from tf_leak_lint._runtime.profiling.free_memory import free_bytes
from tf_leak_lint._runtime.profiling.kernel_cells import add_kernel_cells
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import read_recordings
from tf_leak_lint._runtime.profiling.report import Place, Report
from tf_leak_lint._runtime.profiling.reporting import Circumstances, make_report
from tf_leak_lint._runtime.profiling.static_check import StaticCheck
from tf_leak_lint._runtime.profiling.timing import watched_lines

_one_at_a_time = threading.Lock()


class LiveRun:
    def __init__(self, name: str, budget_bytes: int | None) -> None:
        self._name = name
        self._budget_kib = None if budget_bytes is None else budget_bytes / 1024
        self.outline = Outline()
        self._notebook = add_kernel_cells(self.outline)
        self._check = StaticCheck(self.outline, self._notebook)
        self._watched: list[Place] = []
        self._recorder: Recorder | None = None
        self.report: Report | None = None

    def check_cells(self) -> None:
        """Before the run, so that the calls of the findings can be counted."""
        self._check.use_versions(graphs.versions())
        self._check.add(self._notebook)
        self._watched = watched_lines(self._check.findings, self.outline)

    def add_counters(self, tree: ast.Module, file: str) -> ast.Module:
        return self._recorder.reach.add_counters(tree, file) if self._recorder else tree

    @contextmanager
    def recording(self) -> Iterator[None]:
        """The report is there afterwards, however the block ends."""
        if not _one_at_a_time.acquire(blocking=False):
            raise RuntimeError("another block of this process is being watched already")
        try:
            yield from self._record()
        finally:
            _one_at_a_time.release()

    def _record(self) -> Iterator[None]:
        pid, ending = os.getpid(), "ended"
        children = Descendants(pid)
        with tempfile.TemporaryDirectory(prefix="tf-leak-lint-", ignore_cleanup_errors=True) as at:
            started = time.time()
            clock.count_from(started)
            job = {"folder": at, "root": None, "lines": self._watched, "started": started}
            recorder = self._recorder = Recorder({**job, "main_pid": pid})
            recorder.on_snapshot = children.look
            try:
                with _environment(workers.environment(job)):
                    recorder.start(has_history=True)
                    yield
            except BaseException as error:
                ending = f"raised {type(error).__name__}"
                raise
            finally:
                if os.getpid() == pid:  # not a forked worker that leaves the block
                    recorder.stop()
                    self._make_report(Path(at), ending, children)

    def _make_report(self, folder: Path, ending: str, children: Descendants) -> None:
        recordings = read_recordings(folder)
        self._check.add(self._notebook)
        run = Circumstances(
            command=[self._name],
            ending=ending,
            seconds=recordings[0].ended,
            free_kib=free_bytes() / 1024,
            budget_kib=self._budget_kib,
            watched=self._watched,
            children=children.lasting,
            has_failed=ending not in ("ended", "raised KeyboardInterrupt"),
            is_part=True,
        )
        self.report = make_report(run, recordings, self._check, self.outline)


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if os.environ.get(name) == variables[name]:  # else the program has set its own
                del os.environ[name]
                os.environ.update({} if value is None else {name: value})
