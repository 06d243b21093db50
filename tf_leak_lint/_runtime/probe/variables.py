"""Read the local variables of a frame, which may be running in another thread."""

import inspect
import sys
import types
from typing import Any, Dict, Optional

_FRAME_AND_US = 3  # with the argument of `getrefcount`


def variables(frame: types.FrameType, callee: Optional[types.FrameType] = None) -> Dict[str, Any]:
    """Before Python 3.13, `f_locals` leaves a copy in the frame, which would keep objects alive."""
    code = frame.f_code
    if not code.co_flags & inspect.CO_OPTIMIZED:
        return {}  # a module or a class body
    if sys.version_info[:2] > (3, 12):
        return dict(frame.f_locals)
    # The program may be iterating over the copy. pytest's asserts only look names up in it.
    if "locals" in code.co_names and "@py_builtins" not in code.co_names:
        return {}
    # A debugger writes the copy back when it returns, so that emptying it would unbind variables.
    if callee and _may_be_a_tracer(callee.f_code):
        return {}
    left_behind = frame.f_locals
    found = left_behind.copy()
    if sys.getrefcount(left_behind) <= _FRAME_AND_US:
        for name in code.co_varnames + code.co_cellvars + code.co_freevars:
            left_behind.pop(name, None)
    return found


def _may_be_a_tracer(code: types.CodeType) -> bool:
    """It takes a frame, an event and an argument."""
    parameters = code.co_varnames[: code.co_argcount]
    if code.co_flags & inspect.CO_VARARGS and len(parameters) < 2:
        return "trace" in code.co_name or "profil" in code.co_name or code.co_name == "<lambda>"
    return len(parameters) >= 3 and parameters[-3].strip("_") in ("frame", "f", "fr", "frm", "")
