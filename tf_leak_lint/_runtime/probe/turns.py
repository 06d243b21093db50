"""When the probe's thread gets the interpreter, and for how long.

A thread that waits for the interpreter's lock gets it when the holder calls into a library, or else
after the switch interval. The probe changes that interval for moments, and hides the change.
"""

import gc
import sys
import time
from typing import Any, Callable

from .clock import now
from .patching import Function, Patches

_PROMPT_SECONDS = 1e-4
_UNDISTURBED_SECONDS, _MOST_UNDISTURBED_SECONDS = 0.15, 5
_GOLDEN_RATIO = 0.6180339887

_get_interval, _set_interval = sys.getswitchinterval, sys.setswitchinterval


class Turns:
    def __init__(self) -> None:
        self._programs_interval = _get_interval()
        self._phase = 0.0
        self._undisturbed = _UNDISTURBED_SECONDS
        self._is_stopped = False

    def attach(self, patches: Patches) -> None:
        def getting(_original: Function) -> Function:
            return lambda: self._programs_interval

        def on_set(_args: Any, _result: Any) -> None:
            self._programs_interval = _get_interval()

        patches.wrap(sys, "getswitchinterval", getting)
        patches.follow(sys, "setswitchinterval", on_set)

    def restore(self) -> None:
        self._set(self._programs_interval + 1e-7)  # it is rounded down to whole microseconds

    def stop(self) -> None:
        self.restore()
        self._is_stopped = True

    def _set(self, interval: float) -> None:
        if not self._is_stopped:
            _set_interval(interval)

    def sleep(self, seconds: float) -> None:
        """Wake at a moment that has nothing to do with what the program is running.

        After a plain sleep we would run at its next call into a library, and would charge that
        call with all the Python before it.
        """
        self._phase = (self._phase + _GOLDEN_RATIO) % 1
        last = min(self._programs_interval, seconds / 2) * (0.4 + self._phase)
        time.sleep(seconds - last)
        self._set(_PROMPT_SECONDS)
        try:
            time.sleep(last)
        finally:
            self.restore()

    def alone(self, work: Callable[[float], bool]) -> bool:
        """Call `work` while no other thread runs. It gets a deadline, and says whether it met it.

        So the program never meets our references to its objects, which would delay a finalizer or
        make `ndarray.resize` fail. The work must do no I/O, and let go of them all.
        """
        self._set(self._undisturbed)
        try:
            time.sleep(0)  # those that wait already do so with the old interval
            collects = gc.isenabled()
            gc.disable()  # a finalizer might do I/O
            try:
                is_done = work(now() + self._undisturbed / 3)  # the rest is for a busy machine
            finally:
                if collects:
                    gc.enable()
        finally:
            self.restore()
        if not is_done:
            self._undisturbed = min(2 * self._undisturbed, _MOST_UNDISTURBED_SECONDS)
        return is_done
