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
from typing import Any, DefaultDict, Dict, Hashable, List, Optional, Tuple

from .clock import now
from .patching import Function, Patches, guarded, loaded
from .pipelines import Pipelines
from .stack_times import StackTimes
from .steps import Steps

_PROFILER = "tensorflow.python.profiler"
_FIRST_AFTER_SECONDS, _SPACING = 0.2, 4
_WAITING_SHARE = 0.1
_SHORTEST, _LONG_ENOUGH, _LONGEST = 0.2, 1.5, 3  # in seconds
_LEAST_STEPS = 3
_MOST_FOR_CACHES = 2
_MOST_NODES = 40
_INSIDE_A_STAGE = re.compile(r"(FlatMap|Interleave\w*)\[")  # a data set that its function makes


class _Window:
    def __init__(self, session: Any, source: Hashable) -> None:
        self.session, self.source = session, source
        self.start, self.cpu_at_start, self.steps = now(), time.process_time(), 0


class InputProfile:
    def __init__(self, folder: str, steps: Steps, pipelines: Pipelines) -> None:
        self._folder, self._steps, self._pipelines = folder, steps, pipelines
        self._is_given_up = False
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._open: Optional[_Window] = None
        self.windows: List[Dict[str, Any]] = []
        self._stepped = self._waited = 0.0  # when the last window was asked for
        self._cached_passes = self._windows_for_caches = 0

    def attach(self, patches: Patches) -> None:
        module = loaded(f"{_PROFILER}.internal._pywrap_profiler")
        patches.wrap(getattr(module, "ProfilerSession", None), "start", self._giving_way)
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

    def consider(self, times: StackTimes) -> None:
        """Called between samples. The window opens and closes at steps, in their own thread."""
        window = self._open
        if window is not None and now() - window.start > _LONGEST:
            self.close()
        if self._is_given_up or self._steps.listener or not self._is_due(times):
            return
        stepped, waited = times.stepping_seconds, times.waiting_seconds
        waits = waited - self._waited >= _WAITING_SHARE * (stepped - self._stepped)
        pipelines = self._pipelines
        may_wait = pipelines.is_read_in_a_graph and (
            not self.windows or self.windows[-1]["waiting"] >= _WAITING_SHARE
        )
        if (pipelines.has_users_stages and waits) or (
            may_wait and (pipelines.has_users_stages or times.feeding)
        ):
            self._stepped, self._waited = stepped, waited
            self._windows_for_caches += pipelines.cached_passes > self._cached_passes > 0
            self._cached_passes = pipelines.cached_passes
            self._steps.listener = self._on_step

    def _is_due(self, times: StackTimes) -> bool:
        if times.stepping_seconds >= max(_FIRST_AFTER_SECONDS, self._stepped * _SPACING):
            return True
        # A cache changes everything once it is full.
        has_new_pass = self._pipelines.cached_passes > self._cached_passes > 0
        return has_new_pass and self._windows_for_caches < _MOST_FOR_CACHES

    def _on_step(self, source: Hashable) -> None:
        with self._lock:
            window = self._open
            if window is None:
                self._steps.listener = None
                self._start(source)
            elif source == window.source:
                window.steps += 1
                if now() - window.start >= (_LONG_ENOUGH, _SHORTEST)[window.steps >= _LEAST_STEPS]:
                    self.close()

    def _start(self, source: Hashable) -> None:
        if self._is_given_up or loaded(f"{_PROFILER}.profiler_v2", "_profiler") is not None:
            return
        session = loaded(f"{_PROFILER}.internal._pywrap_profiler", "ProfilerSession")()
        has_gpu = loaded("tensorflow", "config", "list_logical_devices")("GPU")
        self._is_given_up = True  # if it fails
        session.start(self._place, {"device_tracer_level": 0} if has_gpu else {})
        self._is_given_up = False
        self._open, self._steps.listener = _Window(session, source), self._on_step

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
            waiting = sum(spent for path, spent in stages.items() if "::" not in path)
            self.windows.append(
                {
                    "period": (window.start, now()),
                    "stepped": self._stepped,
                    "is_whole": window.steps > 0 or seconds >= _LONGEST,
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
