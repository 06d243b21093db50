"""What to do about an entry that no static finding explains.

A run sees what a line cost, and not what the program needs of it. So each piece of advice is either
harmless in any program, or says when it holds.
"""

from __future__ import annotations

from tf_leak_lint._runtime.probe.activities import STARTS_A_PIPELINE
from tf_leak_lint._runtime.profiling.report import GrowthEntry
from tf_leak_lint._runtime.profiling.sites import RecordedSite

FOR_FIGURES = (
    "Call `plt.close(figure)` once it is saved or shown: pyplot keeps every figure until then."
)
FOR_SET_UP = "It is in no loop. If it matters, make it cheaper or store its result for later runs."
FOR_BOUNDED = {
    "buffer": "If that is too much, keep fewer items, or store them in a smaller type.",
    "data": "If that is too much, read the data as it is needed, for example with `tf.data`.",
    "cache": (
        "If that is too much, call `cache()` before the step that enlarges the elements and before "
        "`repeat()`. The steps after it then run in every epoch."
    ),
    "shuffle": (
        "If that is too much, shuffle before the `map` that enlarges the elements. A smaller "
        "buffer will do only if the data is not sorted."
    ),
}
_NEW_MODELS = (
    "If every pass builds or loads the same model and does not train it, make it once, before the "
    "loop. Otherwise give each pass a process of its own."
)
_CLEARS_ALREADY = (
    f"The loop calls `clear_session()` already, and that does not free this memory. {_NEW_MODELS}"
)
_FOR_XLA = (
    "Each new shape keeps a compiled program. Pad the inputs to a few fixed shapes, if the padding "
    "is masked out of the result."
)
_FOR_JAX = " If `jax.jit` gets a new function on each pass, make that function once."
_FOR_BATCH_CALLBACKS = (
    "It runs after every batch. If training does not depend on it, run it only every hundredth "
    "batch, or once an epoch."
)
_FOR_EPOCH_CALLBACKS = (
    "If training does not depend on it, run it only every few epochs, or on less data."
)
_FOR_TIME = {
    ("own", ""): (
        "Make this line cheaper. If its result is the same on every pass, compute it once, before "
        "the loop; if it is only reported, run it less often."
    ),
    ("eager", ""): (
        "Move the calls into a `tf.function` that is made once, if all that changes between them "
        "is passed as tensors, and no Python effect or test of a value lies between them."
    ),
    ("eager", "keras"): (
        "Keras is running eagerly. Take out `run_eagerly=True` or `run_functions_eagerly(True)`, "
        "unless the model or its loss needs Python on every step."
    ),
    ("keras", ""): (
        "Keras's work for each step outweighs the step. If no callback needs every batch, compile "
        "with `steps_per_execution=32`."
    ),
    ("input", ""): "Prepare as much of the input as possible once, before training.",
    ("input", STARTS_A_PIPELINE): (
        "Each pass over the data is so short that starting it outweighs it. If nothing depends on "
        "where one ends, make fewer and longer ones, with `repeat(n)`."
    ),
    ("input", "own"): (
        "If the batches are the same in every epoch and fit in memory, make them once, before "
        "training. Otherwise, if cores are idle and a `Sequence` makes each batch independently, "
        "give it more `workers`: an argument of `fit` in Keras 2, and of its own in Keras 3."
    ),
}
_FOR_RULES = {
    "python-arg-retrace": (
        "If the function only computes with that argument, pass it as a tensor of the dtype that "
        "it is used in. If Python code there tests it, loops over it or stores it, move that part "
        "out of the function first."
    ),
    "shape-retrace": (
        "First replace each read of that size, such as `x.shape[0]` or `len(x)`, with "
        "`tf.shape(x)[0]`, in the function and in all that it calls: an open size reads as `None`, "
        "which some ops take in silence. Only then give it an `input_signature` that leaves the "
        "size open."
    ),
    "object-arg-retrace": (
        "Pass the values that the function reads from that object, as tensors. Reuse one object "
        "only if it never changes: a trace keeps the Python values that it first read."
    ),
    "function-in-loop": (
        "Make the `tf.function` once, outside the loop, if all that changes between its calls can "
        "be passed as tensors: a trace keeps every other value that it first read."
    ),
    "hidden-function": (
        "This call traces a function of its own each time. Put it in a `tf.function` that is made "
        "once, if all that changes between the calls can be passed as tensors."
    ),
    "dataset-in-loop": (
        "If every pass builds the same pipeline over the same data, build it once, before the loop."
    ),
    "graph-op-in-loop": (
        "Build the ops once, before the loop, with a placeholder for every value that changes."
    ),
    "model-in-loop": _NEW_MODELS,
    "layer-in-call": (
        "Make the layer in `__init__` or `build`, if its settings are the same in every call. If "
        "it has weights, they are then kept and trained, which they are not now."
    ),
    "compile-in-loop": (
        "Compile once, if only the learning rate changes, and `assign` to that. Compiling again is "
        "needed after a change of the loss or of `trainable`, or to start the optimizer afresh."
    ),
    "optimizer-in-loop": (
        "If the passes train the same variables and are meant to share their momentum, make the "
        "optimizer once and `assign` to its `learning_rate`."
    ),
    "predict-in-loop": (
        "Gather the inputs into one call, if none depends on an earlier result. Or call the "
        "`_on_batch` twin, if each input is one batch of dense arrays that fits in memory, and you "
        "use no callbacks, strategy or `steps_per_execution`."
    ),
    "fit-in-loop": (
        "Call `train_on_batch`, if each call has one epoch of a single batch of dense arrays, and "
        "you use no callbacks, validation, strategy, `steps_per_execution` or `use_ema`."
    ),
    "seed-in-loop": (
        "Draw from one `tf.random.Generator`, made before the loop. It gives other numbers from "
        "the same distribution."
    ),
    "clear-session-in-loop": (
        "Call it only after a model is dropped, unless the program needs the names of layers and "
        "metrics to start afresh."
    ),
}
_FOR_TYPES = {
    "_lru_cache_wrapper": "Give the cache a `maxsize` that fits in memory.",
    "Queue": "If another thread keeps emptying the queue, give it a `maxsize`.",
}


