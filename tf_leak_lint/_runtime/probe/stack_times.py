"""Where the time goes: a sampling profile of the user's lines, in every thread."""

import inspect
from typing import Any, Dict

from .frames import Calls, Line, Stack, UserCode

_MOST_STACKS = 1000
_BLOCKING = ("threading.py", "queue.py", "selectors.py", "connection.py", "popen_fork.py")
_FETCHES = {
    "iterator_ops.py": ("_next_internal", "get_next_as_optional"),
    "epoch_iterator.py": ("_enumerate_iterator", "__next__"),
    "dataloader.py": ("__next__",),
}
_FETCH_NAMES = {name for names in _FETCHES.values() for name in names}


class StackTimes:
    def __init__(self, user: UserCode) -> None:
        self._user = user
        self._seconds: Dict[Stack, float] = {}
        self._waiting: Dict[Line, float] = {}  # for input
        self._feeding: Dict[Line, float] = {}  # Python code that tf.data runs in its own threads
        self.busy: Stack = ()

    def add(self, threads: Dict[int, Calls], main: int, seconds: float) -> None:
        tops = [threads[thread] for thread in sorted(threads, key=lambda each: each != main)]
        stacks = [(top, self._user.among(top)) for top in tops]
        stacks = [(top, stack) for top, stack in stacks if stack]
        running = [pair for pair in stacks if not pair[0][0][0].co_filename.endswith(_BLOCKING)]
        self.busy = (running or stacks)[0][1] if stacks else ()
        for top, stack in running or stacks[:1]:
            _add(self._seconds, stack, seconds / max(len(running), 1))
            self._add_input(top, stack, seconds)

    def _add_input(self, calls: Calls, stack: Stack, seconds: float) -> None:
        waits = computes = False
        for code, _ in calls:
            is_outermost = code is calls[-1][0]
            if code.co_filename.endswith("script_ops.py") and is_outermost:
                _add(self._feeding, stack[0], seconds)
                return
            if code.co_name in _FETCH_NAMES:
                waits |= any(code.co_filename.endswith(name) for name in _FETCHES)
            elif code.co_flags & inspect.CO_GENERATOR and self._user.owns(code.co_filename):
                waits |= not computes and code.co_name != "<genexpr>" and not is_outermost
            computes |= "tensorflow" in code.co_filename or "keras" in code.co_filename
            if code.co_name == "func_graph_from_py_func":
                return  # it is being traced
        if waits:
            _add(self._waiting, stack[0], seconds)

    def snapshot(self) -> Dict[str, Any]:
        return {
            name: [(key, round(seconds, 3)) for key, seconds in list(times.items())]
            for name, times in (
                ("stacks", self._seconds),
                ("waiting", self._waiting),
                ("feeding", self._feeding),
            )
        }


def _add(times: Dict[Any, float], key: Any, seconds: float) -> None:
    if key in times or len(times) < _MOST_STACKS:
        times[key] = times.get(key, 0) + seconds
