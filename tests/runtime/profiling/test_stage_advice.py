"""The advice for a slow stage fits its pipeline. The slow one is on line 2."""

import pytest

from tf_leak_lint._runtime.probe.pipelines import Phase
from tf_leak_lint._runtime.profiling.stage_advice import advise
from tf_leak_lint._runtime.profiling.stages import Stage, StageCost, stage_costs

GIB = 2**20
SOURCE = ("from_tensor_slices", 1, {"type": "_TensorSliceDataset"})
SLOW = ("map", 2, {})
RANDOM, PYTHON = {"has_state": True}, {"ops": ["PyFunc"]}


def pipeline(*stages):
    facts = None
    for call, line, own in stages:
        usual = {"type": f"_{call.title()}Dataset", "call": call, "stack": [["a.py", line]]}
        usual |= {
            "ops": [],
            "has_state": False,
            "reshuffles": None,
            "inputs": [facts] * bool(facts),
        }
        facts = usual | {"elements": 1024, "element_bytes": 1024, "is_reread": True} | own
    return facts


def advice(*stages, **profile):
    *_, slow = (each for each in Stage(pipeline(*stages)).upstream() if each.place.line == 2)
    cost = StageCost(slow, seconds=1, ops={"Op": 1}, is_overlapped=True)
    vars(cost).update(profile)
    return advise(cost, GIB, lambda place: f"line {place.line}")


@pytest.mark.parametrize(
    ("stages", "said", "unsaid"),
    [
        ([SOURCE, SLOW], "after the `map` at line 2, which takes 1 MiB", "If"),
        ([SOURCE, SLOW, ("shuffle", 2, {}), ("batch", 2, {"element_bytes": 9})], "`map`", "batch"),
        ([SOURCE, SLOW, ("map", 3, {"element_bytes": 9})], "at line 3", "line 2"),
        ([SOURCE, SLOW, ("map", 2, {"element_bytes": 9, **RANDOM})], "takes 1 MiB", "KiB"),
        ([SOURCE, ("shuffle", 1, {}), SLOW], "Shuffle behind it", "repeat"),
        ([SOURCE, ("shuffle", 1, {}), ("batch", 1, {}), SLOW], "Unbatch", "repeat"),
        ([SOURCE, ("shuffle", 1, {}), SLOW, ("shuffle", 3, {})], "add `.cache()`", "behind"),
        ([SOURCE, ("repeat", 1, {"elements": -1}), SLOW], "Move `repeat()` behind it", "Shuffle"),
        ([SOURCE, ("map", 2, {"element_bytes": None})], "If its result fits in memory", "takes"),
        ([SOURCE, ("map", 2, {"element_bytes": 2**20})], "too much", "add `.cache()`"),
        ([SOURCE, ("map", 2, PYTHON)], "If it gives the same result", "Its result is"),
        ([SOURCE, ("map", 2, RANDOM)], "could change what is learned", "add `.cache()`"),
        ([SOURCE, ("map", 1, RANDOM), SLOW], "could change what is learned", "add `.cache()`"),
        ([SOURCE, ("shuffle", 1, {}), ("take", 1, {}), SLOW], "could change", "add `.cache()`"),
        ([SOURCE, SLOW, ("cache", 3, {})], "spares the later ones", "add"),
        ([SOURCE, SLOW, ("repeat", 3, {"elements": -1}), ("cache", 3, {})], "never fills", "add"),
        ([SOURCE, ("shuffle", 1, {}), ("zip", 1, {}), SLOW], "could change", "add `.cache()`"),
        ([SOURCE, ("shuffle", 1, {}), ("window", 1, {}), SLOW], "could change", "add `.cache()`"),
        ([SOURCE, ("map", 2, {"ops": ["ReadVariableOp"]})], "If its variables never", "differ"),
        ([SOURCE, ("map", 2, {"is_reread": False})], "If it is read more than once", "repeat"),
        ([SOURCE, ("repeat", 1, {}), ("map", 2, {"is_reread": False})], "Move `repeat()`", "Shu"),
    ],
)
def test_a_cache_is_advised_only_where_it_is_right(stages, said, unsaid):
    assert said in advice(*stages) and unsaid not in advice(*stages)


@pytest.mark.parametrize(
    ("idle_cores", "is_parallel", "is_advised"),
    [(1, False, True), (0, False, False), (1, True, False)],
)
def test_parallel_calls_need_an_idle_core_and_a_serial_stage(idle_cores, is_parallel, is_advised):
    text = advice(SOURCE, ("map", 2, RANDOM), idle_cores=idle_cores, is_parallel=is_parallel)
    assert ("num_parallel_calls" in text) == is_advised


@pytest.mark.parametrize("is_overlapped", [False, True])
def test_prefetch_is_advised_only_to_a_pipeline_without_one(is_overlapped):
    text = advice(SOURCE, ("map", 2, RANDOM), idle_cores=1, is_overlapped=is_overlapped)
    assert ("prefetch" in text) != is_overlapped


def test_a_cache_that_is_not_being_used_is_said_to_be_that():
    text = advice(SOURCE, SLOW, ("cache", 3, {}), is_after_the_first_pass=True)
    assert "in spite of the `cache()`" in text


def test_a_profile_of_only_its_source_is_charged_to_the_generator():
    source = ("from_generator", 2, {"type": "_TensorDataset"})
    generator = ("from_generator", 2, {"type": "_FlatMapDataset", "ops": ["GeneratorDataset"]})
    phase = Phase(0, True, False)
    window = {"phase": list(phase), "waiting": 1, "idle_cores": 1, "nodes": {}}
    window["stages"] = {"Root::FlatMap::Tensor": 0.001}
    snapshot = {"pipelines": [pipeline(source, generator)], "windows": [window]}
    (cost,) = stage_costs(snapshot, phase, 1)
    assert cost.stage.runs_python
