"""What to do about an entry, given what the run has shown."""

from __future__ import annotations

from tf_leak_lint._runtime.profiling.report import Entry
from tf_leak_lint._runtime.profiling.sites import Site

FOR_FIGURES = "Call `plt.close(figure)` once it is saved: pyplot keeps every figure until then."
FOR_BOUNDED = {
    "buffer": "If that is too much, keep fewer items, or store them in a smaller type.",
    "data": "If that is too much, read the data as it is needed, for example with `tf.data`.",
    "cache": (
        "If that is too much, call `cache()` before the step that enlarges the elements and before "
        "`repeat()`, or give it a file name."
    ),
    "shuffle": (
        "If that is too much, shuffle before the step that enlarges the elements, or use a "
        "smaller buffer."
    ),
}
_CLEARS_ALREADY = (
    "The loop calls `clear_session()` already, and that does not free this memory. Make the model "
    "once and reuse it, with `set_weights` for a fresh start, or give each pass its own process."
)
_FOR_TYPES = {
    "_lru_cache_wrapper": "Give the cache a `maxsize` that fits in memory.",
    "Queue": "Give the queue a `maxsize`, so that its producer waits for its consumer.",
}


def for_holder(type_name: str, verb: str) -> str:
    if type_name in _FOR_TYPES:
        return _FOR_TYPES[type_name]
    if verb == "stored to":
        return "Store only what is asked for again, or evict old keys, as `lru_cache` does."
    return (
        "Keep only what is needed later, such as a number in place of a tensor. Or write the "
        "items to disk, or bound them with `collections.deque(maxlen=...)`."
    )


def revise(entry: Entry, sites: list[Site]) -> None:
    """A rule's advice is written without the run. Take back what the program does already."""
    clears = sum(site.raw["events"] for site in sites if site.kind.name == "resets")
    if "clear_session" in entry.help and entry.kind != "resets" and clears > 1:
        entry.help = _CLEARS_ALREADY
