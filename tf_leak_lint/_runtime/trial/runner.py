"""Run one version of the program under the probe, in a scratch folder of its own."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime import processes
from tf_leak_lint._runtime.interpreter import probe_command, result_file
from tf_leak_lint._runtime.probe.trial.overlay import copy_of, tombstone_of
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.programs import Program, locate
from tf_leak_lint._runtime.trial.recording import Recording, read_recording
from tf_leak_lint._runtime.trial.statements import marked
from tf_leak_lint._source.document import read_document
from tf_leak_lint._source.span import Span

Contents = Mapping[Path, bytes | None]  # the files that are not as on disk; None for a missing one

_ENVIRONMENT = {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg", "SDL_VIDEODRIVER": "dummy"}
_TRAINS = re.compile(rb"\.(fit|fit_generator|train_on_batch|apply_gradients|minimize|gradient)\b")
_PATIENCE = 40  # model calls for each step, while it waits for an update
_MOST_EXTENSION = 12  # times the steps, while it waits for a fix's lines
_POLL_SECONDS = 0.05
_LOOK_SECONDS = 1
_HANG_SECONDS = 30
_TRACKER_SECONDS = 3
_IDLE_SECONDS = 0.015  # of CPU time between two looks: more than one tick of the clock
_KEPT_OUTPUT = 2000
_PROGRESS = "progress"


class Version(NamedTuple):
    contents: Contents
    markers: Sequence[Span] = ()
    awaited: Mapping[Span, int] = {}  # the markers to run on for, and how often each must be met


class Runner:
    def __init__(
        self, python: str, program: Program, max_seconds: float, show: Callable[[str], None]
    ) -> None:
        self._python, self._program, self._max_seconds = python, program, max_seconds
        self._show = show
        located = locate(python, program, Outline())
        self.files = located.files  # the script, and the user's files that it imports
        if not self.files:
            raise UsageError(f"{' '.join(program.command[:2])} names no source file of your own")
        self._root, self._is_notebook = located.installed_root, located.cells is not None
        # This only decides how long to wait for a first update.
        self.may_train = any(_TRAINS.search(path.read_bytes()) for path in self.files)
        self._is_deterministic = True
        self.runs = 0

    def run(self, label: str, version: Version, steps: int, nudge: float = 0) -> Recording:
        self.runs += 1
        with tempfile.TemporaryDirectory(
            prefix="tf-leak-lint-", ignore_cleanup_errors=True
        ) as name:
            folder = Path(name).resolve()
            job = {
                **self._program._asdict(),
                "cells": self._lay_out(version, folder),
                "root": self._root,
                "folder": str(folder),
                "progress": str(folder / _PROGRESS),
                "steps": steps,
                "most_steps": steps * _MOST_EXTENSION,
                "patience": _PATIENCE,
                "may_train": self.may_train,
                "awaited": [(version.markers.index(at), n) for at, n in version.awaited.items()],
                "nudge": nudge,
                "is_deterministic": self._is_deterministic,
            }
            command = probe_command(self._python, "trial.start", job, folder)
            failure = self._supervise(f"Run {self.runs}: {label}", command, folder)
            recording = read_recording(result_file(folder), list(version.markers))
            if recording.has_failed and not recording.cause:
                recording.cause = failure
        if recording.ending == "refuses determinism" and self._is_deterministic:
            self._is_deterministic = False
            return self.run(label, version, steps, nudge)
        return recording

    def _lay_out(self, version: Version, folder: Path) -> list[dict[str, str]] | None:
        """Put the version's files in the overlay. Gives the cells of a notebook."""
        with_markers = {span.path: _content(version, span.path) for span in version.markers}
        contents = {**version.contents, **marked(with_markers, version.markers)}
        for path, content in contents.items():
            real = os.path.realpath(path)
            copy = Path(copy_of(str(folder), real))
            copy.parent.mkdir(parents=True, exist_ok=True)
            file = Path(tombstone_of(str(folder), real)) if content is None else copy
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(content or b"")
        (folder / "tmp").mkdir()
        (folder / _PROGRESS).touch()
        if not self._is_notebook:
            return None
        notebook = self.files[0]
        cells = read_document(notebook, _content(Version(contents), notebook)).cells
        return [
            {"name": f"{notebook} cell {cell.number}", "text": cell.text, "code": cell.code}
            for cell in cells
        ]

    def _supervise(self, label: str, command: list[str], folder: Path) -> str:
        """Says how the program ended, for when the probe could not."""
        self._show(label)
        with (folder / "output").open("w+b") as output:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env={**os.environ, **_ENVIRONMENT, "TMPDIR": str(folder / "tmp")},
                    start_new_session=True,  # no terminal to ask, and one group to kill
                )
            except OSError as error:
                raise UsageError(f"cannot start {self._python}: {error.strerror}") from None
            family: list[psutil.Process] = []
            try:
                stopped = self._watch(label, process, family, folder)
            finally:
                _end(process, [*family, *processes.family(process.pid)])
            output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_OUTPUT))
            last_line = output.read().decode(errors="replace").strip().rpartition("\n")[2]
        said = f" after `{last_line[:200]}`" if last_line else ""
        return stopped or processes.describe_status(process.returncode) + said

    def _watch(
        self,
        label: str,
        process: subprocess.Popen[bytes],
        family: list[psutil.Process],
        folder: Path,
    ) -> str | None:
        started = looked = busy = time.monotonic()
        used = 0.0
        while process.poll() is None:
            time.sleep(_POLL_SECONDS)
            now = time.monotonic()
            if now - looked < _LOOK_SECONDS:
                continue
            reached = (folder / _PROGRESS).read_text().strip() or "starting"
            self._show(f"{label}, {reached} ({now - started:.0f} s)")
            family[:] = dict.fromkeys([*family, *processes.family(process.pid)])
            before, used = used, _cpu_seconds(family)
            if abs(used - before) > _IDLE_SECONDS:
                busy = now
            looked = now
            if now - busy > _HANG_SECONDS:
                return f"hangs: it did nothing for {_HANG_SECONDS} s"
            if now - started > self._max_seconds:
                return f"was stopped after {self._max_seconds:g} s"
        return None


def _end(process: subprocess.Popen[bytes], family: list[psutil.Process]) -> None:
    """The tracker of `multiprocessing` ignores SIGTERM, and gets time to free shared memory."""
    processes.kill([each for each in family if not _is_tracker(each)])
    process.kill()
    process.wait()
    deadline = time.monotonic() + _TRACKER_SECONDS
    with contextlib.suppress(OSError):  # once the group is empty
        while hasattr(os, "killpg") and time.monotonic() < deadline:
            os.killpg(process.pid, signal.SIGTERM)
            time.sleep(_POLL_SECONDS)
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
    processes.kill(family)


def _is_tracker(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return "_tracker import main" in " ".join(process.cmdline())
    return False


def _content(version: Version, path: Path) -> bytes:
    content = version.contents.get(path)
    return path.read_bytes() if content is None else content


def _cpu_seconds(family: list[psutil.Process]) -> float:
    total = 0.0
    for process in family:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return total
