"""Count the steps of a program: the calls of the line that runs a model or a function most."""

import collections
import threading
import types
from typing import Any, Callable, DefaultDict, Hashable, Optional

from .frames import UserCode
from .patching import guarded
from .program import PROBE_FOLDER

_MOST_LINES = 1000


class Steps:
    def __init__(self, user: UserCode) -> None:
        self._owns = user.owns
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._counts: DefaultDict[Any, int] = collections.defaultdict(int)
        self.thread = 0  # that made the last step
        self.listener: Optional[Callable[[Hashable], None]] = None

    def on_call(self, caller: Optional[types.FrameType]) -> None:
        while caller is not None:
            code = caller.f_code
            source = code.co_filename, code.co_firstlineno, caller.f_lasti
            if source in self._counts:  # as on every step but the first, so it comes first
                self.on_step(source)
                return
            if not code.co_filename.startswith(PROBE_FOLDER):
                if self._owns(code.co_filename):
                    self.on_step(source)
                return
            caller = caller.f_back

    def on_step(self, source: Hashable) -> None:
        with self._lock:
            if source in self._counts or len(self._counts) < _MOST_LINES:
                self._counts[source] += 1
        self.thread = threading.get_ident()
        listener = self.listener
        if listener is not None:
            guarded(listener, source)

    def count(self) -> int:
        return max(list(self._counts.values()), default=0)

    def activity(self) -> int:
        """The calls of all lines together, which also moves while a less busy line runs."""
        return sum(list(self._counts.values()))
