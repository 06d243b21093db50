"""Measure whole processes, and a language server from the outside. Linux and macOS."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Cost(NamedTuple):
    cpu: float  # seconds, with its worker processes
    wall: float
    peak: float  # MiB, of its largest process
    output: str


def run(
    *arguments: object, cwd: Path, allowed: range = range(2), python_path: Path | None = None
) -> Cost:
    """Run Python. A crash is fast, so an exit code outside `allowed` ends the benchmark."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        env = {**os.environ, "PYTHONPATH": str(python_path)} if python_path else None
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        complaints = errors.read().decode(errors="replace")
        if process.returncode not in allowed or "Traceback (most" in complaints:
            raise SystemExit(f"{command[:5]} exited {process.returncode}:\n{complaints[-2000:]}")
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(
            usage.ru_utime + usage.ru_stime, wall, peak, out.read().decode(errors="replace")
        )


def best_of(repeats: int, *jobs: Callable[[], Cost]) -> list[Cost]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[job() for job in jobs] for _ in range(repeats)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


class LanguageClient:
    def __init__(self, path: Path, text: str) -> None:
        command = [sys.executable, "-m", "tf_leak_lint", "lsp"]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._document = {"uri": path.as_uri(), "version": 0}
        self._send("initialize", {"capabilities": {}}, id=0)
        self._send("initialized", {})
        opened = {**self._document, "languageId": "python", "text": text}
        self._send("textDocument/didOpen", {"textDocument": opened})
        self._await_diagnostics()

    def seconds_for_edit(self, text: str) -> float:
        """A request makes the server check pending edits at once, so there is no debounce."""
        started = time.perf_counter()
        edit = {"textDocument": self._document, "contentChanges": [{"text": text}]}
        self._send("textDocument/didChange", edit)
        at = {"textDocument": self._document, "position": {"line": 0, "character": 0}}
        self._send("textDocument/hover", at, id=str(started))
        self._await_diagnostics()
        return time.perf_counter() - started

    def close(self) -> None:
        self._server.communicate()

    def _send(self, method: str, params: object, **fields: Any) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _await_diagnostics(self) -> None:
        assert self._server.stdout
        while True:
            length = int(self._server.stdout.readline().partition(b":")[2])
            while self._server.stdout.readline().strip():
                pass
            message = json.loads(self._server.stdout.read(length))
            if message.get("method") == "textDocument/publishDiagnostics":
                if any(found["code"] == "TFL001" for found in message["params"]["diagnostics"]):
                    raise SystemExit(f"the server did not check the file: {message}")
                return