def for_site(site: RecordedSite) -> str:
    if site.nearest_rule:
        return _FOR_RULES[site.nearest_rule]
    if site.library_call:
        return (
            f"`{site.library_call}` builds graphs of its own on each call. Call it only where its "
            "result is needed, such as after the loop, or in a process of its own."
        )
    return _FOR_XLA + (_FOR_JAX if site.raw["kind"] == "jax" else "")


def for_fragmentation(arena_max: str | None) -> str:
    if arena_max == "1":
        return "Run it with `MALLOC_MMAP_THRESHOLD_=32768`, or preload jemalloc or tcmalloc."
    return (
        "Nothing leaks: the allocator keeps freed blocks. Run it with `MALLOC_ARENA_MAX=1`, which "
        "may slow down many busy threads, or preload jemalloc or tcmalloc."
    )


def for_time(kind: str, subject: str, source: str) -> str:
    """The kinds and the subjects are those of the probe's activities. `source` is the file's."""
    if kind == "keras" and "steps_per_execution" in source:
        return "Keras's work for each step outweighs the step. Only larger batches lessen that."
    if kind == "callbacks":
        return _FOR_BATCH_CALLBACKS if "batch" in subject else _FOR_EPOCH_CALLBACKS
    return _FOR_TIME.get((kind, subject)) or _FOR_TIME.get((kind, ""), "")


def for_holder(type_name: str, verb: str) -> str:
    if type_name in _FOR_TYPES:
        return _FOR_TYPES[type_name]
    if verb == "stored to":
        return "Store only what is asked for again, or evict keys whose values can be made again."
    return (
        "Keep only what is needed later, such as a number in place of a tensor. Or write the "
        "items to disk. If only the latest are read, use `collections.deque(maxlen=...)`."
    )


def revise(entry: GrowthEntry, sites: list[RecordedSite]) -> None:
    """A rule's advice is written without the run. Take back what the program does already."""
    clears = sum(site.raw["events"] for site in sites if site.kind.name == "resets")
    if "clear_session" in entry.help and entry.kind != "resets" and clears > 1:
        entry.help = _CLEARS_ALREADY
