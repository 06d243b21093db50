"""Where the time goes: a sampling profile of the user's lines."""

from typing import Any, Dict, List

from .activities import INPUT, NOT_THE_PROGRAMS, OWN, Activities, Activity
from .frames import Calls, Stack, UserCode
from .steps import Steps

_MOST_STACKS = 1000
_BLOCKING = ("threading.py", "queue.py", "selectors.py", "connection.py", "popen_fork.py")
_WARM_UP_STEPS = 2


class StackTimes:
    """Keeps the time of all threads by stack, and that of the thread that steps by activity."""

    def __init__(self, user: UserCode, steps: Steps) -> None:
        self._user, self._steps, self._activities = user, steps, Activities(user)
        self._seconds: Dict[Stack, float] = {}
        self._before: Dict[Activity, float] = {}  # the first steps
        self._stepping: Dict[Activity, float] = {}
        self._since: Dict[Activity, float] = {}  # the last step
        self.feeding: Dict[Stack, float] = {}  # Python code that a library runs in its own threads
        self._count = self._activity = self.steps = 0
        self.stepping_seconds = self.waiting_seconds = 0.0
        self.busy: Stack = ()

    def add(self, threads: Dict[int, Calls], main: int, seconds: float) -> None:
        stacks = {thread: self._user.among(calls) for thread, calls in threads.items()}
        users = sorted(filter(stacks.__getitem__, stacks), key=lambda thread: thread != main)
        running = [
            each for each in users if not threads[each][0][0].co_filename.endswith(_BLOCKING)
        ]
        self.busy = stacks[(running or users)[0]] if users else ()
        for thread in running or users[:1]:
            _add(self._seconds, stacks[thread], seconds / max(len(running), 1))
        self._settle()
        if users:
            stepper = self._steps.thread
            self._add_activities(
                threads, stepper if stepper in users else users[0], running, seconds
            )

    def _add_activities(
        self, threads: Dict[int, Calls], stepper: int, running: List[int], seconds: float
    ) -> None:
        activity = self._activities.of(threads[stepper])
        if activity.kind == OWN and running and stepper not in running:
            activity = self._activities.of(threads[running[0]])  # it waits for that one
        if activity.kind != NOT_THE_PROGRAMS:
            _add(self._since, activity, seconds)
        for thread in running if self._count >= _WARM_UP_STEPS else ():
            other = self._activities.of(threads[thread]) if thread != stepper else None
            if other is not None and other.kind == INPUT:
                _add(self.feeding, other.stack, seconds)

    def _settle(self) -> None:
        """Time is that of the steps only once a later step has come."""
        activity, count = self._steps.activity(), self._steps.count()
        if activity == self._activity:
            return
        is_warm = self._count >= _WARM_UP_STEPS
        for key, seconds in self._since.items():
            _add(self._stepping if is_warm else self._before, key, seconds)
            self.stepping_seconds += seconds * is_warm
            self.waiting_seconds += seconds * (is_warm and key.kind == INPUT)
        self.steps += (count - self._count) * is_warm
        self._since, self._activity, self._count = {}, activity, count

    def snapshot(self) -> Dict[str, Any]:
        outside = [*self._before.items(), *self._since.items()]
        return {
            "stacks": _rounded(self._seconds.items()),
            "stepping": _rounded(self._stepping.items()),
            "outside_steps": _rounded(outside),
            "feeding": _rounded(self.feeding.items()),
            "timed_steps": self.steps,
        }


def _rounded(pairs: Any) -> List[Any]:
    return [(key, round(seconds, 4)) for key, seconds in list(pairs)]


def _add(times: Dict[Any, float], key: Any, seconds: float) -> None:
    if key in times or len(times) < _MOST_STACKS:
        times[key] = times.get(key, 0) + seconds
