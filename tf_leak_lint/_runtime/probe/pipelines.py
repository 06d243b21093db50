"""The stages of the tf.data pipelines that a program reads, each with the line that made it."""

import sys
import weakref
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set, Tuple

from . import datasets
from .frames import Stack, UserCode
from .patching import Patches, loaded

_MOST_PIPELINES, _MOST_STAGES, _MOST_NODES = 16, 64, 200
NOT_THE_USERS = -1
_KERAS_LOOPS = ("fit", "predict", "evaluate")
# They count as stateful, but draw and change nothing, or only hold other ops.
_REPEATABLE = (
    "StatefulPartitionedCall",
    "Assert",
    "Print",
    "ReadFile",
    "ReadVariableOp",
    "LookupTableFind",
    "If",
    "While",
    "Case",
)

Stage = Dict[str, Any]


class Phase(NamedTuple):
    """A part of a run in which the wait for input is about the same on every step."""

    pipeline: int  # an index, or NOT_THE_USERS
    is_first_step: bool  # of a pass, when a shuffle fills its buffer
    is_cached: bool


class Pipelines:
    def __init__(self, user: UserCode, steps: Callable[[], int]) -> None:
        self._user, self._steps = user, steps
        self._made: Dict[int, Tuple[Any, Stack, str]] = {}  # by id: the stack and the call
        self.is_read_in_a_graph = False  # where Python cannot see the wait
        self.on_pass: Callable[[], None] = lambda: None
        self.start_afresh()

    def start_afresh(self) -> None:
        self._read: List[Stage] = []
        self._known: Dict[Any, Tuple[int, int]] = {}  # its index, and the step of its first pass
        self._passes: List[Tuple[Any, Phase, int]] = []  # with their iterator and their first step
        self.passes = 0

    def phase(self) -> Phase:
        """That of the latest pass which is still going on."""
        for iterator, phase, began in reversed(self._passes):
            if iterator() is not None:
                return Phase(phase.pipeline, began == self._steps(), phase.is_cached)
        return Phase(NOT_THE_USERS, False, False)

    def attach(self, patches: Patches) -> None:
        patches.observe(
            loaded(f"{datasets.OPS}.dataset_ops", "DatasetV2"), "__init__", self._on_made
        )
        iterator = loaded(f"{datasets.OPS}.iterator_ops", "OwnedIterator")
        patches.follow(iterator, "_create_iterator", lambda args, _: self._on_pass(*args[:2]))
        for name in ("iterator_get_next", "iterator_get_next_as_optional"):
            patches.follow(loaded("tensorflow.python.ops.gen_dataset_ops"), name, self._on_fetch)

    def _on_fetch(self, args: Any, _result: Any) -> None:
        if not self.is_read_in_a_graph and args and type(args[0]).__name__ != "EagerTensor":
            self.is_read_in_a_graph = True

    def _on_made(self, dataset: Any) -> None:
        call = self._user.callee(sys._getframe())
        if call not in _KERAS_LOOPS:  # they make pipelines of their own
            key, made = id(dataset), self._made
            reference = weakref.ref(dataset, lambda _: made.pop(key, None))
            made[key] = (reference, self._user.stack(sys._getframe())[:1], call)

    def _on_pass(self, iterator: Any, dataset: Any) -> None:
        stages, step = [dataset], self._steps()
        for stage in stages:  # it grows meanwhile
            stages += stage._inputs()[: _MOST_STAGES - len(stages)]
        key = tuple((type(stage).__name__, self._origin(stage)[0]) for stage in stages)
        is_new = key not in self._known and any(stack for _, stack in key)
        if is_new and len(self._read) < _MOST_PIPELINES:
            self._read.append(self._describe(dataset, set(map(id, stages))))
            self._known[key] = (len(self._read) - 1, step)
        index, first = self._known.get(key, (NOT_THE_USERS, step))
        # Keras also makes an iterator only to look at the first batch.
        is_reread = step > first + 1
        if is_reread:
            self._read[index]["is_reread"] = True
        is_cached = is_reread and any("Cache" in name for name, _ in key)
        latest = (weakref.ref(iterator), Phase(index, True, is_cached), step)
        self._passes = [
            *(each for each in self._passes[-_MOST_PIPELINES:] if each[0]() is not None),
            latest,
        ]
        self.passes += 1
        self.on_pass()

    def _origin(self, dataset: Any) -> Tuple[Stack, str]:
        """One that was made before the watch began is placed by its function."""
        if id(dataset) in self._made:
            return self._made[id(dataset)][1:]
        for function in dataset._functions():
            code = getattr(getattr(function, "_func", None), "__code__", None)
            if code is not None and self._user.owns(code.co_filename):
                return ((code.co_filename, code.co_firstlineno),), ""
        return (), ""

    def _describe(self, dataset: Any, wanted: Set[int]) -> Stage:
        wanted.discard(id(dataset))
        stack, call = self._origin(dataset)
        nodes = [node for each in dataset._functions() for node in _nodes(each.function.graph)]
        ops = {op for _, op in nodes}
        return {
            "type": type(dataset).__name__,
            "call": call,
            "stack": stack,
            "ops": sorted(ops),
            "nodes": [name for name, op in nodes if op != "Const"][:_MOST_NODES],
            "has_state": any(map(_has_state, ops)),
            "elements": datasets.cardinality(dataset),
            "element_bytes": datasets.element_bytes(dataset),
            "reshuffles": getattr(dataset, "_reshuffle_each_iteration", None),
            "inputs": [
                self._describe(each, wanted) for each in dataset._inputs() if id(each) in wanted
            ],
        }

    def snapshot(self) -> List[Dict[str, Any]]:
        return list(self._read)


def _nodes(graph: Any) -> List[Tuple[str, str]]:
    """The name and the op of each, also in the functions that it calls."""
    inner = [node for each in graph._functions.values() for node in each.definition.node_def]
    return [(op.name, op.type) for op in graph.get_operations()] + [
        (at.name, at.op) for at in inner
    ]


def _has_state(op: str) -> bool:
    definition: Optional[Any] = loaded("tensorflow.python.framework.op_def_registry", "get")(op)
    is_stateful = definition is not None and definition.is_stateful
    is_opaque = "PyFunc" in op or "Dataset" in op
    return is_stateful and not op.startswith(_REPEATABLE) and not is_opaque
