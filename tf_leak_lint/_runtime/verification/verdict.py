"""Compares what a pair of programs showed with what its fixture claims. No timing is judged."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from tf_leak_lint._evidence import Runtime
from tf_leak_lint._runtime.verification.fixtures import EFFECTS, Fixture
from tf_leak_lint._runtime.verification.measurement import Measurement, measure
from tf_leak_lint._runtime.verification.sandbox import Outcome

_SLOWER_FACTOR = 3
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|\b(?:nan|inf)\b")


class FixtureResult(NamedTuple):
    fixture: Fixture
    status: str  # "verified", "failed", "skipped", or "unclaimed" when it ran but claims nothing
    claims: list[str]
    effects: list[str]  # what the bad program showed, claimed or not
    reasons: list[str]  # why it failed or was skipped
    last_output: str = ""  # of a program that did not finish
    bad: Measurement | None = None
    fixed: Measurement | None = None

    @property
    def time_ratio(self) -> float | None:
        if self.bad is None or self.fixed is None:
            return None
        return round(self.ms_of(self.bad) / max(self.ms_of(self.fixed), 1e-6), 1)

    def ms_of(self, program: Measurement) -> float:
        """The CPU time of a pass, or of the first if tracing is the cost, which is paid once."""
        return program.ms_by_pass[0] if self.fixture.count == "traced_nodes" else program.ms


def skip(fixture: Fixture, needs: str) -> FixtureResult:
    return FixtureResult(fixture, "skipped", [], [], [f"needs {needs}"])


def judge(
    fixture: Fixture, runtime: Runtime, bad_run: Outcome, fixed_run: Outcome
) -> FixtureResult:
    claims = fixture.claims_on(runtime)
    bad, fixed = measure(bad_run), measure(fixed_run)
    if fixed is None:
        reason = f"the fixed program {fixed_run.failure}"
        return FixtureResult(fixture, "failed", claims, [], [reason], _last_output(fixed_run), bad)
    reasons = [
        f"the probe had a fault: {fault}"
        for run in (bad_run, fixed_run)
        for fault in (run.result or {}).get("faults", [])
    ]
    output, twin_effects = "", _effects(fixture, fixed, bad)
    if bad is not None:
        effects = _effects(fixture, bad, fixed)
        if "retraces" in effects and "retraces" in twin_effects and "retraces" not in claims:
            effects.remove("retraces")  # the work itself needs those traces
        reasons += [_unmet(claim, fixture, bad) for claim in claims if claim not in effects]
        if fixture.answer is None and not _agree(fixture, bad.output, _numbers(fixed.output)):
            reasons.append(f"the two do different work: {bad.output!r} and {fixed.output!r}")
    elif "crashes" in claims and bad_run.raised and fixture.error in bad_run.stderr:
        effects = ["crashes"]
    else:
        effects, output = [], _last_output(bad_run)
        reasons.append(f"the bad program {bad_run.failure}")
    for effect in twin_effects:
        if effect in ("leaks", "wrong", *claims):  # a cure may cost time
            reasons.append(f"the fixed program {_SHOWS[effect]}")
    status = "failed" if reasons else "verified" if claims else "unclaimed"
    return FixtureResult(fixture, status, claims, effects, reasons, output, bad, fixed)


_SHOWS = {
    "leaks": "leaks",
    "retraces": "retraces",
    "slower": "is slower",
    "crashes": "crashes",
    "wrong": "gives a wrong result",
}


def _effects(fixture: Fixture, program: Measurement, other: Measurement | None) -> list[str]:
    count, other_count = getattr(program, fixture.count), getattr(other, fixture.count, None)
    shown = {
        "leaks": program.trend == "leak",
        "retraces": (program.traces or 0) >= 0.5,
        "slower": other_count is not None and (count or 0) >= max(1, _SLOWER_FACTOR * other_count),
        "wrong": fixture.answer is not None and not _agree(fixture, program.output, fixture.answer),
    }
    return [effect for effect in EFFECTS if shown.get(effect)]


def _unmet(claim: str, fixture: Fixture, bad: Measurement) -> str:
    signal = {"leaks": "growth_kib", "retraces": "traces", "slower": fixture.count}.get(claim)
    if signal and getattr(bad, signal) is None:
        return f"cannot tell whether the bad program {_SHOWS[claim]}: the signal is unavailable"
    return f"no sign that the bad program {_SHOWS[claim]}"


def _numbers(output: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(output)]


def _agree(fixture: Fixture, output: str, expected: list[float]) -> bool:
    """Whether two programs print the same numbers. One that prints none agrees with nothing."""
    numbers = _numbers(output)
    return 0 < len(numbers) == len(expected) and all(
        math.isclose(a, b, rel_tol=fixture.tolerance)
        for a, b in zip(numbers, expected, strict=True)
    )


def _last_output(run: Outcome) -> str:
    return "\n".join([*run.stdout.splitlines()[-4:], *run.stderr.splitlines()[-8:]])
