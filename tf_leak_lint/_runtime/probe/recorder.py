"""Measure one process, and keep a snapshot of its costs on disk.

The snapshot is rewritten as the program runs, because a process that is killed cannot write one.
"""

import _thread
import atexit
import contextlib
import gc
import json
import os
import signal
import sys
import types
from typing import Any, Callable, Dict, List, Optional

from . import graphs, memory, patching, workers
from .accounting import Accountant
from .buffers import Buffers
from .clock import Allowance, Load, now
from .figures import Figures
from .frames import UserCode, running_calls
from .holdings import Holdings
from .hooks import KERAS_PACKAGES, Hooks
from .input_profile import InputProfile
from .patching import guarded, loaded
from .pipelines import Pipelines
from .reach import Reach
from .roots import Roots
from .sampler import Sampler
from .stack_times import StackTimes
from .steps import Steps
from .turns import Turns

_SHORTEST_TICK, _LONGEST_TICK = 0.02, 0.1
_TICKS_PER_AGE = 80  # a short program needs its samples close together
_SNAPSHOT_PERIOD, _CALM_SNAPSHOT_PERIOD = 0.5, 2
_HASTE = 30  # while memory reaches new heights; a healthy program does not pay this
_MOVE_KIB, _MOVE_SHARE = 4 * 1024, 0.01
_UNSEEN_KIB, _UNSEEN_IN_SET_UP_KIB = 8 * 1024, 256 * 1024
_FIRST_STEPS = 5
_MOST_ATTEMPTS = 6
_GROWTH_WORTH_A_COLLECTION_KIB = 2048
_FREED_WORTH_ANOTHER_KIB = 256


