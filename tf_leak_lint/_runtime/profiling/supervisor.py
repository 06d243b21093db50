"""Run the user's program as if we were not there: its streams, its signals, its status."""

from __future__ import annotations

import contextlib
import subprocess
import time
from typing import NamedTuple

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime import processes
from tf_leak_lint._runtime.profiling.descendants import Descendants
from tf_leak_lint._runtime.profiling.free_memory import free_bytes
from tf_leak_lint._runtime.signals import SignalRelay, relayed_signals

_CONTROL_C_EXIT = 0xC000013A  # on Windows
_POLL_SECONDS = 0.1
_POLLS_PER_READING = 10
_GRACE_SECONDS = 5


class Limits(NamedTuple):
    seconds: float | None = None
    memory_bytes: int | None = None


class Ending(NamedTuple):
    status: int  # negative for a signal
    limit: str | None  # "seconds" or "memory", if we stopped it
    description: str
    seconds: float
    free_kib: float | None  # while it still ran
    children: dict[int, list[str]]  # the commands of its lasting descendants


def supervise(command: list[str], limits: Limits) -> Ending:
    with relayed_signals() as relay:
        start = time.monotonic()
        try:
            # The program inherits the files that we inherited.
            process = subprocess.Popen(command, close_fds=False)
        except OSError as error:
            raise UsageError(f"cannot start {command[0]}: {error.strerror}") from None
        children = Descendants(process.pid)
        limit, free_kib = _wait(process, limits, start, children, relay)
    status = process.returncode
    description = f"was stopped by --max-{limit}" if limit else processes.describe_status(status)
    if status == _CONTROL_C_EXIT and not limit:
        description = "was interrupted"
    return Ending(status, limit, description, time.monotonic() - start, free_kib, children.lasting)


def _wait(
    process: subprocess.Popen[bytes],
    limits: Limits,
    start: float,
    children: Descendants,
    relay: SignalRelay,
) -> tuple[str | None, float | None]:
    free_kib: list[float] = []
    polls = 0
    while process.poll() is None:
        time.sleep(_POLL_SECONDS)  # `wait` with a timeout would wake eight times as often
        relay.pass_on(process)
        if polls % _POLLS_PER_READING == 0:
            # The lower of the last two, since a process that is ending has given its memory back.
            free_kib = [*free_kib[-1:], free_bytes() / 1024]
            children.look()
        polls += 1
        if process.poll() is not None:
            break
        if limits.seconds is not None and time.monotonic() - start > limits.seconds:
            limit = "seconds"
        elif limits.memory_bytes and children.resident_bytes() > limits.memory_bytes:
            limit = "memory"
        else:
            continue
        family = processes.family(process.pid)
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        processes.kill(family + processes.family(process.pid) if process.poll() is None else family)
        process.wait()
        return limit, min(free_kib)
    return None, min(free_kib, default=None)
