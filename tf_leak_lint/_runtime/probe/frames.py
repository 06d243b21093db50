"""Find the user's lines on a stack."""

import gc
import os
import sys
import sysconfig
import types
from functools import partial
from itertools import accumulate, chain, repeat, starmap, takewhile
from operator import attrgetter
from typing import Any, Dict, List, Optional, Tuple

from .program import PROBE_FOLDER

Line = Tuple[str, int]
Stack = Tuple[Line, ...]  # the user's frames, innermost first
Calls = List[Tuple[types.CodeType, int]]  # all of a thread's frames with their lines, likewise

_DEPTH = 12
_MOST_FILES = 20000
_DECORATORS = ("error_handler", "wrapper", "new_func", "_method_wrapper", "inner")
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = os.path.join(os.path.normcase(sysconfig.get_path("stdlib")), "")
_COMMANDS = sysconfig.get_path("scripts")
# The package's own code, which runs in the process under `watch()`, but not its fixtures.
_OWN_PACKAGE = os.path.join(os.path.dirname(os.path.dirname(PROBE_FOLDER)), "")
_FIXTURES = os.path.join(_OWN_PACKAGE, "_fixtures", "")


class UserCode:
    """Every file outside Python's library and its installed packages, and those under `root`."""

    def __init__(self, root: Optional[str] = None) -> None:
        self._root = root  # of a program that is itself installed
        self._known: Dict[str, bool] = {}

    def _classify(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if name.startswith("<ipython-input-"):
            return True
        if name.startswith(("<", "__autograph_generated")):
            return False
        if path.startswith(_OWN_PACKAGE) and not path.startswith(_FIXTURES):
            return False
        if self._root and (path + os.sep).startswith(self._root + os.sep):
            return True
        if folder == _COMMANDS:
            return False
        installed = _PACKAGE_FOLDERS.intersection(folder.split(os.sep))
        return not installed and not os.path.normcase(path).startswith(_STANDARD_LIBRARY)

    def owns(self, path: str) -> bool:
        own = self._known.get(path)
        if own is None:
            own = self._classify(path)
            if len(self._known) < _MOST_FILES:  # AutoGraph makes a file for each function
                self._known[path] = own
        return own

    def nearest(self, frame: Optional[types.FrameType]) -> Optional[types.FrameType]:
        while frame is not None and not self.owns(frame.f_code.co_filename):
            frame = frame.f_back
        return frame

    def stack(self, frame: Optional[types.FrameType]) -> Stack:
        lines = []
        frame = self.nearest(frame)
        while frame is not None:
            lines.append(line_of(frame))
            frame = self.nearest(frame.f_back) if len(lines) < _DEPTH else None
        return tuple(lines)

    def callee(self, frame: Optional[types.FrameType]) -> str:
        """The name of the library's function that the nearest of the user's lines has called."""
        name = ""
        while frame is not None and not self.owns(frame.f_code.co_filename):
            code, frame = frame.f_code, frame.f_back
            if code.co_name not in _DECORATORS and not code.co_filename.startswith(PROBE_FOLDER):
                name = code.co_name
        return name

    def among(self, calls: Calls) -> Stack:
        known, owns = self._known.get, self.owns
        own = [
            (code.co_filename, line or 0)
            for code, line in calls
            if known(code.co_filename, True) and owns(code.co_filename)  # most are known not to be
        ]
        return tuple(own[:_DEPTH])


def running_calls() -> Dict[int, Calls]:
    """What each thread is running, read in one call into C, with the collector off.

    So no other thread runs while we hold its frames. That would keep their variables alive, and
    in Python 3.11 a frame that returns while its caller is being looked up corrupts memory.
    """
    tops: Dict[int, types.FrameType] = {}

    def once(function: Any) -> Any:
        return starmap(function, [()])

    starts: Any = map(chain, zip(chain.from_iterable([tops.values()])), repeat(repeat("f_back")))
    frames: Any = map(partial(takewhile, bool), map(accumulate, starts, repeat(getattr)))
    calls: Any = map(list, map(partial(map, attrgetter("f_code", "f_lineno")), frames))
    steps = chain(
        once(gc.disable),
        map(tops.update, once(sys._current_frames)),
        zip(chain.from_iterable([tops]), calls),
        once(tops.clear),
        once(gc.enable if gc.isenabled() else gc.disable),
    )
    return dict(filter(None, steps))


def line_of(frame: types.FrameType) -> Line:
    return frame.f_code.co_filename, frame.f_lineno or 0
