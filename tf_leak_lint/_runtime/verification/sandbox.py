"""Run the probe in a fresh process, within limits of time and memory."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime import processes
from tf_leak_lint._runtime.interpreter import probe_command, read_result

# The CPU gives the same verdicts on every machine, and leaves a GPU to whoever is using it.
_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "-1",
    "JAX_PLATFORMS": "cpu",
    "KERAS_TORCH_DEVICE": "cpu",
    "PYTHONHASHSEED": "0",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}
_KEPT_OUTPUT = 4000
_SEARCH_SECONDS = 1.0  # between two searches for descendants, which read every process's state


class Limits(NamedTuple):
    seconds: float = 300
    memory_mib: int = 4096


class Outcome(NamedTuple):
    result: dict[str, Any] | None  # None if the process did not finish
    failure: str  # why not
    raised: bool  # it ended in an exception of its own, not at a limit or by a signal
    stdout: str
    stderr: str


class Process(Protocol):
    pid: int

    def poll(self) -> int | None: ...

    def wait(self) -> int: ...


def output_files(folder: Path) -> tuple[Path, Path]:
    return folder / "out", folder / "err"


class Sandbox:
    def __init__(
        self, python: str, environment: dict[str, str] | None = None, limits: Limits | None = None
    ) -> None:
        self.python = python
        self.environment = {**os.environ, **_ENVIRONMENT, **(environment or {})}
        self.limits = limits or Limits()
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Stop the processes that other threads are waiting for."""
        self._cancelled.set()

    def run(self, entry: str, job: dict[str, Any]) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="tf-leak-lint-") as name:
            folder = Path(name)
            process = self.start(entry, job, folder)
            try:
                stopped = self.watch(process.pid, lambda: process.poll() is not None)
            finally:
                if process.poll() is None:
                    processes.kill(processes.family(process.pid))
                status = process.wait()
            result = read_result(folder) if status == 0 else None
            failure = stopped or ("" if result else processes.describe_status(status))
            raised = status == 1 and not stopped
            return Outcome(result, failure, raised, *map(_tail, output_files(folder)))

    def start(self, entry: str, job: dict[str, Any], folder: Path) -> Process:
        stdout, stderr = output_files(folder)
        with stdout.open("wb") as out, stderr.open("wb") as err:
            try:
                return subprocess.Popen(
                    probe_command(self.python, entry, job, folder),
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    # TensorFlow leaves generated sources in the temporary folder.
                    env={**self.environment, "TMPDIR": str(folder)},
                )
            except OSError as error:
                raise UsageError(f"cannot start {self.python}: {error.strerror}") from None

    def watch(self, pid: int, is_done: Callable[[], bool]) -> str:
        """Wait for a process. Says which limit it reached first, if any."""
        deadline = time.monotonic() + self.limits.seconds
        family, searched_at = [], -_SEARCH_SECONDS
        while not is_done():
            if self._cancelled.wait(0.1):
                return "was cancelled"
            if time.monotonic() > deadline:
                return f"was stopped after {self.limits.seconds:g} s"
            if time.monotonic() - searched_at > _SEARCH_SECONDS:
                family, searched_at = processes.family(pid), time.monotonic()
            if processes.resident_bytes(family) > self.limits.memory_mib * 2**20:
                return f"was stopped at {self.limits.memory_mib} MiB"
        return ""


def _tail(path: Path) -> str:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _KEPT_OUTPUT))
        return stream.read().decode(errors="replace").strip()
