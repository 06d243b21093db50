"""The processes under a program, as they look from outside."""

from __future__ import annotations

import contextlib

import psutil

from tf_leak_lint._runtime import processes

_LEAST_BYTES = 32 * 2**20  # a shell or a launcher is not worth a note
_MOST_PROCESSES = 10_000


class Descendants:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._family: list[psutil.Process] = []
        self._last_seen: set[int] = set()
        self.lasting: dict[int, list[str]] = {}  # seen twice, so the probe had time to start

    def look(self) -> None:
        self._family = processes.family(self._pid)
        found = self._family[1:]
        for process in found:
            if process.pid in self._last_seen and len(self.lasting) < _MOST_PROCESSES:
                with contextlib.suppress(psutil.Error):
                    if process.memory_info().rss >= _LEAST_BYTES:
                        self.lasting[process.pid] = process.cmdline()
        self._last_seen = {process.pid for process in found}

    def resident_bytes(self) -> int:
        """Of the program and of those last seen, since looking for them is slow."""
        return processes.resident_bytes(self._family)
