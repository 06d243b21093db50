"""Spare each program the import of TensorFlow, which takes longer than most programs do."""

from __future__ import annotations

import contextlib
import json
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tf_leak_lint._runtime import processes
from tf_leak_lint._runtime.interpreter import probe_command, result_file
from tf_leak_lint._runtime.verification.sandbox import Process, Sandbox, output_files


class _Server:
    """The other end of `probe/fork_server.py`."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.pid, self._jobs, self._answers = process.pid, process.stdin, process.stdout

    def has_answered(self) -> bool:
        return bool(select.select([self._answers], [], [], 0)[0])

    def answer(self) -> int | None:
        """The server's next reply, or None if it has ended."""
        line = self._answers.readline()
        return int(line) if line else None

    def fork(self, job: dict[str, Any]) -> int | None:
        with contextlib.suppress(BrokenPipeError):
            self._jobs.write(f"{json.dumps(job)}\n".encode())
        return self.answer()


class _Forked:
    def __init__(self, server: _Server, pid: int) -> None:
        self.pid, self._server = pid, server
        self._status: int | None = None

    def poll(self) -> int | None:
        return self.wait() if self._server.has_answered() else self._status

    def wait(self) -> int:
        if self._status is None:
            status = self._server.answer()
            self._status = -signal.SIGKILL if status is None else status
        return self._status


class ForkingSandbox(Sandbox):
    """Runs programs as forks of one server, or afresh if it will not fork. Use one a thread."""

    _server: _Server | None = None

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        with (
            tempfile.TemporaryDirectory(prefix="tf-leak-lint-") as name,
            subprocess.Popen(
                probe_command(self.python, "fork_server", {}, Path(name)),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**self.environment, "TMPDIR": name},
            ) as process,
        ):
            try:
                server = _Server(process)
                if not self.watch(server.pid, server.has_answered) and server.answer() == 0:
                    self._server = server
                yield
            finally:
                self._server = None
                processes.kill(processes.family(process.pid))

    def start(self, entry: str, job: dict[str, Any], folder: Path) -> Process:
        if self._server and entry == "passes":
            stdout, stderr = output_files(folder)
            stdout.touch()
            stderr.touch()
            paths = {
                "folder": folder,
                "stdout": stdout,
                "stderr": stderr,
                "result": result_file(folder),
            }
            if pid := self._server.fork(job | {key: str(path) for key, path in paths.items()}):
                return _Forked(self._server, pid)
        return super().start(entry, job, folder)
