"""Where an event happened: the loops, calls and conditions around it."""

from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.conditions import Assumption, Fixed, Predicate, Unset
from tf_leak_lint._analysis.domain.paths import (
    CallStep,
    Guard,
    Loop,
    Site,
    branches_around,
    calls_around,
    calls_since,
    can_both_run,
    conditions_on,
    loops_around,
    outward,
)
from tf_leak_lint._libraries.keras.layers import FORWARD, TRACER

__all__ = [
    "FORWARD",
    "TRACER",
    "CallStep",
    "Fixed",
    "Guard",
    "Loop",
    "LoopKind",
    "Site",
    "Unset",
    "branches_around",
    "calls_around",
    "calls_since",
    "can_both_run",
    "conditions_on",
    "loops_around",
    "outward",
    "spares_a_type",
]


def spares_a_type(guard: Guard) -> bool:
    """`if not isinstance(...)`"""
    return any(
        isinstance(test, Assumption) and test.predicate is Predicate.TYPE and not test.holds
        for test in guard.conditions
    )
