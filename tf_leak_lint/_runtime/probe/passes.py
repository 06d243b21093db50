"""The entry for `verify`: measure a program's last top-level `for` loop, pass by pass."""

import ast
import builtins
import gc
import itertools
import json
import os
import sys
import time
import types
import weakref
from typing import Any, Dict, Iterable, Iterator, List, Optional

from . import frameworks, graphs, memory, patching, program

# Each phase has passes of its own, since counting calls and collecting garbage distort the time.
TIMED, COUNTED, SETTLING, WEIGHED = 12, 2, 2, 28
PASSES = TIMED + COUNTED + SETTLING + WEIGHED
_DRIVER = "_tf_leak_lint_passes"
_SIGNALS = ("heap_kib", "resident_kib", "garbage_kib", "traces", "traces_kept", "nodes_kept")


class Meter:
    def __init__(self) -> None:
        self.available = {"traces": False, "nodes": False}
        self.traces = self.traced_nodes = self.calls = self.collections = self.passes = 0
        self.live_traces: Any = weakref.WeakSet()
        self.nodes: Any = weakref.WeakKeyDictionary()
        # Made in advance, so that recording adds nothing to the heap.
        self.seconds = [0.0] * TIMED
        self.series: Dict[str, List[Optional[float]]] = {
            name: [None] * (WEIGHED + 1) for name in _SIGNALS
        }
        self.warm_up_kib: Optional[float] = None
        self.cache_flushes: Optional[int] = None
        self.stages: Optional[int] = None

    def attach(self, _tensorflow: Any) -> None:
        self.available = graphs.listen(self._on_trace, self._on_traced_node, self._on_node)
        context = patching.loaded("tensorflow.python.eager.context", "Context")
        if patching.observe(context, "clear_kernel_cache", self._on_flush):
            self.cache_flushes = 0
        dataset = patching.loaded("tensorflow.python.data.ops.dataset_ops", "DatasetV2")
        if hasattr(dataset, "_inputs") and patching.observe(dataset, "__iter__", self._on_iterator):
            self.stages = 0

    def _on_iterator(self, dataset: Any) -> None:
        waiting = [dataset] if TIMED < self.passes <= TIMED + COUNTED else []
        while waiting:
            self.stages = (self.stages or 0) + 1
            waiting += waiting.pop()._inputs()

    def _on_flush(self, _context: Any) -> None:
        self.cache_flushes = (self.cache_flushes or 0) + 1

    def _on_trace(self, graph: Any) -> None:
        self.traces += 1
        self.live_traces.add(graph)

    def _on_traced_node(self, _graph: Any) -> None:
        self.traced_nodes += 1

    def _on_node(self, graph: Any) -> None:
        self.nodes[graph] = self.nodes.get(graph, 0) + 1

    def _on_call(self, _frame: Any, event: str, _argument: Any) -> None:
        self.calls += event == "call"

    def drive(self, iterable: Iterable[Any]) -> Iterator[Any]:
        items = self._numbered(iterable)
        cold = memory.heap_kib()
        for index, item in enumerate(itertools.islice(items, TIMED)):
            start = time.process_time()  # unlike the clock, it leaves out other work on the machine
            yield item
            self.seconds[index] = time.process_time() - start
        for item in itertools.islice(items, COUNTED):
            self.collections -= _full_collections()
            sys.setprofile(self._on_call)
            yield item
            sys.setprofile(None)
            self.collections += _full_collections()
        gc.collect()
        if hasattr(gc, "freeze"):
            gc.freeze()  # a collection after every pass is then cheap
        yield from itertools.islice(items, SETTLING)
        self._weigh(0)
        warm = self.series["heap_kib"][0]
        if cold is not None and warm is not None:
            self.warm_up_kib = warm - cold
        for index, item in enumerate(itertools.islice(items, WEIGHED), 1):
            yield item
            self._weigh(index)

    def _numbered(self, iterable: Iterable[Any]) -> Iterator[Any]:
        for item in iterable:
            self.passes += 1
            yield item

    def _weigh(self, index: int) -> None:
        before = memory.heap_kib()
        gc.collect()
        gc.collect()  # TensorFlow's finalizers free further cycles
        after = self.series["heap_kib"][index] = memory.heap_kib()
        if before is not None and after is not None:
            self.series["garbage_kib"][index] = before - after
        self.series["resident_kib"][index] = memory.resident_kib()
        if self.available["traces"]:
            self.series["traces"][index] = self.traces
            self.series["traces_kept"][index] = len(self.live_traces)
        if self.available["nodes"]:
            self.series["nodes_kept"][index] = sum(self.nodes.values())

    def result(self) -> Dict[str, Any]:
        return {
            "seconds": self.seconds,
            "calls": self.calls / COUNTED,
            "collections": self.collections / COUNTED,
            "traced_nodes": self.traced_nodes if all(self.available.values()) else None,
            "cache_flushes": self.cache_flushes and round(self.cache_flushes / self.passes, 1),
            "stages": self.stages and self.stages / COUNTED,
            "warm_up_kib": self.warm_up_kib,
            "series": {name: None if None in row else row for name, row in self.series.items()},
            "faults": patching.faults,
        }


def _full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])


def _loops(statements: List[ast.stmt]) -> Iterator[ast.For]:
    for statement in statements:
        if isinstance(statement, ast.For):
            yield statement
        elif isinstance(statement, (ast.With, ast.If)):
            yield from _loops(statement.body)


def _compile_driven(source: bytes, path: str) -> types.CodeType:
    tree = ast.parse(source, path)
    loops = list(_loops(tree.body))
    if not loops:
        sys.exit(f"{path} has no top-level `for` loop to measure")
    driver = ast.Call(ast.Name(_DRIVER, ast.Load()), [loops[-1].iter], [])
    loops[-1].iter = ast.copy_location(driver, loops[-1].iter)
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _compile_whole(source: bytes, path: str) -> types.CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def main(job: Dict[str, Any]) -> None:
    meter = Meter()
    if os.environ.get("KERAS_BACKEND") == "tensorflow":  # the others have no such signals
        patching.after_import("tensorflow", meter.attach)
    frameworks.prefer_legacy_keras()
    setattr(builtins, _DRIVER, meter.drive)
    if job.get("whole"):
        start = time.process_time()
        program.run_as_main(job, _compile_whole)
        meter.seconds = [time.process_time() - start]
    else:
        program.run_as_main(job, _compile_driven)
        if meter.passes < PASSES:
            sys.exit(f"the loop made {meter.passes} passes, and measuring it takes {PASSES}")
    with open(job["result"], "w", encoding="utf-8") as stream:
        json.dump(meter.result(), stream)
    sys.stdout.flush()
    os._exit(0)  # tearing down hundreds of graphs takes seconds
