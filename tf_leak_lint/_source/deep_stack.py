"""Runs a job with room for the deepest tree that `limits` lets through."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

# Reserved, not used: only deep files touch the pages. Windows refuses 256 MiB and more.
_STACK_BYTES = 255 * 2**20
_FIRST_FRAME_WORDS = 2**17
_RECURSION_LIMIT = 200_000
_SETTINGS_LOCK = threading.Lock()


def on_deep_stack(job: Callable[[], _Result]) -> _Result:
    """Runs the job on a thread with a large stack, and returns its result.

    The collector is paused meanwhile: parsing makes many objects, and almost none are garbage.
    """
    results: list[_Result] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(job())
        except BaseException as error:
            errors.append(error)

    # CPython keeps frames in 16 KiB chunks, and maps and unmaps one whenever a recursion crosses
    # its edge. A first frame this large gets one chunk with room for all the others.
    work.__code__ = work.__code__.replace(co_stacksize=_FIRST_FRAME_WORDS)
    with _SETTINGS_LOCK:
        limit, collecting = sys.getrecursionlimit(), gc.isenabled()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        gc.disable()
        try:
            thread = threading.Thread(target=work, name="tf-leak-lint", daemon=True)
            usual_size = threading.stack_size(_STACK_BYTES)
            try:
                thread.start()
            finally:
                threading.stack_size(usual_size)
            thread.join()
        finally:
            if not thread.is_alive():  # after Ctrl-C it is still down there
                sys.setrecursionlimit(limit)
            if collecting:
                gc.enable()
    if errors:
        raise errors[0]
    return results[0]
