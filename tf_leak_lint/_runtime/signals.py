"""Pass the signals that the command gets on to the program that it runs, each exactly once.

The program stays in our process group, so that a terminal, `timeout` or a scheduler reaches it and
its workers directly. A signal sent to us alone has to be passed on. Nothing in a signal tells the
two apart, so a third process in the group, the witness, is asked whether it got one too.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator

_NAMES = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGBREAK")
_NUMBERS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
_SETTLING_SECONDS = 0.05  # `timeout` signals its child first, and then the group
_WITNESS = """
import os, signal
for (number,) in iter(lambda: os.read(0, 1), b""):
    is_pending = number in signal.sigpending()
    if is_pending:
        signal.sigwait([number])
    os.write(1, bytes([is_pending]))
"""


class SignalRelay:
    def __init__(self, witness: subprocess.Popen[bytes] | None) -> None:
        self._witness = witness
        self.arrived: set[int] = set()

    def pass_on(self, program: subprocess.Popen[bytes]) -> None:
        """To be called often while the program runs."""
        if not self.arrived:
            return
        time.sleep(_SETTLING_SECONDS)
        arrived, self.arrived = self.arrived, set()
        for number in sorted(arrived):
            with contextlib.suppress(ProcessLookupError):
                self._deliver(number, program)

    def _deliver(self, number: int, program: subprocess.Popen[bytes]) -> None:
        if os.name == "nt":  # the console gives its keys to both of us
            if number == signal.SIGTERM:
                program.terminate()
        elif not self._reached_the_group(number):
            program.send_signal(number)
        elif (group := os.getpgid(program.pid)) != os.getpgrp():
            # It made a group of its own. In our place, as the leader, it would have kept this one.
            if os.getpgrp() == os.getpid():
                os.killpg(group, number)
            else:
                program.send_signal(number)

    def _reached_the_group(self, number: int) -> bool:
        assert self._witness and self._witness.stdin and self._witness.stdout
        with contextlib.suppress(BrokenPipeError):
            self._witness.stdin.write(bytes([number]))
        return self._witness.stdout.read(1) == b"\x01"


@contextlib.contextmanager
def relayed_signals() -> Iterator[SignalRelay]:
    """Start the program inside it. One that we were told to ignore is ignored by it too."""
    with _witness() as witness:
        relay = SignalRelay(witness)
        previous = {
            number: signal.signal(number, lambda number, _: relay.arrived.add(number))
            for number in _NUMBERS
            if signal.getsignal(number) != signal.SIG_IGN
        }
        try:
            yield relay
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


def _witness() -> contextlib.AbstractContextManager[subprocess.Popen[bytes] | None]:
    if os.name == "nt":
        return contextlib.nullcontext()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _NUMBERS)  # it inherits the mask
    try:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WITNESS],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
