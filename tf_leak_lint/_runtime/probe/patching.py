"""Attach to modules as the program imports them, without importing any itself."""

import contextlib
import functools
import inspect
import os
import signal
import sys
import traceback
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

from .program import PROBE_FOLDER

Function = Callable[..., Any]

# The file that wrappers claim to be from. `warnings` steps over the frames of a file whose name has
# these two words, so a library's warning keeps its place, and with it the filters that apply to it.
_WRAPPER_FILE = os.path.join(PROBE_FOLDER, "<a wrapper, skipped like importlib._bootstrap>")

faults: List[str] = []


def note_fault(error: Exception) -> None:
    """Keep a fault of the probe for the report: it must never reach the program."""
    text = f"{type(error).__name__}: {error}"[:200]
    if len(faults) < 5 and text not in faults:
        faults.append(text)


class _ImportWatcher:
    def __init__(self) -> None:
        self.callbacks: Dict[str, List[Callable[[Any], None]]] = {}
        self.searching: Set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.callbacks or name in self.searching:
            return None
        self.searching.add(name)
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(
                filter(None, (each.find_spec(name, path, target) for each in finders)), None
            )
        finally:
            self.searching.discard(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            self._follow(spec.loader, name)
        return spec

    def _follow(self, loader: Any, name: str) -> None:
        original = loader.exec_module

        def exec_module(module: Any) -> None:
            original(module)
            for callback in self.callbacks.pop(name, []) if module.__name__ == name else []:
                guarded(callback, sys.modules[name])

        with contextlib.suppress(AttributeError):
            loader.exec_module = exec_module


def guarded(function: Function, *args: Any) -> Any:
    try:
        return function(*args)
    except Exception as error:
        if _is_from_a_signal_handler(error):
            raise
        note_fault(error)
        return None


def _is_from_a_signal_handler(error: Exception) -> bool:
    """Such as the program's timeout, which happened to fire while the probe's code ran."""
    handlers = map(signal.getsignal, range(1, signal.NSIG))
    codes = [getattr(getattr(each, "func", each), "__code__", None) for each in handlers]
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


def unwrapped(function: Any) -> Any:
    """The function that the probe has wrapped, if this is its wrapper or a method made of one."""
    code = getattr(function, "__code__", None)
    if code is not None and code.co_filename.startswith(PROBE_FOLDER):
        return unwrapped(getattr(function, "__wrapped__", None)) or function
    return function


def loaded(module: str, *attributes: str) -> Any:
    """What an imported module holds under a chain of names, or None."""
    found = sys.modules.get(module)
    for attribute in attributes:
        found = getattr(found, attribute, None)
    return found


class Patches:
    """Changes to other modules, which can be taken back."""

    def __init__(self) -> None:
        self._watcher = _ImportWatcher()
        self._made: List[Tuple[Any, str, Any, Any]] = []  # owner, name, before, after

    def after_import(self, name: str, callback: Callable[[Any], None]) -> None:
        if sys.modules.get(name) is not None:
            guarded(callback, sys.modules[name])
            return
        self._watcher.callbacks.setdefault(name, []).append(callback)
        if self._watcher not in sys.meta_path:
            sys.meta_path.insert(0, self._watcher)

    def replace(self, owner: Any, name: str, value: Any) -> None:
        self._made.append((owner, name, vars(owner).get(name), value))
        setattr(owner, name, value)

    def wrap(
        self, owner: Any, name: str, decorate: Callable[[Function], Function]
    ) -> Optional[Function]:
        """Replace a function of a class or module. Gives the replacement, or None.

        It is replaced where it is defined. Libraries compare a class's method with its base's, to
        learn whether it is overridden, and `pickle` looks a function up in its own module. The
        wrapper should take `(*args, **kwargs)`: any name of its own may be a caller's keyword.
        """
        original = getattr(owner, name, None) if owner is not None else None
        if original is None:
            return None
        wrapper: Any = functools.wraps(original)(decorate(original))
        if hasattr(wrapper.__code__, "replace"):  # Python 3.8
            wrapper.__code__ = wrapper.__code__.replace(co_filename=_WRAPPER_FILE)
        # Keras reads signatures with `getfullargspec`, which does not follow `__wrapped__`.
        if not hasattr(original, "__wrapped__"):
            with contextlib.suppress(TypeError, ValueError):
                wrapper.__signature__ = inspect.signature(original)
        for home in _homes(owner, name, original):
            is_static = isinstance(vars(home).get(name), staticmethod)
            self.replace(home, name, staticmethod(wrapper) if is_static else wrapper)
        replacement: Function = wrapper
        return replacement

    def observe(self, owner: Any, name: str, observer: Callable[[Any], None]) -> bool:
        """Call `observer` with the first argument after each call. False if there is no such."""
        return self.follow(owner, name, lambda args, _result: observer(args[0]))

    def follow(self, owner: Any, name: str, observer: Callable[[Any, Any], None]) -> bool:
        """Call `observer` with the positional arguments and the result of each call."""

        def decorate(original: Function) -> Function:
            def observed(*args: Any, **kwargs: Any) -> Any:
                result = original(*args, **kwargs)
                guarded(observer, args, result)
                return result

            return observed

        return self.wrap(owner, name, decorate) is not None

    def undo(self) -> None:
        self._watcher.callbacks.clear()
        if self._watcher in sys.meta_path:
            sys.meta_path.remove(self._watcher)
        while self._made:
            owner, name, before, after = self._made.pop()
            if vars(owner).get(name) is not after:
                continue  # someone else has wrapped it since, and ours must go on working
            if before is None:
                delattr(owner, name)
            else:
                setattr(owner, name, before)


def _homes(owner: Any, name: str, function: Any) -> List[Any]:
    if isinstance(owner, type):
        # One of `object`'s own cannot be replaced there.
        return [next((base for base in owner.__mro__[:-1] if name in vars(base)), owner)]
    home = sys.modules.get(getattr(function, "__module__", None) or "")
    is_reexport = home is not None and home is not owner and vars(home).get(name) is function
    return [owner, home] if is_reexport else [owner]


permanent = Patches()
after_import, wrap, observe = permanent.after_import, permanent.wrap, permanent.observe
