"""Weigh what the user's variables hold, at one moment.

A long collection is weighed by a few of its items, so the cost does not grow with the data.
"""

import contextlib
import gc
import math
import types
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

from . import arrays
from .clock import now
from .layouts import ObjectLayout, class_attributes, class_name, module_name, named
from .variables import variables

# Its scope (global, local, closure or instance), its file, the function or class, and then the
# steps from there: `history`, `.kept`, `['loss']`, or `[*]` for any item.
Path = Tuple[str, ...]

_LIGHT_BYTES = 64 * 1024
_FEW_ITEMS = 16  # are all weighed
_RUN = 4  # neighbours; the first only shows what the others share with it
_RUNS, _RUNS_OF_LEAVES = 4, 16  # arrays and strings are cheap to weigh, and vary most
_GOLDEN_RATIO = 0.6180339887
_DEEPEST = 12
_LIBRARY_DEPTH = 4
_VISITS_PER_VARIABLE = 1500
_LEAST_LIMIT = 8
_MOST_ALIASES = 8
_PLAIN = {id(kind) for kind in (int, float, complex, str, bytes, bytearray)}
_NO_DATA = (types.ModuleType, types.FrameType, types.CodeType, types.BuiltinFunctionType)
# Their graphs and caches are charged to the lines that trace and build, or that open a figure.
_NOT_ENTERED = {"tensorflow", "keras", "tf_keras", "jax", "jaxlib", "torch", "matplotlib"}
_NOT_THE_PROGRAMS = {"IPython", "ipykernel", "_pytest", "tf_leak_lint", "_tf_leak_lint_probe"}


class Weight:
    """Of all the objects on one path."""

    def __init__(self, layout: ObjectLayout) -> None:
        self.type = layout.name
        self.bytes = self.length = 0.0
        self.is_collection = layout.collection is not None
        self.capacity: Optional[float] = None
        self.fingerprint = 0  # changes when items are replaced
        self.holds_more = False  # its items have memory that cannot be weighed
        self.classes: List[str] = []  # of a user's object: its class and its bases

    def add(self, one: "Weight", scale: float) -> None:
        self.bytes += one.bytes * scale
        self.length += one.length * scale
        if one.capacity is not None:
            self.capacity = (self.capacity or 0) + one.capacity * scale
        self.fingerprint = hash((self.fingerprint, one.fingerprint))
        self.holds_more |= one.holds_more
        self.classes = one.classes


