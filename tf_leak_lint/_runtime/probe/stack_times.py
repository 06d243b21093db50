"""Where the time goes: a sampling profile of the user's lines."""

from typing import Any, Callable, Dict, List, Tuple

from .activities import INPUT, NOT_THE_PROGRAMS, OWN, Activities, Activity
from .frames import Calls, Stack, UserCode
from .pipelines import Phase
from .steps import Steps

_MOST_STACKS = 2000
_BLOCKING = ("threading.py", "queue.py", "selectors.py", "connection.py", "popen_fork.py")
_WARM_UP_STEPS = 2

_Work = Tuple[Phase, Activity]


class StackTimes:
    """Keeps the time of all threads by stack, and that of the thread that steps by activity."""

    def __init__(self, user: UserCode, steps: Steps, phase: Callable[[], Phase]) -> None:
        self._user, self._steps, self._phase = user, steps, phase
        self._activities = Activities(user)
        self._seconds: Dict[Stack, float] = {}
        self._before: Dict[_Work, float] = {}  # the first steps
        self._stepping: Dict[_Work, float] = {}
        self._since: Dict[_Work, float] = {}  # the last step
        self.feeding: Dict[Stack, float] = {}  # Python code that a library runs in its own threads
        self.in_phase: Dict[Phase, float] = {}
        self.waiting_in_phase: Dict[Phase, float] = {}
        self._count = self._activity = self._timed_steps = 0
        self.busy: Stack = ()

    def add(self, threads: Dict[int, Calls], main: int, seconds: float) -> None:
        stacks = {thread: self._user.among(calls) for thread, calls in threads.items()}
        users = sorted(filter(stacks.__getitem__, stacks), key=lambda thread: thread != main)
        running = [thread for thread in users if not _is_blocked(threads[thread])]
        self.busy = stacks[(running or users)[0]] if users else ()
        for thread in running or users[:1]:
            _add(self._seconds, stacks[thread], seconds / max(len(running), 1))
        self._settle()
        if not users:
            return
        stepper = self._steps.thread if self._steps.thread in users else users[0]
        activity = self._activities.of(threads[stepper])
        if activity.kind == OWN and running and stepper not in running:
            activity = self._activities.of(threads[running[0]])  # it waits for that one
        if activity.kind != NOT_THE_PROGRAMS:
            _add(self._since, (self._phase(), activity), seconds)
        for thread, calls in threads.items() if self._count >= _WARM_UP_STEPS else ():
            other = None if thread == stepper or _is_blocked(calls) else self._activities.of(calls)
            if other is not None and other[:2] == (INPUT, OWN):
                _add(self.feeding, other.stack, seconds)

    def _settle(self) -> None:
        """Time is that of the steps only once a later step has come."""
        activity, count = self._steps.activity(), self._steps.count()
        if activity == self._activity:
            return
        is_warm = self._count >= _WARM_UP_STEPS
        for work, seconds in self._since.items():
            _add(self._stepping if is_warm else self._before, work, seconds)
            _add(self.in_phase, work[0], seconds * is_warm)
            _add(self.waiting_in_phase, work[0], seconds * (is_warm and work[1].kind == INPUT))
        self._timed_steps += (count - self._count) * is_warm
        self._since, self._activity, self._count = {}, activity, count

    def snapshot(self) -> Dict[str, Any]:
        outside = [*self._before.items(), *self._since.items()]
        return {
            "stacks": _rounded(self._seconds.items()),
            "stepping": _rounded(self._stepping.items()),
            "outside_steps": _rounded(outside),
            "feeding": _rounded(self.feeding.items()),
            "timed_steps": self._timed_steps,
        }


def _is_blocked(calls: Calls) -> bool:
    return calls[0][0].co_filename.endswith(_BLOCKING)


def _rounded(pairs: Any) -> List[Any]:
    return [(key, round(seconds, 4)) for key, seconds in list(pairs)]


def _add(times: Dict[Any, float], key: Any, seconds: float) -> None:
    if key in times or len(times) < _MOST_STACKS:
        times[key] = times.get(key, 0) + seconds
