"""The figures that pyplot keeps open, by the line that opened them."""

import sys
import weakref
from typing import Any, Dict, List, Tuple

from .clock import now
from .frames import Line, Stack, UserCode
from .holdings import Series
from .patching import Patches, loaded

_KIB_PER_AXES = 400  # its ticks, labels and transforms
_MOST_LINES = 200


class Figures:
    def __init__(self, user: UserCode) -> None:
        self._user = user
        self.start_afresh()

    def start_afresh(self) -> None:
        self._opened_at: Any = weakref.WeakKeyDictionary()  # by manager
        self._lines: Dict[Line, Tuple[Stack, Series]] = {}

    def attach(self, patches: Patches, pyplot: Any) -> None:
        patches.follow(pyplot, "new_figure_manager", lambda _, manager: self._on_open(manager))

    def _on_open(self, manager: Any) -> None:
        stack = self._user.stack(sys._getframe())
        if stack and len(self._lines) < _MOST_LINES:
            self._lines.setdefault(stack[0], (stack, Series(now())))
            self._opened_at[manager] = stack[0]

    def count(self, time: float) -> None:
        if not self._lines:
            return
        open_now: Dict[Any, List[Any]] = {}
        for manager in list(loaded("matplotlib._pylab_helpers", "Gcf", "figs").values()):
            open_now.setdefault(self._opened_at.get(manager), []).append(manager)
        for line, (_, series) in list(self._lines.items()):
            managers = open_now.get(line, [])
            kib = _kib(managers[len(managers) // 2 - 1]) * len(managers) if managers else 0
            series.add((time, round(kib), len(managers), 0))

    def snapshot(self) -> List[Dict[str, Any]]:
        return [
            {"stack": stack, "absent_at": series.absent_at, "points": list(series.points)}
            for stack, series in list(self._lines.values())
        ]


def _kib(manager: Any) -> float:
    """Of the pixels and the axes. The data that it shows is not counted."""
    canvas = manager.canvas
    renderer = vars(canvas).get("renderer")
    pixels = renderer.width * renderer.height if renderer is not None else 0
    axes = len(vars(canvas.figure).get("_localaxes", [None]))
    return float(pixels * 4 / 1024 + max(axes, 1) * _KIB_PER_AXES)
