"""Decide which of the probe's sites keep growing, and say what each does."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from tf_leak_lint._runtime.profiling.report import Argument, Place


class Kind(NamedTuple):
    name: str  # in the report
    least: int  # fewer events than this are a program's ordinary set-up
    message: str
    nearest_rule: str | None  # whose advice fits best, when no finding explains it


_NODES = "{nodes:,} nodes were added to a running graph, in {events:,} rounds"
_KINDS = {
    "retrace": Kind(
        "retraces",
        10,
        "`{subject}` was traced again in {events:,} of {chances:,} calls",
        "python-arg-retrace",
    ),
    "function": Kind(
        "functions",
        10,
        "a new `tf.function` was made and traced {events:,} times",
        "function-in-loop",
    ),
    "trace": Kind(
        "traces",
        20,
        "a function was traced {events:,} times",
        "dataset-in-loop",
    ),
    "nodes": Kind("nodes", 5, _NODES, "graph-op-in-loop"),
    "call_nodes": Kind("nodes", 5, _NODES, "graph-op-in-loop"),
    "model": Kind("models", 10, "{events:,} models were built", "model-in-loop"),
    "layer": Kind("layers", 20, "a new layer was made in {events:,} calls", "layer-in-call"),
    "compile": Kind(
        "compiles", 10, "a live model was compiled again {events:,} times", "compile-in-loop"
    ),
    "optimizer": Kind(
        "optimizers",
        20,
        "{events:,} optimizers were made",
        "optimizer-in-loop",
    ),
    "pipeline": Kind(
        "pipelines",
        30,
        "`{subject}` set up an input pipeline {events:,} times, each for only a few batches",
        "predict-in-loop",
    ),
    "seed": Kind(
        "seeds",
        200,
        "an eager random op kept {events:,} kernels: after `set_seed`, each call has a new seed",
        "seed-in-loop",
    ),
    "xla": Kind(
        "xla",
        10,
        "XLA compiled `{subject}` again in {events:,} of {chances:,} calls, for new shapes",
        None,
    ),
    "jax": Kind("xla", 40, "JAX compiled {events:,} programs with XLA", None),
    "clear_session": Kind(
        "resets",
        10,
        "`clear_session` ran {events:,} times, mostly with no new model to free",
        "clear-session-in-loop",
    ),
}
# What a line calls when the function that is traced is the program's own.
_DIRECT_CALLS = {
    "function": r"function|decorated|__get__|__init__",
    "retrace": r"__call__|run|\w+_on_batch|apply_gradients|minimize",
    "trace": r"(flat_)?map|filter|interleave|reduce|scan|from_\w+|\w*dataset\w*|__init__",
}
_HIDING_A_FUNCTION = ("jacobian", "batch_jacobian", "vectorized_map", "pfor")
# The last event must fall this late among its chances, or the growth has ended.
_STILL_GOING = 0.75
# A burst at one moment, such as an ensemble being built, is set-up unless it is this long.
_BURST_SHARE, _LONGEST_BURST = 0.2, 40
_FEW_COMPILATIONS, _LONGEST_START_SECONDS = 5, 15
# What one new model may do between two calls of `clear_session`.
_EVENTS_PER_RESET = 10


class RecordedSite(NamedTuple):
    kind: Kind
    stack: list[Place]  # innermost first
    raw: dict[str, Any]

    @property
    def library_call(self) -> str | None:
        """The library's function that traces for its own ends, as `export` does."""
        direct = _DIRECT_CALLS.get(self.raw["kind"])
        callee: str = self.raw["callee"]
        return callee if direct and callee and not re.fullmatch(direct, callee) else None

    @property
    def message(self) -> str:
        if self.library_call:
            return f"`{self.library_call}` traced new functions {self.raw['events']:,} times"
        return self.kind.message.format(**self.raw)

    @property
    def arguments(self) -> list[Argument]:
        """Those that change about as much as the one that changes most."""
        changing = [Argument(**argument) for argument in self.raw["arguments"]]
        return [each for each in changing if each.values * 4 >= changing[0].values]

    @property
    def nearest_rule(self) -> str | None:
        if self.library_call:
            return "hidden-function" if self.library_call in _HIDING_A_FUNCTION else None
        if self.raw["subject"] == "fit" and self.kind.name == "pipelines":
            return "fit-in-loop"
        if self.kind.name == "retraces":
            how = self.arguments[0].kind if self.arguments else "object"
            if how in ("shape", "length"):
                return "shape-retrace"
            return "python-arg-retrace" if how.startswith("Python") else "object-arg-retrace"
        return self.kind.nearest_rule


def places(stack: list[list[Any]]) -> list[Place]:
    return [Place(os.path.realpath(path), line) for path, line in stack]


def all_sites(snapshot: dict[str, Any]) -> list[RecordedSite]:
    sites = []
    for raw in snapshot["sites"]:
        if raw["kind"] == "nodes":  # every run of a session is a chance
            raw = {**raw, "chances": snapshot["session_runs"]}
        sites.append(RecordedSite(_KINDS[raw["kind"]], places(raw["stack"]), raw))
    return sites


def keeps_growing(site: RecordedSite, active_seconds: float) -> bool:
    raw = site.raw
    span = raw["last_time"] - raw["warm_up"][0][0]
    is_slow = raw["kind"] == "jax" and span >= _LONGEST_START_SECONDS  # each may take seconds
    # Each test of a suite has its own set-up.
    if raw["most_in_one_test"] < (_FEW_COMPILATIONS if is_slow else site.kind.least):
        return False
    if raw["kind"] == "jax":  # it has no chances to count, and a first step compiles much
        return bool(span >= active_seconds * _STILL_GOING)
    if raw["kind"] == "nodes" and raw["events"] >= _LONGEST_BURST:
        return True  # later session runs may belong to another phase of the program
    if raw["last_chance"] < _STILL_GOING * raw["chances"]:
        return False
    return bool(raw["events"] >= _LONGEST_BURST or span >= _BURST_SHARE * active_seconds)


def is_freed_by_resets(site: RecordedSite, resets: int) -> bool:
    """A new model, then `clear_session`, on each pass is the documented use."""
    allowance = 2 if site.kind.name == "resets" else _EVENTS_PER_RESET
    return resets > 1 and bool(site.raw["events"] <= allowance * resets)
