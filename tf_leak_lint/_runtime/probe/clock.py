"""The time since the run began, the same in every process, and limits on the probe's share."""

import time
from typing import Any

_LOAD_PERIOD = 1
_MOST_SLOWDOWN = 12
_SAVING_RATE = 2  # times the share

_origin = time.monotonic()
_cpu_time = getattr(time, "thread_time", time.monotonic)


def count_from(wall_time: float) -> None:
    global _origin
    _origin = time.monotonic() - (time.time() - wall_time)


def now() -> float:
    return time.monotonic() - _origin


class Load:
    """How many times slower the program runs than it would on an idle machine.

    The probe slows down with it, or its share of the program's time would rise with the load.
    """

    def __init__(self) -> None:
        self.slowdown = 1.0
        self._read_at, self._waited = now(), _seconds_waited()

    def update(self) -> None:
        seconds = now() - self._read_at
        if seconds >= _LOAD_PERIOD:
            before, self._waited, self._read_at = self._waited, _seconds_waited(), now()
            free = seconds - (self._waited - before)
            self.slowdown = max(seconds / max(free, seconds / _MOST_SLOWDOWN), 1)


def _seconds_waited() -> float:
    """By the main thread, for a core. Only Linux tells."""
    try:
        with open("/proc/self/schedstat", "rb", buffering=0) as stream:
            return int(stream.read(128).split()[1]) / 1e9
    except (OSError, IndexError, ValueError):
        return 0


class Allowance:
    """Keeps the work that is done inside `with` to a share of the time.

    What is not used is saved, up to `savings` seconds, for when there is much to see.
    """

    def __init__(self, share: float, savings: float = 0) -> None:
        self._share, self._most_saved = share, savings
        self._saved = savings
        self._began = self._ended = 0.0
        self._costs = [0.0, 0.0]

    def is_due(self, haste: float = 1) -> bool:
        # The lower cost, since a garbage collection that the program is due may fall to us.
        return abs(now() - self._ended) * self._share * haste >= min(self._costs)

    def has_savings(self) -> bool:
        return self._saved > 0 and abs(now() - self._ended) >= 2 * min(self._costs)

    def __enter__(self) -> None:
        self._began = _cpu_time()

    def __exit__(self, *_error: Any) -> None:
        self._costs = [self._costs[-1], _cpu_time() - self._began]
        earned = abs(now() - self._ended) * self._share * _SAVING_RATE
        self._saved = min(
            max(self._saved + earned - min(self._costs), -min(self._costs)), self._most_saved
        )
        self._ended = now()
