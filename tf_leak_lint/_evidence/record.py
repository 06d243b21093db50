"""The recorded results. `scripts/record_evidence.py` writes the file; all else only reads it."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tf_leak_lint._evidence.runtime import OTHER_BACKENDS, Runtime, Series

EVIDENCE_FILE = Path(__file__).with_name("evidence.json")
GRAVE = ("wrong", "crashes", "leaks")  # the effects that make a finding an error
_WORST_FIRST = (*GRAVE, "slower", "retraces")


class Result(NamedTuple):
    """One fixture pair on one runtime."""

    rule: str
    case: str
    condition: str  # "in graph mode"; empty for the rule's ordinary form
    runtime: str  # "2.12", "2.21+tf_keras", "jax" or "torch"
    effects: list[str]  # of leaks, retraces, slower, crashes, wrong
    slower_by: str  # the count by which "slower" was judged
    bad: dict[str, Any]
    fixed: dict[str, Any]
    uses_keras: bool = True
    programs: str = ""  # the fingerprint of the pair that was run
    machine: int = 0  # its place in `Evidence.machines`
    keras: str | None = None  # the version, since Keras 3 is released apart from TensorFlow

    @property
    def ran_on(self) -> Runtime:
        return runtime_named(self.runtime)

    @property
    def worst(self) -> str | None:
        return next((effect for effect in _WORST_FIRST if effect in self.effects), None)


class Evidence(NamedTuple):
    machines: list[str]
    runtimes: dict[str, dict[str, str]]  # "2.12" -> the full versions of its parts
    results: tuple[Result, ...]  # by fixture, and then in the order of `runtimes`

    @property
    def newest(self) -> Series:
        """The latest TensorFlow that was measured, which stands for a fresh install."""
        return max(runtime_named(name).series for name in self.runtimes)

    def of_rule(self, name: str) -> list[Result]:
        return [result for result in self.results if result.rule == name]


@cache
def recorded() -> Evidence:
    stored = json.loads(EVIDENCE_FILE.read_bytes())
    results = tuple(Result(**result) for result in stored["results"])
    return Evidence(stored["machines"], stored["runtimes"], results)


def runtime_named(name: str) -> Runtime:
    if name in OTHER_BACKENDS:
        return Runtime(backend=name)
    tensorflow, _, legacy = name.partition("+")
    return Runtime(tensorflow, "2" if legacy else None)
