"""Record what a program learns, answers and prints, and what that costs; then stop it.

Nothing is added to the program's graphs. The variables are read from outside, at the two moments
that eager code and a compiled step have in common: after an update, and as the next step begins.
"""

import collections
import gc
import os
import pickle
import sys
import threading
import time
import weakref
from typing import Any, DefaultDict, Dict, List, NoReturn, Optional, Set, Tuple

from .. import memory
from ..frames import Line, UserCode
from .weights import Variables, sketch

# Windows counts CPU time in ticks of 16 ms, which is longer than a step.
_clock = time.perf_counter if os.name == "nt" else time.process_time
_LEAST_LOOKS = 3
_MOST_PRINTED = 2**20


def _iterations(optimizer: Any) -> int:
    try:
        return int(optimizer.iterations.numpy())
    except Exception:  # the trace that is making it has not run yet
        return 0


class Recorder:
    def __init__(self, job: Dict[str, Any], user: UserCode) -> None:
        self._job, self._user = job, user
        self._stream = open(job["result"], "wb", buffering=0)  # noqa: SIM115
        self._progress = open(job["progress"], "wb", buffering=0)  # noqa: SIM115
        self._pid = os.getpid()
        self.lock = threading.RLock()
        self.variables = Variables(user, self.write, job["nudge"])
        self._updates = self._calls = self._idle_calls = self._updates_seen = self._printed = 0
        self._least_updates = 0
        self._is_step_due = True
        self._has_optimizer = False
        self._traced_optimizers: Any = weakref.WeakKeyDictionary()  # with their last `iterations`
        self._sources: Set[int] = set()  # the variables that gradients were taken for
        self._moves: DefaultDict[int, int] = collections.defaultdict(lambda: -1)
        self._runs: DefaultDict[int, int] = collections.defaultdict(int)
        self._awaited: Dict[int, int] = dict(job["awaited"])  # how often, by marker
        self._sites: Dict[Any, int] = {}
        self._has_measured_memory = False
        self._resumed = _clock()

    def write(self, *record: Any) -> None:
        if os.getpid() == self._pid:  # a forked worker only serves the program
            self._stream.write(pickle.dumps(record, 3))

    @property
    def _moment(self) -> Tuple[int, int]:
        return self._updates, self._calls

    def __getitem__(self, marker: int) -> None:
        """Marked statements begin with a subscript of this, which AutoGraph leaves as it is."""
        self._runs[marker] += 1
        if self._runs[marker] in (1, self._awaited.get(marker)):
            self.write("ran", marker, self._moment)
            if marker in self._awaited:  # the step that it ran in must be among those compared
                self._least_updates = self._updates + 1

    def pause(self, event: str, function: Optional[Line] = None) -> None:
        """Note the program's time since the last event. Ours, until `resume`, is left out."""
        seconds = _clock() - self._resumed
        site = event, self._user.stack(sys._getframe(1)) + ((function,) if function else ())
        if site not in self._sites:
            self._sites[site] = len(self._sites)
            self.write("site", site[1])
        self.write("time", self._sites[site], self._moment, seconds)

    def resume(self) -> None:
        self._resumed = _clock()

    def on_trace(self, _graph: Any) -> None:
        self.write("trace", self._moment)

    @property
    def updates(self) -> int:
        return self._updates

    def on_pass_ends(self) -> None:
        self.write("pass_ends", self._moment)

    def on_print(self, text: str) -> None:
        self._printed += len(text)
        if self._printed < _MOST_PRINTED:
            self.write("print", self._moment, text)

    def on_gradient(self, sources: List[Any]) -> bool:
        """Says whether any of the sources is a variable."""
        numbers = self.variables.numbers_of(sources)
        self._sources |= numbers
        return bool(numbers)

    def on_traced_update(self, optimizer: Any) -> None:
        self._has_optimizer = True
        if optimizer not in self._traced_optimizers:
            self._traced_optimizers[optimizer] = _iterations(optimizer)

    def iterations(self, eager_optimizer: Any = None) -> List[Tuple[Any, int]]:
        """The counts of the optimizers that may be about to step."""
        if eager_optimizer is not None:
            self._has_optimizer = True
            return [(eager_optimizer, _iterations(eager_optimizer))]
        return [(each, _iterations(each)) for each in list(self._traced_optimizers)]

    def count_updates(self, before: List[Tuple[Any, int]], is_graph: bool) -> bool:
        """After code that may have trained. Says whether it did."""
        counts = {id(optimizer): (optimizer, count) for optimizer, count in before}
        for optimizer, count in list(self._traced_optimizers.items()) if is_graph else ():
            counts.setdefault(id(optimizer), (optimizer, count))
        made = sum(max(_iterations(each) - count, 0) for each, count in counts.values())
        if made or self._trains_by_hand:
            return self._look(made)
        return False

    @property
    def _trains_by_hand(self) -> bool:
        return bool(self._sources) and not self._has_optimizer

    def on_step_begins(self) -> None:
        if self._is_step_due or self._trains_by_hand:
            self._is_step_due = False
            self._look(0)

    def _look(self, updates: int) -> bool:
        changes = self.variables.changes()
        for number in (each for each, value in changes.items() if value is not None):
            self._moves[number] += 1
        if self._trains_by_hand:
            updates = max(self._moves[number] for number in self._sources) - self._updates
        if updates > 0:
            self._updates += updates
            self._updates_seen += 1
            self._idle_calls, self._is_step_due = 0, True
        self.write("state", self._updates, changes)
        if updates > 0:
            is_comparable = self._updates_seen >= _LEAST_LOOKS  # one call may make many updates
            is_comparable = is_comparable and self._updates > self._least_updates
            self._on_progress("enough", self._updates if is_comparable else 0, 1)
        return updates > 0

    def on_output(self, kind: str, name: str, arrays: List[Any]) -> None:
        sketches = [(tuple(array.shape), sketch(array)) for array in arrays]
        numbers = [(shape, value) for shape, value in sketches if value is not None]
        place = self._user.stack(sys._getframe(1))[:1]
        self.write("output", self._moment, kind, name, place[0] if place else ("", 0), numbers)

    def on_call(self) -> None:
        """A model or a compiled function was called, and did not train."""
        self._calls += 1
        if self.variables.has_new:
            self._look(0)
        self._on_idle()

    def on_gradient_taken(self) -> None:
        """A loop that trains by hand calls no model, and its weights may have stopped moving."""
        self._on_idle()

    def _on_idle(self) -> None:
        self._idle_calls += 1
        may_train = self._updates or self._job["may_train"]
        self._on_progress("idle", self._idle_calls, self._job["patience"] if may_train else 1)

    def _on_progress(self, ending: str, count: int, per_step: int) -> None:
        steps = self._job["steps"]
        self._progress.seek(0)
        reached = f"update {self._updates}" if self._updates else f"model call {self._calls}"
        self._progress.write(reached.ljust(30).encode())
        if not self._has_measured_memory and (self._updates or self._calls) >= steps / 2:
            self._has_measured_memory = True
            self._measure_memory()
        is_waiting = any(self._runs[marker] < runs for marker, runs in self._awaited.items())
        if count > max(steps * per_step, self._job["most_steps"] if is_waiting else 0):
            self.stop(ending)

    def _measure_memory(self) -> None:
        gc.collect()
        heap = memory.heap_kib()
        self.write("memory", self._moment, memory.resident_kib() if heap is None else heap)

    def stop(self, ending: str, cause: str = "") -> NoReturn:
        """At once: what the program would do on its way out is no part of the trial."""
        with self.lock:
            if ending == "finished":
                self._look(0)
            if ending in ("enough", "idle", "finished") and self._has_measured_memory:
                self._measure_memory()
            self.write("end", ending, cause, self._moment, _peak_kib())
            os._exit(0)


def _peak_kib() -> Optional[float]:
    try:
        with open("/proc/self/status", "rb") as status:
            return next(float(line.split()[1]) for line in status if line.startswith(b"VmHWM"))
    except (OSError, StopIteration):
        return memory.resident_kib()
