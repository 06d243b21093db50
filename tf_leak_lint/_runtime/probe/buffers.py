"""The buffers of tf.data, whose memory Python cannot see, and the size that they will reach."""

import sys
import weakref
from typing import Any, Callable, Dict, List, Optional, Tuple

from .clock import now
from .datasets import OPS, cardinality, constant, element_bytes
from .frames import Line, UserCode
from .patching import Patches, loaded

_MOST_LINES = 200
_STEPS_IN_A_PASS = 10  # Keras also makes iterators only to look at the first batch


class Buffers:
    def __init__(self, user: UserCode, steps: Callable[[], int]) -> None:
        self._user, self._steps = user, steps
        self._lines: Dict[Tuple[str, Line], Dict[str, Any]] = {}
        self._datasets: Dict[int, Tuple[Any, Dict[str, Any]]] = {}

    def attach(self, patches: Patches) -> bool:
        dataset = loaded(f"{OPS}.dataset_ops", "DatasetV2")
        iterator = loaded(f"{OPS}.iterator_ops", "OwnedIterator")
        patches.follow(iterator, "_create_iterator", lambda args, _: self._on_pass(args[1]))
        has_cache = patches.follow(dataset, "cache", self._on_cache)
        return patches.follow(dataset, "shuffle", self._on_shuffle) and has_cache

    def _on_cache(self, args: Any, made: Any) -> None:
        if self._is_the_users_call() and not constant(getattr(made, "_filename", None)):
            self._record("cache", made, element_bytes(args[0]), cardinality(args[0]))

    def _on_shuffle(self, args: Any, made: Any) -> None:
        # Straight after `cache` it holds the same tensors.
        if self._is_the_users_call() and id(args[0]) not in self._datasets:
            counts = (cardinality(args[0]), constant(getattr(made, "_buffer_size", None)))
            known = [int(count) for count in counts if count is not None and count > 0]
            self._record("shuffle", made, element_bytes(args[0]), min(known, default=None))

    def _is_the_users_call(self) -> bool:
        """Keras makes small pipelines of its own for every call of `fit`."""
        frame: Any = sys._getframe()
        while frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        return package not in ("keras", "tf_keras") and "adapter" not in frame.f_code.co_filename

    def _record(self, kind: str, made: Any, size: Optional[int], count: Optional[int]) -> None:
        stack = self._user.stack(sys._getframe())
        if not stack or len(self._lines) >= _MOST_LINES:
            return
        part = {"element_bytes": size, "elements": count, "first_pass": None, "second_pass": None}
        line = self._lines.setdefault(
            (kind, stack[0]), {"kind": kind, "stack": stack, "made": now(), "parts": []}
        )
        # A line may serve several live datasets, as for training and validation.
        live = [id(each) for _, each in list(self._datasets.values())]
        alive = [each for each in line["parts"] if id(each) in live or each["first_pass"] is None]
        line["parts"] = [*alive[-_MOST_LINES:], part]
        key, datasets = id(made), self._datasets
        datasets[key] = (weakref.ref(made, lambda _: datasets.pop(key, None)), part)

    def _on_pass(self, dataset: Any) -> None:
        waiting, seen = [dataset] if self._datasets else [], set()
        while waiting:
            dataset = waiting.pop()
            if id(dataset) in seen:
                continue
            seen.add(id(dataset))
            waiting += dataset._inputs()
            _, part = self._datasets.get(id(dataset), (None, None))
            if part is None or part["second_pass"] is not None:
                continue
            if part["first_pass"] is None:
                part.update(first_pass=now(), steps=self._steps())
            elif self._steps() - part["steps"] >= _STEPS_IN_A_PASS:
                part["second_pass"] = now()

    def start_afresh(self) -> None:
        self._lines, self._datasets = {}, {}

    def snapshot(self) -> List[Dict[str, Any]]:
        return [
            dict(line, parts=[dict(part) for part in line["parts"]])
            for line in list(self._lines.values())
        ]
