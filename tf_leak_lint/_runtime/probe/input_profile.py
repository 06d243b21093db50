"""Time the stages of tf.data with TensorFlow's own profiler, for a few steps at a time.

It is on only when the program is seen to wait for input, or may be waiting where Python cannot see.
A process can have one such profiler, so ours ends as soon as the program starts its own.
"""

import collections
import glob
import importlib
import os
import re
import shutil
import threading
import time
from typing import Any, DefaultDict, Dict, Hashable, List, Optional, Set, Tuple

from .clock import now
from .patching import Function, Patches, guarded, loaded
from .pipelines import NOT_THE_USERS, Phase, Pipelines
from .stack_times import StackTimes
from .steps import Steps

_PROFILER = "tensorflow.python.profiler"
_FIRST_AFTER_SECONDS, _SPACING = 0.2, 4
_WAITING_SHARE = 0.1
_SHORTEST, _LONGEST = 0.2, 3  # in seconds
_LEAST_STEPS = 3
_MOST_WINDOWS = 40
_MOST_NODES = 40
_INSIDE_A_STAGE = re.compile(r"(FlatMap|Interleave\w*)\[")  # a data set that its function makes


class _Window:
    def __init__(self, session: Any, phase: Phase, source: Hashable) -> None:
        self.session, self.phase, self.source = session, phase, source
        self.start, self.cpu_at_start, self.steps = now(), time.process_time(), 0
        self.is_overdue = False