class Recorder:
    def __init__(self, job: Dict[str, Any]) -> None:
        self._job = job
        self.on_snapshot: Optional[Callable[[], None]] = None
        self._patches = patching.Patches()
        self._user = UserCode(job["root"])
        self._accountant = Accountant(self._user)
        self._steps = Steps(self._user)
        self._hooks = Hooks(self._accountant, self._steps, self._patches)
        self._buffers = Buffers(self._user, self._steps.activity)
        self._pipelines = Pipelines(self._user, self._steps.activity)
        self._profile = InputProfile(job["folder"], self._steps, self._pipelines)
        self._figures = Figures(self._user)
        self._roots = Roots(self._user)
        self._turns = Turns()
        self.reach = Reach(job["lines"], self._patches)
        self._finished = self._has_history = False
        self._first_tensor = 0
        self._versions = graphs.versions()
        self._reset()

    def _reset(self) -> None:
        self._pid = os.getpid()
        self._began = self._attached = self._ticked = self._saved = now()
        self._file = os.path.join(self._job["folder"], f"process-{self._pid}-{self._began:.3f}")
        self._main_thread = _thread.get_ident()
        self._lock = _thread.RLock()  # a signal handler may exit while a snapshot is written
        self._sampler = Sampler()
        self._times = StackTimes(self._user, self._steps, self._pipelines.phase)
        self._holdings = Holdings()
        self._load = Load()
        self._counting, self._searching = Allowance(0.0015, savings=0.4), Allowance(0.002)
        self._saving = Allowance(0.003)
        self._counted_level = self._highest = 0.0
        self._searched_level: Optional[float] = None
        self._is_setting_up = False
        self._modules = self._events_saved = 0
        self._garbage_kib: Optional[float] = None
        self._tensors = 0

    def start(self, has_history: bool = False) -> None:
        """With `has_history` the process holds data already, which must not count as growth."""
        patches, self._has_history = self._patches, has_history
        self.reach.install()
        self._turns.attach(patches)
        patches.after_import("tensorflow", self._attach_to_tensorflow)
        for name in KERAS_PACKAGES:
            patches.after_import(name, self._hooks.attach_to_keras)
        patches.after_import("keras", self._note_attachment)
        patches.after_import("jax", self._hooks.attach_to_jax)
        patches.after_import("torch", self._hooks.attach_to_torch)
        patches.after_import("matplotlib.pyplot", lambda plot: self._figures.attach(patches, plot))
        patches.after_import("_pytest.runner", lambda m: self._count_tests(m, "runtestprotocol"))
        patches.after_import("unittest.case", lambda m: self._count_tests(m.TestCase, "run"))
        patches.wrap(os, "_exit", self._finishing)
        workers.on_fork(self._restart_in_worker, patches)
        atexit.register(self.finish)  # registered first, so run last
        if has_history:
            self._roots.search_heap()
        self._begin()

    def _begin(self) -> None:
        self._observe(is_forced=True)
        _thread.start_new_thread(self._keep_sampling, ())  # unseen by `threading.enumerate`

    def _restart_in_worker(self) -> None:
        if not self._finished:
            self.on_snapshot = None
            self._turns.restore()
            self._reset()
            parts = (self._accountant, self._steps, self._buffers, self._figures, self.reach)
            for part in (*parts, self._pipelines, self._profile):
                part.start_afresh()
            self._begin()

    def _attach_to_tensorflow(self, tensorflow: Any) -> None:
        self._hooks.attach_to_tensorflow()
        self._hooks.available["buffers"] = self._buffers.attach(self._patches)
        self._pipelines.attach(self._patches)
        self._profile.attach(self._patches)
        self.reach.attach_to_autograph()
        self._first_tensor = _tensors_made()
        self._note_attachment(tensorflow)

    def _note_attachment(self, _framework: Any) -> None:
        self._versions = graphs.versions()
        if not self._steps.activity():
            self._attached = now()
        self.save()

    def _count_tests(self, owner: Any, name: str) -> None:
        def on_test(_args: Any, _result: Any) -> None:
            self._accountant.ledger.test += 1

        self._patches.follow(owner, name, on_test)

    def _keep_sampling(self) -> None:
        if hasattr(signal, "pthread_sigmask"):  # signals must wake the program's threads
            signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32))
        while True:
            self._load.update()
            slowdown = self._load.slowdown
            age = (now() - self._attached) / slowdown
            self._turns.sleep(
                min(max(age / _TICKS_PER_AGE, _SHORTEST_TICK), _LONGEST_TICK) * slowdown
            )
            with self._lock:
                if self._finished:
                    return
                is_higher = guarded(self._observe)
                guarded(self._profile.consider, self._times, slowdown)
                if self._is_snapshot_due(bool(is_higher), age):
                    self.save()
                    if self.on_snapshot is not None:
                        self.on_snapshot()

    def _is_snapshot_due(self, is_higher: bool, age: float) -> bool:
        if is_higher:
            return self._saving.is_due(_HASTE)
        has_news = self._accountant.ledger.events() != self._events_saved
        if has_news or age < _CALM_SNAPSHOT_PERIOD:
            return now() - self._saved >= _SNAPSHOT_PERIOD and self._saving.is_due()
        is_cheap = self._saving.is_due(1 / self._load.slowdown)
        return now() - self._saved >= _CALM_SNAPSHOT_PERIOD and is_cheap

    def _tops(self, has_own: bool = False) -> List[types.FrameType]:
        """The innermost frame of each thread, the main thread's first."""
        frames = sys._current_frames()
        del frames[_thread.get_ident()]  # or this frame would hold itself
        if has_own:
            frames[_thread.get_ident()] = sys._getframe(1)
        tops = [frames.pop(self._main_thread)] if self._main_thread in frames else []
        return tops + list(frames.values())

    def _observe(self, is_forced: bool = False) -> bool:
        """True if memory has reached a new height. It is forced from a thread of the program."""
        moment = now()
        threads = running_calls()
        if not is_forced:
            del threads[_thread.get_ident()]
        self._times.add(threads, self._main_thread, moment - self._ticked)
        self._ticked = moment
        if not is_forced and not self._sampler.allowance.is_due(1 / self._load.slowdown):
            return False
        steps, test = self._steps, self._accountant.ledger.test
        level = self._sampler.sample(self._times.busy, steps.count(), steps.activity(), test)
        is_importing, self._modules = len(sys.modules) != self._modules, len(sys.modules)
        if is_importing and not is_forced:
            self._searched_level = None
            return False
        step = max(_MOVE_KIB, level * _MOVE_SHARE)
        has_moved, is_higher = abs(level - self._counted_level) > step, level > self._highest + step
        is_due = self._counting.is_due(_HASTE if is_higher else 1 / self._load.slowdown)
        if not (is_forced or is_due or (has_moved and self._counting.has_savings())):
            return False
        with self._counting:
            for _ in range(_MOST_ATTEMPTS):
                if self._turns.alone(lambda deadline: self._count(deadline, is_forced)):
                    break
        self._counted_level = level
        self._highest = level if is_higher else self._highest
        if not is_forced:
            self._search_if_growth_is_unseen(level / 2)
        return is_higher

    def _count(self, deadline: float, is_forced: bool) -> bool:
        census = self._roots.census(self._tops(is_forced), deadline)
        if census.is_whole:
            sampled_at = self._sampler.samples[-1][0]
            self._holdings.add(sampled_at, census)
            self._figures.count(sampled_at)
        return census.is_whole

    def _search_if_growth_is_unseen(self, level: float) -> None:
        unseen = level - self._holdings.total_kib
        # The search is slow, and a program's set-up takes much memory that no variable shows.
        is_setting_up = bool(self._hooks.available) and self._steps.activity() < _FIRST_STEPS
        was_setting_up, self._is_setting_up = self._is_setting_up, is_setting_up
        least = _UNSEEN_IN_SET_UP_KIB if is_setting_up else _UNSEEN_KIB
        if self._searched_level is None or (was_setting_up and not is_setting_up):
            self._searched_level = unseen
        elif unseen - self._searched_level > least and self._searching.is_due(_HASTE):
            with self._searching:
                self._roots.search_heap()
            self._searched_level = unseen + (unseen - self._searched_level) * 2

    def _finishing(self, original: patching.Function) -> patching.Function:
        def exit_at_once(*args: Any, **kwargs: Any) -> None:
            guarded(self.finish, False)
            original(*args, **kwargs)

        return exit_at_once

    def finish(self, collect: bool = True) -> None:
        if self._finished or os.getpid() != self._pid:  # forked behind Python's back
            return
        with self._lock:
            self._finished = True
            guarded(self._observe, True)
            guarded(self._profile.give_up)
            self._tensors = _tensors_made() - self._first_tensor
            self.save()
            samples = self._sampler.samples
            before, midway = samples[-1][1], samples[len(samples) // 2][1]
            if collect and before and midway and before - midway > _GROWTH_WORTH_A_COLLECTION_KIB:
                gc.collect()
                if before - (memory.heap_kib() or before) > _FREED_WORTH_ANOTHER_KIB:
                    gc.collect()  # finalizers have let go of more
                self._garbage_kib = before - (memory.heap_kib() or before)
                self.save()

    def stop(self) -> None:
        """Finish, and leave the process as it was found."""
        guarded(self.finish)
        self._hooks.is_active = False
        self._patches.undo()
        self._turns.stop()
        atexit.unregister(self.finish)

    def _snapshot(self) -> Dict[str, Any]:
        return dict(
            self._accountant.ledger.snapshot(),
            **self._times.snapshot(),
            pid=self._pid,
            is_main=self._pid == self._job.get("main_pid"),
            command=[str(word) for word in getattr(sys, "argv", [])[:8]],
            versions=self._versions,
            available=dict(self._hooks.available),
            arena_max=os.environ.get("MALLOC_ARENA_MAX"),
            has_history=self._has_history,
            began=self._began,
            attached=self._attached,
            seconds=now(),
            samples=list(self._sampler.samples),
            holdings=self._holdings.snapshot(),
            buffers=self._buffers.snapshot(),
            pipelines=self._pipelines.snapshot(),
            passes=self._pipelines.passes,
            is_read_in_a_graph=self._pipelines.is_read_in_a_graph,
            windows=list(self._profile.windows),
            figures=self._figures.snapshot(),
            files=sorted(filter(None, self._roots.modules().values())),
            eager_tensors=self._tensors,
            garbage_kib=self._garbage_kib,
            reached=self.reach.counts,
            counted=sorted(self.reach.counted),
            traced=sorted(self.reach.traced),
            faults=patching.faults,
        )

    def save(self) -> None:
        with self._lock, self._saving:
            self._saved, self._events_saved = now(), self._accountant.ledger.events()
            guarded(self._write)

    def _write(self) -> None:
        text = json.dumps(self._snapshot())
        try:
            # Unbuffered, or a fork at this moment would write the buffer a second time.
            with open(self._file + ".new", "wb", buffering=0) as stream:
                stream.write(text.encode())
        except FileNotFoundError:
            self._finished = True  # a worker has outlived the run
            return
        with contextlib.suppress(PermissionError):  # on Windows, while it is being read
            os.replace(self._file + ".new", self._file + ".json")


def _tensors_made() -> int:
    """TensorFlow numbers its eager tensors. This shows work in a program that has no steps."""
    return int((loaded("tensorflow.python.framework.ops", "uid") or int)())
