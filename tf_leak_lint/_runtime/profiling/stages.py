"""Which stage of a tf.data pipeline the program waits for, from TensorFlow's profile of it.

The profile names a stage by its path from the consumer, as in `Root::BatchV2::Shuffle::Map`. That
is the pipeline after TensorFlow has fused and added stages, so it is laid beside the one written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tf_leak_lint._runtime.probe.pipelines import Phase
from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.sites import places

# By the words in a class's or a profile's name. The first that fits decides.
_FAMILIES = (
    ("interleave", "FlatMap|Interleave(?<!DirectedInterleave)|Record|TextLine|Csv|CSV"),
    ("unbatch", "Unbatch"),
    ("batch", "Batch"),
    ("map", "Map"),
    ("shuffle", "Shuffle"),
    ("repeat", "Repeat"),
    ("cache", "Cache"),
    ("filter", "Filter"),
    ("take", "Take"),
    ("prefetch", "Prefetch"),
    ("join", "Zip|Concatenate|DirectedInterleave"),
    ("source", "Tensor|Range|Random"),
)
_FUSED: dict[str, list[str | None]] = {
    "MapAndBatch": ["batch", "map"],
    "ShuffleAndRepeat": ["repeat", "shuffle"],
}


def _family(name: str) -> str | None:
    return next((family for family, words in _FAMILIES if re.search(words, name)), None)


def _name(type_name: str, family: str | None) -> str:
    return family if family and type_name.startswith("_") else re.sub(r"^_|V\d$", "", type_name)


class Stage:
    """As it was written."""

    def __init__(self, facts: dict[str, Any], consumer: Stage | None = None) -> None:
        self.facts, self.consumer = facts, consumer
        self.family = _family(facts["type"])
        self.place: Place | None = next(iter(places(facts["stack"])), None)
        is_named = facts["call"] not in ("", "__init__")
        self.call: str = facts["call"] if is_named else _name(facts["type"], self.family)
        self.inputs = [Stage(each, self) for each in facts["inputs"]]

    @property
    def runs_python(self) -> bool:
        return any("PyFunc" in op or op == "GeneratorDataset" for op in self.facts["ops"])

    def is_of_one_call_with(self, other: Stage | None) -> bool:
        """As the stages of `from_generator` are. Two `map`s on one line are two calls."""
        is_alike = other is not None and (other.place, other.call) == (self.place, self.call)
        return is_alike and self.call != "map"

    def upstream(self) -> Iterator[Stage]:
        """With itself."""
        yield self
        for each in self.inputs:
            yield from each.upstream()

    def downstream(self) -> Iterator[Stage]:
        if self.consumer is not None:
            yield self.consumer
            yield from self.consumer.downstream()


@dataclass
class StageCost:
    stage: Stage
    share: float = 0  # of the wait
    seconds: float = 0  # in one profile
    is_parallel: bool = False
    is_overlapped: bool = False  # with the steps
    idle_cores: float = 0
    is_after_the_first_pass: bool = False  # of a pipeline with a cache
    ops: dict[str, float] = field(default_factory=dict)  # their seconds

    @property
    def work(self) -> float:
        return sum(self.ops.values())


def weighted_windows(
    snapshot: dict[str, Any], phase: Phase, seconds: float
) -> list[tuple[dict[str, Any], float]]:
    """Each profile of a phase with the seconds that it stands for: those until the next."""
    windows = [each for each in snapshot["windows"] if each["phase"] == list(phase)]
    starts = [0, *(min(each["stepped"], seconds) for each in windows[1:]), seconds]
    return [(each, starts[n + 1] - starts[n]) for n, each in enumerate(windows)]


def stage_costs(snapshot: dict[str, Any], phase: Phase, seconds: float) -> list[StageCost]:
    """The costliest first. Their shares add up to one, or to less if some could not be placed."""
    # A step may read several. Of two that fit a profile alike, the first is taken.
    pipelines = snapshot["pipelines"]
    roots = [Stage(each) for each in (*pipelines[phase.pipeline :][:1], *pipelines)]
    costs: dict[tuple[Place | None, str], StageCost] = {}
    whole = 0.0
    for window, period in weighted_windows(snapshot, phase, seconds) if roots else ():
        weight = period * max(window["waiting"], 0.01)
        whole += weight
        for found in _costs_in(window, roots):
            found.share *= weight
            found.is_after_the_first_pass = phase.is_cached
            key = (found.stage.place, found.stage.call)
            known = costs.get(key)
            costs[key] = max(found, known or found, key=lambda cost: cost.share)
            costs[key].share = found.share + (known.share if known else 0)
    for cost in costs.values():
        cost.share /= whole or 1
    return sorted(costs.values(), key=lambda cost: -cost.share)


def _costs_in(window: dict[str, Any], roots: list[Stage]) -> list[StageCost]:
    own, costs = _own_seconds(window["stages"]), []
    for path, seconds in own.items():
        _, stage = max((_follow(root, path) for root in roots), key=lambda pair: pair[0])
        if stage is not None:
            # A profile that ends during a long wait holds only the stages that had finished.
            own_call = filter(stage.is_of_one_call_with, stage.downstream())
            stage = next((each for each in own_call if each.runs_python), stage)
            cost = StageCost(stage, seconds=seconds)
            cost.is_parallel = _is_parallel(stage, path.rpartition("::")[2])
            cost.is_overlapped = bool(re.search("Prefetch|Parallel|MapAndBatch", path))
            cost.idle_cores = window["idle_cores"]
            costs.append(cost)
    _share_out_by_work([cost for cost in costs if cost.stage.facts["ops"]], window["nodes"])
    for cost in costs:
        cost.share = cost.seconds / (sum(own.values()) or 1)
    return [cost for cost in costs if cost.stage.place and cost.share]


def _is_parallel(stage: Stage, profiled_as: str) -> bool:
    """TensorFlow makes a `map` with no state parallel by itself, and may then fuse it."""
    is_stateless = not stage.facts["has_state"] and not stage.runs_python
    is_fused = profiled_as == "MapAndBatch" and is_stateless
    return is_fused or "Parallel" in profiled_as or "Parallel" in stage.facts["type"]


def _share_out_by_work(costs: list[StageCost], nodes: dict[str, float]) -> None:
    """The stages' functions share their threads, so a cheap one queues behind a costly one."""
    for node, seconds in nodes.items():
        name, _, op = node.partition(":")
        alike = [cost for cost in costs if op in cost.stage.facts["ops"]]
        owners = [cost for cost in alike if name in cost.stage.facts["nodes"]] or alike
        for cost in owners:
            cost.ops[op] = cost.ops.get(op, 0) + seconds / len(owners)
    work, waited = sum(cost.work for cost in costs), sum(cost.seconds for cost in costs)
    if work > waited / 4:  # else the time goes into calling them
        for cost in costs:
            cost.seconds = waited * cost.work / work


