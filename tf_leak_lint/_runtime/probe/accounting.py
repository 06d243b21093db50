"""Charge each trace and each node to the line that is to blame.

That is not always the line that is running. A function's first trace is charged to the line that
made the function, and the first step of a model or optimizer to the line that built or compiled it.
"""

import sys
import threading
import types
import weakref
from typing import Any, Dict, List, Optional, Set, Tuple

from . import memory
from .clock import Allowance, now
from .frames import Stack, UserCode, line_of
from .ledger import Ledger, SiteCounts
from .variables import variables

# `predict` and its kin pay for their pipeline when it feeds this many batches.
_BATCHES_WORTH_A_PIPELINE = 10
_FIRST_RUN_SECONDS = 1.0
_MOST_BURSTS = 16
_MOST_SHAPES = 10000


class Call:
    """A call from the user's code into TensorFlow. What happens inside it belongs to it."""

    def __init__(
        self, kind: str, subject: str, frame: types.FrameType, outer: "Optional[Call]"
    ) -> None:
        self.kind, self.subject, self.frame, self.outer = kind, subject, frame, outer
        self.traces = self.nodes = 0
        self.steps_before = 0  # this thread's calls of any `tf.function` before this one
        self.heap_before: Optional[float] = None
        self.hook: Optional[types.FrameType] = None  # the frame that will end a `tf.function` call
        self.began = now()
        self._start = self._built = self.began  # of the present burst of nodes
        self._bursts: List[Tuple[float, float]] = []

    def add_node(self) -> None:
        self.nodes += 1
        time = now()
        if time > self._built + _FIRST_RUN_SECONDS and len(self._bursts) < _MOST_BURSTS:
            self._bursts.append((self._start, self._built + _FIRST_RUN_SECONDS))
            self._start = time
        self._built = time

    def set_up(self) -> List[Tuple[float, float]]:
        """A long `fit` does real work after each of its graphs is built and first run."""
        return [*self._bursts, (self._start, min(now(), self._built + _FIRST_RUN_SECONDS))]


class _Thread(threading.local):
    call: Optional[Call] = None
    last_trace: Optional[SiteCounts] = None
    grown: Optional[SiteCounts] = None  # added a node since the last session run
    function_calls = 0


class _Origin:
    """The site that made or last compiled a model or optimizer, and the methods used since."""

    def __init__(self, site: SiteCounts) -> None:
        self.site = site
        self.used: Set[str] = set()


class FunctionUse:
    """What is known of one `tf.function`."""

    def __init__(self, made_at: Optional[Stack]) -> None:
        self.made_by = ""  # the library's function that the user's line called
        self.untraced_from = made_at  # until its first trace
        self.calls = [0]  # a cell, which a site can read after the function dies
        self.shapes: Set[int] = set()  # under XLA


