"""Find the user's lines on a stack."""

import os
import sysconfig
import types
from typing import Dict, Optional, Tuple

from .program import PROBE_FOLDER

Line = Tuple[str, int]
Stack = Tuple[Line, ...]  # the user's frames, innermost first

_DEPTH = 12
_MOST_FILES = 20000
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


def line_of(frame: types.FrameType) -> Line:
    return frame.f_code.co_filename, frame.f_lineno or 0
