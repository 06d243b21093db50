"""Where a census starts: the user's modules, running frames, objects and closures."""

import collections
import gc
import itertools
import math
import sys
import types
import weakref
from typing import Any, Dict, Iterable, List, Optional, Set, Tuple

from .census import Census
from .frames import UserCode
from .layouts import module_name, named

_FEW_INSTANCES = 16  # a class with more is data, and is weighed through whatever holds it
_MOST_OBJECTS = 1000
_CALLABLES = {id(types.FunctionType), id(types.GeneratorType)}
_MODULE_DICT = vars(types.ModuleType)["__dict__"]


class Roots:
    def __init__(self, user: UserCode) -> None:
        self._user = user
        self._modules_counted = 0
        self._modules: Dict[str, str] = {}  # name -> file, or "" in a notebook
        self._objects: Dict[int, Any] = {}  # weak references to those that were met

    def modules(self) -> Dict[str, str]:
        if len(sys.modules) != self._modules_counted:
            self._modules_counted = len(sys.modules)
            files = ((name, _namespace(each).get("__file__")) for name, each in _loaded())
            self._modules = {
                name: file
                for name, file in files
                if type(file) is str and file.endswith(".py") and self._user.owns(file)
            }
        main = _namespace(sys.modules.get("__main__")).get("__file__") or ""
        if main and not self._user.owns(main):
            return {name: file for name, file in self._modules.items() if name != "__main__"}
        return dict(self._modules, __main__=main)

    def census(self, stacks: Iterable[types.FrameType], deadline: float = math.inf) -> Census:
        """The roots come in a fixed order, so that a shared object keeps its name."""
        frames = [pair for top in stacks for pair in self._user_frames(top)]
        modules = self.modules()
        spaces = [(file, _namespace(sys.modules.get(name))) for name, file in modules.items()]
        for frame, _ in frames:  # `runpy` and `exec` give code a namespace that is no module's
            spaces.append((frame.f_code.co_filename, frame.f_globals))
            modules.setdefault(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)
        census, done = Census(modules, self._user.owns, deadline), set()
        for file, space in spaces:
            if id(space) not in done:
                done.add(id(space))
                census.add_namespace(("global", file, ""), named(space))
        self._add_met(census)
        for frame, callee in frames:
            census.add_frame(frame, callee)
            self._add_met(census)
        census.met += [each() for each in list(self._objects.values())]
        self._add_met(census)
        return census

    def _add_met(self, census: Census) -> None:
        for value in itertools.islice(census.met, _MOST_OBJECTS):  # it grows meanwhile
            if value is not None and census.add_object(value):
                self._remember(value)
        census.met.clear()

    def _user_frames(
        self, frame: Optional[types.FrameType]
    ) -> List[Tuple[types.FrameType, Optional[types.FrameType]]]:
        """Each with the frame that it called, outermost first."""
        found = []
        callee: Optional[types.FrameType] = None
        while frame is not None:
            if self._user.owns(frame.f_code.co_filename):
                found.append((frame, callee))
            frame, callee = frame.f_back, frame
        return found[::-1][:_MOST_OBJECTS]

    def _remember(self, value: Any) -> None:
        key, objects = id(value), self._objects
        if key not in objects and len(objects) < _MOST_OBJECTS:
            try:
                objects[key] = weakref.ref(value, lambda _: objects.pop(key, None))
            except TypeError:
                return  # its slots forbid it

    def search_heap(self) -> None:
        """Find the user's objects that only a library holds, such as a callback or a generator."""
        modules = self.modules()
        kinds = {id(kind) for kind in _all_classes() if module_name(kind) in modules}
        found = _instances_of(kinds | _CALLABLES)
        counts = collections.Counter(map(id, map(type, found)))
        few = {kind for kind, count in counts.items() if count <= _FEW_INSTANCES} | _CALLABLES
        by_code = collections.defaultdict(list)
        for value in itertools.compress(found, map(few.__contains__, map(id, map(type, found)))):
            if type(value) is types.FunctionType:
                code = value.__code__ if value.__closure__ or value.__defaults__ else None
            elif type(value) is types.GeneratorType:
                code = value.gi_code
            else:
                self._remember(value)
                continue
            if code is not None and self._user.owns(code.co_filename):
                by_code[id(code)].append(value)
        for alike in by_code.values():
            for value in alike if len(alike) <= _FEW_INSTANCES else ():
                self._remember(value)


def _instances_of(kinds: Set[int]) -> List[Any]:
    """All in one call into C, so that no other thread runs meanwhile.

    The heap has their half-made tuples, and filling one fails while anyone else holds it.
    """
    heap: List[Any] = []
    fill: Any = map(heap.extend, itertools.starmap(gc.get_objects, [()]))
    wanted = itertools.compress(heap, map(kinds.__contains__, map(id, map(type, heap))))
    let_go: Any = itertools.starmap(heap.clear, [()])
    return list(itertools.chain(fill, wanted, let_go))[1:-1]


def _loaded() -> List[Tuple[str, Any]]:
    return list(sys.modules.copy().items())


def _namespace(module: Any) -> Dict[str, Any]:
    """Any attribute of a lazy module would load it."""
    found: Dict[str, Any] = {}
    if issubclass(type(module), types.ModuleType):
        found = _MODULE_DICT.__get__(module)
    return found


def _all_classes() -> List[type]:
    found: List[type] = [object]
    known = set()
    for kind in found:
        children: List[type] = type.__subclasses__(kind)
        for child in children:
            if id(child) not in known:
                known.add(id(child))
                found.append(child)
    return found