class Accountant:
    """Callers hold `lock`, except where a method says otherwise."""

    def __init__(self, user: UserCode) -> None:
        self.user = user
        self.is_tracing: Any = bool
        self.function_hook: Optional[types.CodeType] = None
        self.thread = _Thread()
        self._functions: Dict[int, Tuple[Any, FunctionUse]] = {}
        self.start_afresh()

    def start_afresh(self) -> None:
        """A forked worker keeps the hooks of its parent, but neither its counts nor its locks."""
        self.ledger = Ledger()
        self.lock = threading.RLock()
        self.thread.call = self.thread.last_trace = self.thread.grown = None
        self._origins: Dict[int, Tuple[Any, _Origin]] = {}  # by id: a model may define `__eq__`
        self._new_model = False
        self._weighing = Allowance(0.01)

    def use_of(self, function: Any, made_at: Optional[Stack] = None) -> FunctionUse:
        """Needs no lock."""
        key, functions = id(function), self._functions
        known = functions.get(key)
        if known is None:
            reference = weakref.ref(function, lambda _: functions.pop(key, None))
            known = functions.setdefault(key, (reference, FunctionUse(made_at)))
        return known[1]

    def enter(self, kind: str, subject: str, caller: types.FrameType) -> Optional[Call]:
        frame, outer = self.user.nearest(caller), self.thread.call
        if outer is not None and (frame is outer.frame or self.is_tracing()):
            return None
        if frame is None or (kind == "model" and _is_inner_model(caller, frame)):
            return None
        call = self.thread.call = Call(kind, subject, frame, outer)
        call.steps_before = self.thread.function_calls
        return call

    def leave(self, call: Call, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        self.thread.call = call.outer
        if call.kind in ("pipeline", "batch"):
            self._leave_method(call, args, kwargs)
        elif call.kind == "compile":
            self._leave_compile(call, args[0])
        elif call.kind == "model":
            self._new_model = True
            self._set_origin(args[0], self._event(call, "model", self._constructor(call, args[0])))
        elif call.kind == "clear_session":
            self.ledger.resets += self._new_model
            self._event(call, call.kind, self.user.stack(call.frame))
            self._new_model = False
        else:
            site = self._event(call, "optimizer", self._constructor(call, args[0]))
            self._set_origin(args[0], site)

    def _enter_function_late(self) -> Optional[Call]:
        """A `tf.function` call is opened only once it traces: a healthy one must cost little."""
        outer, frame = self.thread.call, self.user.nearest(sys._getframe())
        if frame is None or (outer and (outer.hook is not None or outer.frame is frame)):
            return outer
        hook, between = None, sys._getframe().f_back
        while between is not None and between is not frame:
            hook = between if between.f_code is self.function_hook else hook
            between = between.f_back
        if hook is None:
            return outer
        call = self.thread.call = Call("function", "", frame, outer)
        call.hook = hook
        if self._weighing.is_due():
            with self._weighing:
                call.heap_before = memory.heap_kib()
        return call

    def leave_function(
        self, hook: types.FrameType, function: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]
    ) -> None:
        call = self.thread.call
        if call is None or call.hook is not hook:
            return
        self.thread.call, call.hook = call.outer, None
        traced = function.python_function
        call.subject = _name(traced)
        use = self.use_of(function)
        made_at, use.untraced_from = use.untraced_from, None
        if made_at:
            self._event(call, "function", made_at, use.made_by)
            return
        site = self.ledger.site("retrace", line_of(call.frame))
        if site is not None:
            site.count_chances(use.calls)
        self._retrace(call, traced, args, kwargs)

    def _leave_method(self, call: Call, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        if call.subject == "predict":
            self.ledger.add_prediction(call.began, now())
        origin = self._origin(args[0])
        if origin is not None and call.subject not in origin.used:
            origin.used.add(call.subject)
            self._add_to(origin.site, call)
        elif call.kind == "batch" and call.traces:
            self._retrace(call, getattr(args[0], call.subject), args[1:], kwargs)
        elif (
            call.traces
            and self.thread.function_calls - call.steps_before < _BATCHES_WORTH_A_PIPELINE
        ):
            self._event(call, "pipeline", self.user.stack(call.frame))
        elif call.nodes and not call.traces:
            self._event(call, "call_nodes", self.user.stack(call.frame))
        else:
            self._chance("retrace" if call.kind == "batch" else "pipeline", call.frame)
            self._chance("call_nodes", call.frame)

    def _leave_compile(self, call: Call, model: Any) -> None:
        origin = self._origin(model)
        if origin is not None and origin.site.kind == "model" and "compile" not in origin.used:
            origin.used = {"compile"}
            self._add_to(origin.site, call)
        else:
            self._set_origin(model, self._event(call, "compile", self.user.stack(call.frame)))

    def _retrace(self, call: Call, function: Any, args: Any, kwargs: Dict[str, Any]) -> None:
        site = self._event(call, "retrace", self.user.stack(call.frame))
        if site is not None:
            site.arguments.record(function, args, kwargs)

    def _chance(self, kind: str, frame: types.FrameType) -> None:
        site = self.ledger.site(kind, line_of(frame))
        if site is not None:
            site.chances += 1

    def _event(
        self, call: Call, kind: str, stack: Stack, callee: Optional[str] = None
    ) -> Optional[SiteCounts]:
        site = self.ledger.site(kind, stack[0])
        if site is not None:
            site.stack, site.subject = stack, call.subject
            site.callee = self.user.callee(sys._getframe()) if callee is None else callee
            site.chances += 1
            site.traces += call.traces
            site.nodes += call.nodes
            first, *later = call.set_up()
            site.add_event(*first)
            site.add_set_up(later)
            if call.heap_before is not None and site.events > 1:
                site.weighed += 1
                site.weighed_kib += (memory.heap_kib() or 0) - call.heap_before
        return site

    def _add_to(self, site: SiteCounts, call: Call) -> None:
        site.traces += call.traces
        site.nodes += call.nodes
        site.add_set_up(call.set_up())

    def _constructor(self, call: Call, instance: Any) -> Stack:
        """The line that made an object, not the `super().__init__()` of the user's subclass."""
        frame = call.frame
        while frame.f_code.co_name == "__init__" and variables(frame).get("self") is instance:
            caller = self.user.nearest(frame.f_back)
            if caller is None:
                break
            frame = caller
        return self.user.stack(frame)

    def _origin(self, model: Any) -> Optional[_Origin]:
        known = self._origins.get(id(model))
        return known[1] if known else None

    def _set_origin(self, model: Any, site: Optional[SiteCounts]) -> None:
        if site is not None:
            key, origins = id(model), self._origins
            origins[key] = (weakref.ref(model, lambda _: origins.pop(key, None)), _Origin(site))

    def on_function_made(self, function: Any) -> None:
        frame = sys._getframe(1)
        self.use_of(function, self.user.stack(frame)).made_by = self.user.callee(frame)

    def on_xla_call(self, function: Any, shapes: List[Any], start: float, traced: bool) -> None:
        """XLA compiles a function for each set of shapes, also where one trace serves them all."""
        use, key = self.use_of(function), hash(tuple(shapes))
        is_new = key not in use.shapes
        if is_new and len(use.shapes) < _MOST_SHAPES:
            use.shapes.add(key)
        site = self._site_here("xla") if is_new and not traced else None
        if site is not None:
            site.subject = _name(function.python_function)
            site.count_chances(use.calls)
            site.chances += 1
            site.add_event(start, now())

    def on_layer_made(self, step: int) -> None:
        """Inside a `call` that runs eagerly. All that one step makes there are one event."""
        frame = self.user.nearest(sys._getframe())
        if frame is None or frame.f_code.co_name != "call" or self.is_tracing():
            return
        site = self._site_here("layer")
        if site is not None and site.chances != step:
            site.chances = step
            site.add_event(now(), now())

    def on_jax_compilation(self, seconds: float) -> None:
        site = self._site_here("jax")
        if site is not None:
            site.chances += 1
            site.add_event(now() - seconds, now())

    def on_trace(self, _graph: Any) -> None:
        call = self._enter_function_late()
        if call is not None:
            call.traces += 1
            return
        site = self.thread.last_trace = self._site_here("trace")
        if site is not None:
            site.callee = self.user.callee(sys._getframe())
            site.chances += 1
            site.traces += 1
            site.add_event(now(), now())

    def on_op_seed(self, _context: Any) -> None:
        site = self._site_here("seed")
        if site is not None:
            site.chances += 1
            site.add_event(now(), now())

    def on_traced_node(self, _graph: Any) -> None:
        call, site = self.thread.call, self.thread.last_trace
        if call is not None:
            call.add_node()
        elif site is not None:
            site.nodes += 1
            site.prolong(now())

    def on_node(self, graph: Any) -> None:
        """Nodes are growth when a line adds them to one graph between many runs of a session."""
        call = self.thread.call
        if call is not None:
            call.add_node()
            return
        site = self.thread.grown = self._site_here("nodes")
        if site is None:
            return
        site.nodes += 1
        site.chances = self.ledger.session_runs
        last_run, rounds = site.rounds.get(graph, (None, 0))
        if last_run != site.chances:
            rounds += 1
            site.rounds[graph] = (site.chances, rounds)
        if rounds > site.events:
            site.add_event(now(), now())
        elif rounds == site.events and len(site.rounds) == 1:
            site.prolong(now())

    def on_session_run(self, seconds: float) -> None:
        self.ledger.session_runs += 1
        site, self.thread.grown = self.thread.grown, None
        if site is not None and site.events > 1:
            site.seconds += seconds  # a session must extend and plan a graph that has changed

    def _site_here(self, kind: str) -> Optional[SiteCounts]:
        stack = self.user.stack(sys._getframe())
        site = self.ledger.site(kind, stack[0]) if stack else None
        if site is not None:
            site.stack = stack
        return site


def _name(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _is_inner_model(frame: Optional[types.FrameType], user_frame: types.FrameType) -> bool:
    """A `Sequential` builds a second model inside itself."""
    while frame is not None and frame is not user_frame:
        if frame.f_code.co_name == "build" and frame.f_code.co_filename.endswith("sequential.py"):
            return True
        frame = frame.f_back
    return False
