"""What a thread is doing, told from the library functions on its stack."""

import os
import types
from typing import Dict, NamedTuple, Optional, Tuple

from .frames import Calls, Stack, UserCode

OWN, COMPILED, EAGER, INPUT = "own", "compiled", "eager", "input"
CALLBACKS, TRACING, KERAS = "callbacks", "tracing", "keras"
NOT_THE_PROGRAMS = "not the program's"  # an import, or the probe at work
FRAMEWORK = "framework"
STARTS_A_PIPELINE = "_create_iterator"
_FEEDS = "feeds"  # a library's frame from which the user's code that makes input is called

_KERAS_LOOPS = ("fit", "predict", "evaluate", "train_on_batch", "test_on_batch", "predict_on_batch")
_TRACES = ("func_graph_from_py_func", "trace_function", "_maybe_define_function", "_initialize")
_FETCHES = ("iterator_get_next", "iterator_get_next_as_optional", "iterator_get_next_sync")
# A part of the file's path, the functions (or none, for all), and what they do.
_ROLES: Tuple[Tuple[str, Tuple[str, ...], str], ...] = (
    ("<frozen importlib.", ("_find_and_load",), NOT_THE_PROGRAMS),
    ("/probe/input_profile.py", (), NOT_THE_PROGRAMS),
    ("/tensorflow/python/", _TRACES[:3], TRACING),
    ("/polymorphic_function.py", _TRACES[3:], TRACING),
    ("/jax/_src/", ("cache_miss", "backend_compile"), TRACING),
    ("/polymorphic_function/", ("__call__",), COMPILED),
    ("/eager/def_function.py", ("__call__",), COMPILED),
    ("/client/session.py", ("run", "__call__"), COMPILED),
    ("/gen_dataset_ops.py", _FETCHES, INPUT),
    ("/iterator_ops.py", (STARTS_A_PIPELINE,), INPUT),
    ("/data/dataloader.py", ("__next__",), INPUT),
    ("/queue.py", ("get",), INPUT),
    ("/ops/script_ops.py", ("__call__",), _FEEDS),
    ("/data_adapters/", (), _FEEDS),
    ("/utils/data_utils.py", (), _FEEDS),
    ("keras/src/callbacks", (), CALLBACKS),
    ("keras/callbacks", (), CALLBACKS),
    ("/layers/layer.py", ("__call__",), EAGER),
    ("/engine/base_layer.py", ("__call__",), EAGER),
    ("/eager/backprop.py", ("gradient",), EAGER),
    ("keras/", ("apply_gradients", "minimize"), EAGER),
    ("keras/", _KERAS_LOOPS, KERAS),
)
_MOST_FUNCTIONS = 20000


class Activity(NamedTuple):
    kind: str
    # Of a callback, its class if it is Keras's own, and its hook: `TensorBoard.on_epoch_end`. Of
    # input or an eager call, KERAS inside Keras's loop. Of input, else what waits, or OWN.
    # Of an own line, FRAMEWORK while it is in a call of TensorFlow or Keras.
    subject: str
    stack: Stack  # from the line to charge, outwards


class Activities:
    def __init__(self, user: UserCode) -> None:
        self._user = user
        self._roles: Dict[Tuple[str, str], Optional[str]] = {}

    def of(self, calls: Calls) -> Activity:
        """The innermost call decides, unless it is a part of an outer one's work."""
        kind, subject, charged, feeds = OWN, "", len(calls), False
        for depth in reversed(range(len(calls))):
            code = calls[depth][0]
            role = self._role(code)
            if role == NOT_THE_PROGRAMS:
                # A program may well train while its own module is being imported.
                kind = role
            elif role == OWN and kind in (EAGER, TRACING):
                continue  # the lines of a model's `call` are a part of the call
            elif role == OWN and kind == CALLBACKS:
                charged, subject = depth, "." + subject.partition(".")[2]
            elif role == OWN:
                charged = depth
                kind, subject = (INPUT, OWN) if feeds or kind == INPUT else (OWN, "")
            elif role == _FEEDS:
                feeds = kind == KERAS or charged == len(calls)
            elif role == CALLBACKS and kind in (KERAS, OWN):
                kind, subject = role, "." + code.co_name
            elif role == CALLBACKS and kind == CALLBACKS and subject.startswith("."):
                subject = _callback_name(code) + subject
            elif role is not None and _replaces(role, kind):
                waits_in = code.co_name if role == INPUT else ""
                is_inside = kind == KERAS and role != KERAS and waits_in != STARTS_A_PIPELINE
                kind, subject = role, KERAS if is_inside else waits_in
            elif kind == OWN and _is_the_frameworks(code):
                subject = FRAMEWORK
        if feeds and charged == len(calls):  # a library's own Python, as in `ImageDataGenerator`
            kind, subject = INPUT, OWN
        return Activity(kind, subject, self._user.among(calls[charged:]))

    def _role(self, code: types.CodeType) -> Optional[str]:
        key = (code.co_filename, code.co_name)
        if key in self._roles:
            return self._roles[key]
        path = code.co_filename.replace(os.sep, "/")
        roles = (
            role
            for part, names, role in _ROLES
            if part in path and (not names or code.co_name in names)
        )
        role = OWN if self._user.owns(code.co_filename) else next(roles, None)
        if len(self._roles) < _MOST_FUNCTIONS:
            self._roles[key] = role
        return role


def _is_the_frameworks(code: types.CodeType) -> bool:
    return "tensorflow" in code.co_filename or "keras" in code.co_filename


def _replaces(inner: str, outer: str) -> bool:
    if inner == CALLBACKS:
        return False
    return outer in (OWN, KERAS) or (outer in (COMPILED, EAGER) and inner in (TRACING, COMPILED))


def _callback_name(code: types.CodeType) -> str:
    owner = getattr(code, "co_qualname", "").rpartition(".")[0]  # Python 3.11
    return "" if owner in ("Callback", "CallbackList") or "." in owner else str(owner)
