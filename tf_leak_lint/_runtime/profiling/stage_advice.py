"""What to do about a slow stage of a pipeline: what fits it, and is not being done already."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import takewhile

from tf_leak_lint._evidence.figures import size
from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.stages import Stage, StageCost

_ENDLESS = -1
# After a shuffle, these give the same elements in another order. `zip` or `take` give other ones.
_BLIND_TO_ORDER = (
    "map",
    "filter",
    "interleave",
    "batch",
    "unbatch",
    "prefetch",
    "shuffle",
    "repeat",
)
_IDLE_CORE = 0.7


def advise(cost: StageCost, free_kib: float | None, name: Callable[[Place], str]) -> str:
    """The likeliest gain first."""
    stage = cost.stage
    if cache := next((each for each in stage.downstream() if each.family == "cache"), None):
        return _for_a_cached_stage(cost, cache)
    caching, is_sure = _caching(stage, free_kib, name)
    others = [_parallel_calls(cost), _batching(cost), _prefetching(cost)]
    if is_sure:  # then the stage runs only once, and nothing else matters
        return caching
    return " ".join(filter(None, [*others, caching])) or (
        "Do as much of its work as possible once, before training, and read the result."
    )


def _for_a_cached_stage(cost: StageCost, cache: Stage) -> str:
    if any(at.family == "repeat" and at.facts["elements"] == _ENDLESS for at in cache.upstream()):
        return "The `cache()` after it never fills. Move `repeat()` behind the cache."
    if cost.is_after_the_first_pass:
        return (
            "It ran again in spite of the `cache()` after it. A cache is kept only if the pipeline "
            "is built once, and a pass reads it to its end."
        )
    return "Once a pass has read it to its end, the `cache()` after it spares the later ones."


def _caching(
    stage: Stage, free_kib: float | None, name: Callable[[Place], str]
) -> tuple[str, bool]:
    """With whether all its conditions are known to hold."""
    if stage.family in ("shuffle", "repeat", "cache", "source"):
        return "", False
    *_, last = stage, *takewhile(stage.is_of_one_call_with, stage.downstream())
    upstream = list(last.upstream())
    if any(_is_random(each) for each in upstream):
        return (
            "Its result may differ from epoch to epoch, so a `cache()` after it could change what "
            "is learned. If the costly part needs no randomness, make it a `map` of its own ahead "
            "of every shuffle and random op, and cache that."
        ), False
    # A later `map` may shrink the elements, and a library's call ends where its last stage does.
    later = takewhile(
        lambda each: (
            stage.is_of_one_call_with(each)
            or (each.family == "map" and not _is_random(each) and not each.runs_python)
        ),
        stage.downstream(),
    )
    ends = [
        each
        for each in (stage, *later)
        if each.place and not each.is_of_one_call_with(each.consumer)
    ] or [stage]
    end = min(ends, key=lambda each: _kib(each) or float("inf"))
    kib = _kib(end)
    if kib is not None and free_kib is not None and kib > free_kib / 2:
        return (
            f"A `cache()` would take {size(kib)}, which is too much. Store the result in files "
            "once, before training, and read those."
        ), False
    upstream = list(end.upstream())
    root = [end, *end.downstream()][-1]
    is_reread = root.facts.get("is_reread") or any(at.family == "repeat" for at in end.downstream())
    has_shuffled_batches = any(
        at.family == "batch" and _reshuffles(at.upstream()) for at in upstream
    )
    conditions = [
        "it is read more than once" * (not is_reread),
        "it treats each row by itself" * has_shuffled_batches,
        "its variables never change" * any("ReadVariableOp" in at.facts["ops"] for at in upstream),
        "it gives the same result in every epoch" * any(each.runs_python for each in upstream),
        "its result fits in memory" * (kib is None),
        "each epoch reads all of it" * any(each.family == "take" for each in end.downstream()),
    ]
    unknown = " and ".join(filter(None, conditions))
    assert end.place is not None
    text = f"add `.cache()` after the `{end.call}` at {name(end.place)}"
    text = f"If {unknown}, {text}" if unknown else f"Its result is the same in every epoch: {text}"
    text += f", which takes {size(kib)}." if kib else "."
    repeats = [each.facts["elements"] for each in upstream if each.family == "repeat"]
    if _ENDLESS in repeats or (repeats and not is_reread):
        text += " Move `repeat()` behind it, or the cache is never read."
    if has_shuffled_batches:
        text += " Unbatch, shuffle and batch behind it, or every epoch has the same batches."
    elif _reshuffles(upstream) and not _reshuffles(end.downstream()):
        text += " Shuffle behind it, or every epoch has the order of the first."
    return text, not unknown


def _reshuffles(stages: Iterable[Stage]) -> bool:
    return any(at.family == "shuffle" and at.facts["reshuffles"] is not False for at in stages)


def _is_random(stage: Stage) -> bool:
    """Of Python code nothing is known. A seed from `Dataset.random` may be new in each epoch."""
    is_drawn = any(word in stage.facts["type"] for word in ("Random", "DirectedInterleave"))
    is_blind = stage.family in _BLIND_TO_ORDER or "Options" in stage.facts["type"]
    depends_on_order = not is_blind and _reshuffles(stage.upstream())
    return is_drawn or depends_on_order or bool(stage.facts["has_state"])


def _kib(stage: Stage) -> float | None:
    count, each = stage.facts["elements"], stage.facts["element_bytes"]
    return count * each / 1024 if count and count > 0 and each else None


def _parallel_calls(cost: StageCost) -> str:
    stage = cost.stage
    if cost.is_parallel or cost.idle_cores < _IDLE_CORE or stage.call not in ("map", "interleave"):
        return ""
    advice = f"give the `{stage.call}` `num_parallel_calls=tf.data.AUTOTUNE`"
    if stage.runs_python:
        return f"Cores are idle: if its Python code may run in several threads at once, {advice}."
    if stage.facts["has_state"]:
        return f"Cores are idle: {advice}, if its random draws may come in another order."
    return f"Cores are idle: {advice}."


def _batching(cost: StageCost) -> str:
    stage = cost.stage
    is_tiny = cost.work < cost.seconds / 2  # calling its function costs more than running it
    is_batched_later = any(each.family == "batch" for each in stage.downstream())
    is_batched = any(each.family == "batch" for each in stage.upstream())
    if stage.call != "map" or not is_tiny or not is_batched_later or is_batched:
        return ""
    return "If its function works on each row of a batch separately, call `batch` before it."


def _prefetching(cost: StageCost) -> str:
    if cost.is_overlapped or cost.idle_cores < _IDLE_CORE:
        return ""
    return (
        "End the pipeline with `prefetch(2)`, so that it runs during the steps, unless it reads "
        "something that they change."
    )