def _own_seconds(stages: dict[str, float]) -> dict[str, float]:
    """What a stage's consumer waited for it, less what it waited for its inputs."""
    own = dict(stages)
    for path, seconds in stages.items():
        consumer = re.sub(r"\[\d+\]$", "", path.rpartition("::")[0])
        if consumer in own:
            own[consumer] -= seconds
    # A `prefetch` only passes on the wait for its input.
    return {
        path: max(seconds, 0)
        for path, seconds in own.items()
        if _family(path.rpartition("::")[2]) != "prefetch" and "::" in path
    }


def _follow(root: Stage, path: str) -> tuple[int, Stage | None]:
    """How well the path fits the pipeline, and the stage that it ends at."""
    fit, found, rest = 0, None, [root]
    for part in path.split("::"):
        name, _, index = part.rstrip("]").partition("[")
        for family in _FUSED.get(name) or [_family(name)]:
            if family in (None, "prefetch"):  # TensorFlow adds such stages of its own
                continue
            stage = next(iter(rest), None)
            while stage is not None and stage.family != family:
                stage = next(iter(stage.inputs), None)
            if stage is None:
                fit -= 1
                continue
            fit, found = fit + 1, stage
            rest = stage.inputs[int(index or 0) :] if family == "join" else stage.inputs
    return fit, found
