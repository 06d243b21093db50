"""What each of the user's lines has cost so far. Its size is bounded."""

import weakref
from typing import Any, Callable, Dict, List, Optional, Tuple

from .arguments import Arguments
from .frames import Line, Stack

_MOST_SITES = 2000
_MOST_POINTS = 64
WARM_UP_EVENTS = 10


class SiteCounts:
    """One kind of event on one line.

    `chances` counts the times that the event could have happened, such as calls of a
    `tf.function`. Beside `last_chance` it tells growth that goes on from growth that has ended.
    """

    def __init__(self, kind: str, current_test: Callable[[], int]) -> None:
        self.kind = kind
        self._current_test = current_test
        self.stack: Stack = ()
        self.subject = ""  # the name of what was called
        self.callee = ""  # the library's function that the line itself called
        self.events = self.chances = self.last_chance = self.traces = self.nodes = 0
        self.seconds = self.last_time = 0.0
        self.warm_up: List[Tuple[float, float]] = []  # when the first events ran
        self.points: List[Tuple[float, int]] = []  # the count of events over time
        self._stride = 1
        self.weighed, self.weighed_kib = 0, 0.0  # some of the events, and the heap that they kept
        self.most_in_one_test = 0
        self._test, self._in_this_test = 0, 0
        self.arguments = Arguments()
        self.rounds: Any = weakref.WeakKeyDictionary()  # graph -> (last session run, rounds)
        self._counters: Dict[int, Tuple[List[int], int]] = {}  # a function's calls, and those seen

    def count_chances(self, calls: List[int]) -> None:
        """Take in the calls that a function has had before the present one."""
        _, seen = self._counters.pop(id(calls), (calls, 0))
        self.chances += max(0, calls[0] - seen - 1)
        if len(self._counters) >= _MOST_POINTS:
            del self._counters[next(iter(self._counters))]
        self._counters[id(calls)] = (calls, calls[0])

    def add_event(self, start: float, end: float) -> None:
        self.events += 1
        test = self._current_test()
        self._in_this_test = self._in_this_test + 1 if test == self._test else 1
        self._test, self.most_in_one_test = test, max(self.most_in_one_test, self._in_this_test)
        self.last_chance, self.last_time = self.chances, end
        if self.events > 1:  # the first is needed
            self.seconds += end - start
        self.add_warm_up(start, end)
        if self.events % self._stride == 0:
            self.points.append((round(end, 3), self.events))
            if len(self.points) >= _MOST_POINTS:
                self.points = self.points[1::2]
                self._stride *= 2

    def add_set_up(self, periods: List[Tuple[float, float]]) -> None:
        """Later work that belongs to the last event."""
        for start, end in periods:
            self.seconds += (end - start) * (self.events > 1)
            self.add_warm_up(start, end)

    def add_warm_up(self, start: float, end: float) -> None:
        if self.events <= WARM_UP_EVENTS and len(self.warm_up) < _MOST_POINTS:
            self.warm_up.append((start, end))

    def prolong(self, end: float) -> None:
        """The last event is still going on."""
        self.last_time = end
        if 0 < self.events <= WARM_UP_EVENTS:
            self.warm_up[-1] = (self.warm_up[-1][0], end)

    def snapshot(self) -> Dict[str, Any]:
        since = sum(calls[0] - seen for calls, seen in list(self._counters.values()))
        plain = "kind stack subject callee events last_chance traces nodes seconds last_time"
        plain += " weighed weighed_kib most_in_one_test"
        return dict(
            {name: getattr(self, name) for name in plain.split()},
            chances=self.chances + since,
            warm_up=list(self.warm_up),
            points=list(self.points),
            arguments=self.arguments.changing(),
        )


class Ledger:
    def __init__(self) -> None:
        self._sites: Dict[Tuple[str, Line], SiteCounts] = {}
        self.overflowed = False
        self._predictions: List[Tuple[float, float]] = []
        self.test = 0  # of a test suite: the number of the test that is running
        self.session_runs = 0
        self.resets = 0  # calls of `clear_session` that follow a new model

    def add_prediction(self, start: float, end: float) -> None:
        """`predict` gathers its results as it goes, which is no leak."""
        if len(self._predictions) < WARM_UP_EVENTS:
            self._predictions.append((start, end))

    def site(self, kind: str, line: Line) -> Optional[SiteCounts]:
        site = self._sites.get((kind, line))
        if site is None:
            if len(self._sites) >= _MOST_SITES:
                self.overflowed = True
                return None
            site = self._sites[kind, line] = SiteCounts(kind, lambda: self.test)
        return site

    def events(self) -> int:
        return sum(site.events for site in list(self._sites.values()))

    def snapshot(self) -> Dict[str, Any]:
        return {
            "sites": [site.snapshot() for site in list(self._sites.values()) if site.events],
            "session_runs": self.session_runs,
            "resets": self.resets,
            "predictions": list(self._predictions),
            "overflowed": self.overflowed,
        }
