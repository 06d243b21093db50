"""The probe's samples of what the thread that steps was doing."""

from __future__ import annotations

from typing import Any, NamedTuple

from tf_leak_lint._runtime.probe.pipelines import Phase
from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.sites import places


class Spent(NamedTuple):
    phase: Phase
    kind: str
    subject: str  # as in the probe's `Activity`
    stack: list[Place]
    seconds: float
    message: str = ""  # with `help`, where more is known than the kind
    help: str = ""
    is_producer: bool = False


def read_spent(pairs: list[Any]) -> list[Spent]:
    return [
        Spent(Phase(*phase), kind, subject, places(stack), seconds)
        for (phase, (kind, subject, stack)), seconds in pairs
        if stack
    ]
