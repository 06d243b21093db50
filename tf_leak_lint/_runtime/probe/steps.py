"""Count the steps of a program: the calls of the line that runs a model or a function most."""

import collections
import threading
import types
from typing import Any, DefaultDict, Hashable, Optional

from .frames import UserCode
from .program import PROBE_FOLDER

_MOST_LINES = 1000


class Steps:
    def __init__(self, user: UserCode) -> None:
        self._owns = user.owns
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._counts: DefaultDict[Any, int] = collections.defaultdict(int)

    def on_call(self, caller: Optional[types.FrameType]) -> None:
        while caller is not None and caller.f_code.co_filename.startswith(PROBE_FOLDER):
            caller = caller.f_back
        if caller is not None and self._owns(caller.f_code.co_filename):
            code = caller.f_code
            self.on_step((code.co_filename, code.co_firstlineno, caller.f_lasti))

    def on_step(self, source: Hashable) -> None:
        with self._lock:
            if source in self._counts or len(self._counts) < _MOST_LINES:
                self._counts[source] += 1

    def count(self) -> int:
        return max(list(self._counts.values()), default=0)

    def activity(self) -> int:
        """The calls of all lines together, which also moves while a less busy line runs."""
        return sum(list(self._counts.values()))