class Census:
    def __init__(
        self, user_modules: Dict[str, str], owns: Callable[[str], bool], deadline: float = math.inf
    ) -> None:
        self._deadline = deadline
        self.is_whole = True
        self._owns = owns
        self._user_modules = user_modules  # name -> file
        self.weights: Dict[Path, Weight] = {}
        self.aliases: Dict[Path, List[Path]] = {}
        self.integers: Dict[Path, Dict[str, int]] = {}  # by namespace: what may limit a length
        self.met: List[Any] = []  # the user's objects and functions, which are roots of their own
        self._item_classes: Set[int] = set()
        self._seen: Dict[int, Tuple[Any, Optional[Path]]] = {}  # holds each, so that ids stay valid
        self._storages: Set[int] = set()
        self._layouts: Dict[int, Tuple[ObjectLayout, Optional[arrays.Weigher], Optional[str]]] = {}
        self._visits = self._unweighable = 0

    def add_namespace(self, root: Path, names: Dict[str, Any]) -> None:
        self._note_integers(root, names)
        for name, value in names.items():
            if now() > self._deadline:
                self.is_whole = False
                return
            self._visits = 0
            self._weigh(value, (*root, name), 1, 0, False)

    def add_object(self, value: Any) -> bool:
        """It is named by its class, since the variables that lead to it come and go.

        False if it has been counted already, or stands for many in a long collection.
        """
        kind = type(value)
        if id(value) in self._seen or id(kind) in self._item_classes:
            return False
        self._seen[id(value)] = (value, None)
        if kind is types.FunctionType:
            self._add_function(value)
        elif kind is types.GeneratorType:
            self._add_generator(value)
        else:
            is_class = issubclass(kind, type)
            layout, _, file = self._layout(value if is_class else kind)
            root = ("instance", file or "", layout.name)
            names = named(class_attributes(value)) if is_class else layout.attributes(value)
            self.add_namespace(root, {f".{name}": held for name, held in names.items()})
            self.weights.setdefault(root, Weight(layout)).classes = _class_names(layout)
        return True

    def add_frame(self, frame: types.FrameType, callee: Optional[types.FrameType] = None) -> None:
        code, found = frame.f_code, variables(frame, callee)
        cells = {
            name: found.pop(name) for name in code.co_cellvars + code.co_freevars if name in found
        }
        self.add_namespace(("closure", code.co_filename, ""), cells)
        self.add_namespace(("local", code.co_filename, code.co_name), found)

    def _add_generator(self, generator: Any) -> None:
        frame = generator.gi_frame
        if frame is not None and not frame.f_trace and self._owns(frame.f_code.co_filename):
            self.add_frame(frame)

    def _add_function(self, function: types.FunctionType) -> None:
        code, cells = function.__code__, {}
        if not self._owns(code.co_filename):  # a library's decorator
            return
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            with contextlib.suppress(ValueError):  # it is not bound yet
                cells[name] = cell.cell_contents
        self.add_namespace(("closure", code.co_filename, ""), cells)
        parameters = reversed(code.co_varnames[: code.co_argcount])
        defaults = dict(zip(parameters, reversed(function.__defaults__ or ())))
        self.add_namespace(("local", code.co_filename, code.co_name), defaults)
        attributes = {f".{name}": held for name, held in named(vars(function)).items()}
        self.add_namespace(("instance", code.co_filename, code.co_name), attributes)

    def _layout(self, kind: type) -> Tuple[ObjectLayout, Optional[arrays.Weigher], Optional[str]]:
        """With the file of the class, if it is the user's."""
        known = self._layouts.get(id(kind))
        if known is None:
            layout = ObjectLayout(kind)
            file = self._user_modules.get(module_name(kind))
            known = self._layouts[id(kind)] = (layout, arrays.weigher(layout), file)
        return known

    def _weigh(
        self, value: Any, path: Optional[Path], scale: float, depth: int, is_item: bool
    ) -> float:
        """The bytes that only this object has brought in. `scale` objects are like it."""
        self._visits += 1
        if value is None or depth > _DEEPEST or self._was_seen(value, path):
            return 0
        layout, weigher, file = self._layout(type(value))
        if weigher is None and self._is_root(value, layout, file, is_item):
            self.met.append(value)
            return 0
        self._seen[id(value)] = (value, path)
        weight, unweighable = Weight(layout), self._unweighable
        try:
            if id(layout.kind) in _PLAIN:
                weight.bytes = layout.own_bytes(value)
            elif weigher is not None:
                weight.bytes = self._weigh_storage(weigher(value), depth)
            elif layout.collection is not None:
                self._weigh_collection(value, layout, weight, path, scale, depth)
            elif file is not None:
                weight.classes = _class_names(layout)
                weight.bytes = self._weigh_attributes(value, layout, path, scale, depth)
            else:
                weight.bytes = self._weigh_library_object(
                    value, layout, path, scale, depth, is_item
                )
        except Exception:
            return 0  # it changed under our hands, or is only half made
        weight.holds_more = self._unweighable > unweighable
        is_long = weight.holds_more and weight.length > _FEW_ITEMS
        if path is not None and (weight.bytes * scale >= _LIGHT_BYTES or is_long):
            self.weights.setdefault(path, Weight(layout)).add(weight, scale)
        return weight.bytes

    def _was_seen(self, value: Any, path: Optional[Path]) -> bool:
        known = self._seen.get(id(value))
        if known is not None and path is not None and known[1] in self.weights:
            aliases = self.aliases.setdefault(known[1], [])
            if len(aliases) < _MOST_ALIASES:
                aliases.append(path)
        return known is not None

    def _is_root(
        self, value: Any, layout: ObjectLayout, file: Optional[str], is_item: bool
    ) -> bool:
        if layout.kind is types.FunctionType:
            module = value.__module__
            return not is_item and type(module) is str and module in self._user_modules
        if issubclass(layout.kind, type):
            return module_name(value) in self._user_modules
        if is_item or layout.collection is not None:
            return False
        return file is not None or layout.kind is types.GeneratorType

    def _weigh_storage(self, storage: arrays.Storage, depth: int) -> float:
        self._unweighable += storage.holds_more
        is_new = storage.key not in self._storages
        self._storages.add(storage.key)
        return storage.size * is_new + self._weigh(storage.owner, None, 0, depth, True)

    def _weigh_collection(
        self,
        value: Any,
        layout: ObjectLayout,
        weight: Weight,
        path: Optional[Path],
        scale: float,
        depth: int,
    ) -> None:
        length, weight.capacity = layout.extent(value)
        weight.length = length
        is_dict, is_short = layout.collection is dict, length <= _FEW_ITEMS

        def weigh_item(item: Any, is_counted: bool, share: float) -> float:
            key, held = item if is_dict else (None, item)
            weight.fingerprint = hash((weight.fingerprint, id(held)))
            step = f"[{key!r}]" if is_short and type(key) is str and len(key) < 40 else "[*]"
            inner = (*path, step) if path is not None and is_counted else None
            if not is_short:
                self._item_classes.add(id(type(held)))
            key_bytes = self._weigh(key, None, 0, depth + 1, True)
            return key_bytes + self._weigh(held, inner, scale * share, depth + 1, True)

        weight.bytes = layout.own_bytes(value)
        if is_short:
            items = layout.items(value, 0, length)
            weight.bytes += sum(weigh_item(item, True, 1) for item in items if self._has_time())
            return
        # The places depend only on the length, so a collection that stays the same weighs the same.
        runs = self._runs(value, layout, length) if scale <= 1 and path is not None else 1
        share, sizes = length / (runs * (_RUN - 1)), []
        for run in range(runs):
            start = int((run + length * _GOLDEN_RATIO % 1) / runs * (length - _RUN))
            if run == 0 or self._has_time():
                items = layout.items(value, start, _RUN)
                sizes += [weigh_item(item, n > 0, share) for n, item in enumerate(items)][1:]
        weight.bytes += length * sum(sizes) / max(len(sizes), 1)

    def _runs(self, collection: Any, layout: ObjectLayout, length: int) -> int:
        (first,) = layout.items(collection, 0, 1)
        kind = type(first[1] if layout.collection is dict else first)
        is_leaf = id(kind) in _PLAIN or self._layout(kind)[1] is not None
        return min(_RUNS_OF_LEAVES, length // _RUN) if is_leaf else _RUNS

    def _weigh_attributes(
        self, value: Any, layout: ObjectLayout, path: Optional[Path], scale: float, depth: int
    ) -> float:
        names = {f".{name}": held for name, held in layout.attributes(value).items()}
        if path is not None:
            self._note_integers(path, names)
        return layout.own_bytes(value) + sum(
            self._weigh(held, path and (*path, name), scale, depth + 1, True)
            for name, held in names.items()
            if self._has_time()
        )

    def _weigh_library_object(
        self,
        value: Any,
        layout: ObjectLayout,
        path: Optional[Path],
        scale: float,
        depth: int,
        is_item: bool,
    ) -> float:
        """It counts as one thing: a queue, a data frame, a cache around a function."""
        if layout.name == "_DictWrapper":  # Keras 2 wraps the dicts of a model in proxies
            held = [each for each in gc.get_referents(value) if type(each) is dict]
            inner = [each for each in held if not any(map(_is_private, list(each)))]
            self._seen[id(value)] = (value, None)
            for each in inner:
                self._weigh(each, path, scale, depth + 1, is_item)
            return 0
        if issubclass(layout.kind, (*_NO_DATA, type, types.FunctionType)):
            return 0
        if layout.packages & _NOT_THE_PROGRAMS:
            return 0
        if layout.packages & _NOT_ENTERED:
            self._unweighable += layout.name not in ("DType", "TensorShape")
            return 0
        depth = max(depth + 1, _DEEPEST - 2 * _LIBRARY_DEPTH)
        parts = list(layout.attributes(value).values())
        if not layout.has_attributes or layout.name == "_lru_cache_wrapper":
            parts += gc.get_referents(value)
        return layout.own_bytes(value) + sum(
            self._weigh(part, None, scale, depth, is_item) for part in parts if self._has_time()
        )

    def _has_time(self) -> bool:
        return self._visits < _VISITS_PER_VARIABLE

    def _note_integers(self, owner: Path, names: Dict[str, Any]) -> None:
        found = {
            name.lstrip("."): value
            for name, value in names.items()
            if type(value) is int and _LEAST_LIMIT <= value < 2**53
        }
        if found:
            self.integers.setdefault(owner, {}).update(found)


def _is_private(key: Any) -> bool:
    return type(key) is str and key.startswith("_self_")


def _class_names(layout: ObjectLayout) -> List[str]:
    return [class_name(base) for base in layout.bases[:-1]][:8]