class InputProfile:
    def __init__(self, folder: str, steps: Steps, pipelines: Pipelines) -> None:
        self._folder, self._steps, self._pipelines = folder, steps, pipelines
        pipelines.on_pass = self._on_pass
        self._is_given_up = False
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._open: Optional[_Window] = None
        self.windows: List[Dict[str, Any]] = []
        self._wanted: Set[Phase] = set()
        self._last: Dict[Phase, Tuple[float, float]] = {}  # its seconds, and those of its wait

    def attach(self, patches: Patches) -> None:
        module = loaded(f"{_PROFILER}.internal._pywrap_profiler")
        session = getattr(module, "ProfilerSession", None)  # from TensorFlow 2.2 on
        self._is_given_up = patches.wrap(session, "start", self._giving_way) is None
        patches.follow(module, "start_server", lambda _args, _result: self.give_up())
        if hasattr(os, "register_at_fork"):  # a child would go on recording, for no one
            os.register_at_fork(before=lambda: guarded(self.close))

    def _giving_way(self, original: Function) -> Function:
        def start(*args: Any, **kwargs: Any) -> Any:
            with self._lock:
                guarded(self.close)
                return original(*args, **kwargs)

        return start

    def give_up(self) -> None:
        self._is_given_up = True
        self.close()

    def consider(self, times: StackTimes, slowdown: float) -> None:
        """Called between samples. A window opens and closes at steps, in their own thread."""
        with self._lock:
            window = self._open
            if window is not None:
                # A shuffle that fills its buffer can make a million events a second.
                longest = 2 * _SHORTEST if window.phase.is_first_step else _LONGEST
                window.is_overdue = now() - window.start > longest * slowdown
                if window.is_overdue:
                    self.close()
            whole = sum(times.in_phase.values())
            for phase, seconds in times.in_phase.items():
                due = _SPACING * self._last.get(phase, (0, 0))[0]
                is_due = seconds >= max(due, _FIRST_AFTER_SECONDS, _WAITING_SHARE * whole)
                if is_due and phase not in self._wanted and self._may_wait(phase, times):
                    self._last[phase] = (seconds, times.waiting_in_phase[phase])
                    self._wanted.add(phase)
            if self._wanted and not self._is_given_up:
                self._steps.listener = self._on_step

    def _may_wait(self, phase: Phase, times: StackTimes) -> bool:
        is_users = phase.pipeline != NOT_THE_USERS
        seconds, waited = self._last.get(phase, (0, 0))
        seconds, waited = times.in_phase[phase] - seconds, times.waiting_in_phase[phase] - waited
        if is_users and waited >= _WAITING_SHARE * seconds:
            return True
        shares = [each["waiting"] for each in self.windows if each["phase"] == phase]
        is_unseen = self._pipelines.is_read_in_a_graph and bool(is_users or times.feeding)
        return is_unseen and (not shares or shares[-1] >= _WAITING_SHARE)

    def _on_pass(self) -> None:
        with self._lock:
            self.close()
            self._start(None)

    def _on_step(self, source: Hashable) -> None:
        with self._lock:
            window = self._open
            if window is None:
                self._start(source)
            elif window.source in (source, None):
                window.steps += 1
                enough = _SHORTEST if window.steps >= _LEAST_STEPS else _LONGEST / 2
                if now() - window.start >= enough or window.phase.is_first_step:
                    self.close()

    def _start(self, source: Hashable) -> None:
        self._steps.listener = None
        phase = self._pipelines.phase()
        is_free = loaded(f"{_PROFILER}.profiler_v2", "_profiler") is None
        if phase not in self._wanted or self._is_given_up or not is_free:
            return
        session = loaded(f"{_PROFILER}.internal._pywrap_profiler", "ProfilerSession")()
        has_gpu = loaded("tensorflow", "config", "list_logical_devices")("GPU")
        self._is_given_up = True  # if it fails
        session.start(self._place, {"device_tracer_level": 0} if has_gpu else {})
        self._is_given_up = False
        self._open, self._steps.listener = _Window(session, phase, source), self._on_step

    @property
    def _place(self) -> str:
        return os.path.join(self._folder, f"profile-{os.getpid()}")

    def close(self) -> None:
        with self._lock:
            window, self._open = self._open, None
            if window is None:
                return
            self._steps.listener = None
            seconds, cpu = now() - window.start, time.process_time() - window.cpu_at_start
            window.session.export_to_tb()
            stages, nodes = _totals(self._place)
            shutil.rmtree(self._place)
            # A call that outlasts the window leaves no event, but those of its inputs do.
            outermost = sum(spent for path, spent in stages.items() if "::" not in path)
            waiting = outermost if window.steps else max(stages.values(), default=0)
            is_whole = window.steps > 0 or window.is_overdue
            if is_whole:
                self._wanted.discard(window.phase)
            self._is_given_up |= len(self.windows) >= _MOST_WINDOWS
            self.windows.append(
                {
                    "period": (window.start, now()),
                    "phase": window.phase if is_whole else None,
                    "stepped": self._last[window.phase][0],
                    "waiting": min(waiting / seconds, 1),
                    "idle_cores": _cores() - cpu / seconds,
                    "stages": stages,
                    "nodes": dict(nodes.most_common(_MOST_NODES)),
                }
            )


def _totals(folder: str) -> Tuple[Dict[str, float], Any]:
    """The seconds of each stage with its inputs, and of each `node:Op` that the stages run."""
    try:
        formats = importlib.import_module("tensorflow.tsl.profiler.protobuf.xplane_pb2")
    except ImportError:
        formats = importlib.import_module("tensorflow.core.profiler.protobuf.xplane_pb2")
    stages: DefaultDict[str, float] = collections.defaultdict(float)
    nodes: Any = collections.Counter()
    (path,) = glob.glob(os.path.join(glob.escape(folder), "*", "*", "*", "*.xplane.pb"))
    with open(path, "rb") as stream:
        space = formats.XSpace.FromString(stream.read())
    for plane in space.planes:
        names = {key: each.name for key, each in plane.event_metadata.items()}
        for thread in plane.lines:
            makes_input = thread.name.startswith("tf_data")
            for event in thread.events:
                name = names[event.metadata_id]
                if name.startswith("Iterator::") and not _INSIDE_A_STAGE.search(name):
                    stages[name.partition("::")[2]] += event.duration_ps / 1e12
                elif makes_input and name.count(":") == 1 and " " not in name:
                    nodes[name] += event.duration_ps / 1e12
    return dict(stages), nodes


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
