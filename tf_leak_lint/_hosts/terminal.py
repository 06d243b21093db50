"""The standard streams: what the commands say on standard error, and whether to use colour."""

from __future__ import annotations

import io
import os
import sys
import time
from typing import TextIO

from tf_leak_lint._output.escaping import printable

_QUIET_SECONDS = 2.0
_REDRAW_SECONDS = 0.1
_STD_OUTPUT_HANDLE = -11
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4


def prepare_streams() -> None:
    """Makes the streams safe to write to, even if they are closed or have a narrow encoding."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def discard(stream: TextIO) -> None:
    """Send all that is still written to a broken stream nowhere."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str) -> None:
    try:
        print(printable(message), file=sys.stderr)
    except OSError:  # with no one to listen, the exit code must still be the run's own
        discard(sys.stderr)


def complain(message: str) -> None:
    tell(f"tf-leak-lint: error: {message}")


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and _obeys_escapes()
    return is_terminal or os.environ.get("FORCE_COLOR", "") not in ("", "0")


def _obeys_escapes() -> bool:
    """Whether the terminal shows colour. On Windows, this first turns that on."""
    if sys.platform == "win32":
        import ctypes

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = kernel.GetStdHandle(_STD_OUTPUT_HANDLE)
        return bool(
            kernel.GetConsoleMode(console, ctypes.byref(mode))
            and kernel.SetConsoleMode(console, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)
        )
    return True


class Progress:
    """A counter that appears on a terminal once a run has taken two seconds."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._shown = ""
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW_SECONDS
            self._shown = f"Checked {self._done} of {self._total} files"
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)
