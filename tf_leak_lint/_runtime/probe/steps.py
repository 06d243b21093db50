"""Count the steps of a program. One ends when a line that runs a model runs one again."""

import threading
import types
from typing import Callable, Hashable, Optional, Set

from .frames import UserCode
from .patching import guarded
from .program import PROBE_FOLDER

_MOST_LINES = 1000


class Steps:
    def __init__(self, user: UserCode) -> None:
        self._owns = user.owns
        self.start_afresh()

    def start_afresh(self) -> None:
        self._in_this_step: Set[Hashable] = set()
        self._steps = self._calls = 0
        self.thread = 0  # that made the last step
        self.listener: Optional[Callable[[Hashable], None]] = None

    def on_call(self, caller: Optional[types.FrameType]) -> None:
        while caller is not None:
            code = caller.f_code
            if self._owns(code.co_filename):
                self.on_step((code.co_filename, code.co_firstlineno, caller.f_lasti))
                return
            if not code.co_filename.startswith(PROBE_FOLDER):
                return
            caller = caller.f_back

    def on_step(self, source: Hashable) -> None:
        """It takes no lock, to cost a healthy step little. Threads may make it miss a few."""
        self._calls += 1
        sources = self._in_this_step
        if source in sources or not 0 < len(sources) < _MOST_LINES:
            self._steps += 1
            sources.clear()
        sources.add(source)
        self.thread = threading.get_ident()
        listener = self.listener
        if listener is not None:
            guarded(listener, source)

    def count(self) -> int:
        return self._steps

    def activity(self) -> int:
        """The calls of all lines together, which also moves within a step."""
        return self._calls
