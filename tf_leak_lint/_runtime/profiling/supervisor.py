"""Run the user's program as if we were not there: its streams, its signals, its status."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import psutil

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime import processes
from tf_leak_lint._runtime.profiling.descendants import Descendants

_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGBREAK")
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGBREAK")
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
    start = time.monotonic()
    try:
        process = subprocess.Popen(
            command,
            close_fds=False,  # the program inherits what we inherited
            # With no terminal to share, a group of its own keeps signals from arriving twice.
            start_new_session=_foreground_group() is None,
        )
    except OSError as error:
        raise UsageError(f"cannot start {command[0]}: {error.strerror}") from None

    def pass_on(number: int, _frame: FrameType | None) -> None:
        typed = signal.Signals(number).name in _FROM_THE_KEYBOARD
        if not (typed and _shares_the_terminal()):  # else the terminal sent it to both
            process.send_signal(number)

    numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
    previous = {number: signal.signal(number, pass_on) for number in numbers}
    children = Descendants(process.pid)
    try:
        limit, free_kib = _wait(process, limits, start, children)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    status = process.returncode
    description = f"was stopped by --max-{limit}" if limit else processes.describe_status(status)
    if status == _CONTROL_C_EXIT and not limit:
        description = "was interrupted"
    return Ending(status, limit, description, time.monotonic() - start, free_kib, children.lasting)


def _shares_the_terminal() -> bool:
    return os.name == "nt" or _foreground_group() == os.getpgrp()


def _foreground_group() -> int | None:
    if os.name == "nt":
        return None
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno())
    except OSError:
        return None


def _wait(
    process: subprocess.Popen[bytes], limits: Limits, start: float, children: Descendants
) -> tuple[str | None, float | None]:
    free_kib: list[float] = []
    polls = 0
    while process.poll() is None:
        time.sleep(_POLL_SECONDS)  # `wait` with a timeout would wake eight times as often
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


def free_bytes() -> int:
    """What the machine has left, or the container if that is less."""
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        limit, used = (
            int(Path(f"/sys/fs/cgroup/memory.{name}").read_text()) for name in ("max", "current")
        )
        free = min(free, limit - used)
    return free
