"""Decides whether a problem exists on the program's runtime, and how loud its finding is.

One estimate decides that for lost time: the passes that the source shows, times the recorded cost
of a pass, set against the arithmetic of the model.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from tf_leak_lint._evidence import Assessment, Cost, Runtime, assess, fresh_install
from tf_leak_lint._evidence.figures import duration, long_duration, rounded
from tf_leak_lint._queries import links
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT, VERY_OFTEN
from tf_leak_lint._queries.workload import Workload, workload_of
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import Rule

_LARGE_SECONDS = 10
_LARGE_KIB = 3 * 1024  # in our small examples; a real model keeps far more
_SLOWS_A_STEP_MS = 10  # ten times a compiled step of a small model
_ONE_OF_MANY = 20  # calls of a model in each pass
_DWARFED = 4  # arithmetic that takes this many times the overhead


class Grade(NamedTuple):
    severity: str
    consequence: str
    measured: str | None
    missing_link: Link | None
    assumption: str = ""  # ends the message, if the verdict rests on a version that was assumed
    passes: float = 1

    @property
    def loudness(self) -> tuple[bool, bool]:
        return self.missing_link is None, self.severity != "info"


def grade(program: Program, rule: Rule, problem: Problem) -> Grade | None:
    """None if the fault does not exist on this runtime."""
    runtime, repeats, assumption = program.runtime_at(problem.cause), problem.repeats, ""
    assessment = assess(rule.name, runtime, problem.case)
    if not (runtime.on_tensorflow or assessment.holds):
        return None
    if problem.by_version and assessment.holds is False:
        return None
    if problem.by_version and assessment.holds is None:
        fresh = fresh_install(runtime)
        if fresh is not None and assess(rule.name, fresh, problem.case).holds:
            assumption = (
                f" (assuming TensorFlow {fresh.tensorflow} with Keras {fresh.keras_major}, "
                "which a fresh install gives)"
            )
        else:
            repeats = repeats.doubted(links.VERSION)
    if problem.by_version and program.may_switch_to_keras_2:
        on_keras_2 = assess(rule.name, runtime._replace(keras="2"), problem.case)
        repeats = repeats.doubted(links.VERSION, on_keras_2.holds is False)
    if problem.by_version:
        repeats = repeats.doubted(links.VERSION, program.is_version_tested(problem.cause))
    severity = assessment.severity if repeats.is_certain and not assumption else "warning"
    graded = Grade(
        severity, assessment.consequence, assessment.measured, repeats.missing_link, assumption
    )
    if assessment.cost is None or repeats.passes <= 1:
        return graded
    workload = workload_of(program, problem.cause, repeats)
    lost_ms = (assessment.cost.ms or 0) * problem.scale
    kept_kib = _kept_kib(rule, problem, runtime, assessment) * problem.scale
    is_large = (
        problem.scale == math.inf
        or workload.passes * kept_kib >= _LARGE_KIB
        or _loses_much(workload, lost_ms)
    )
    if not is_large:
        severity = "info"
    elif repeats.known and repeats.passes < HOT:
        severity = "warning"  # what it keeps is bounded
    measured = assessment.measured
    if 0 < lost_ms < math.inf and assessment.severity != "error":
        measured = _worded(workload, lost_ms, assessment.cost, repeats)
    passes = min(workload.passes, repeats.passes)
    return graded._replace(severity=severity, measured=measured, passes=passes)


def _kept_kib(rule: Rule, problem: Problem, runtime: Runtime, assessment: Assessment) -> float:
    """By a pass. Where only some of the possible versions leak, a fresh install decides."""
    if assessment.severity != "error" and (fresh := fresh_install(runtime)):
        assessment = assess(rule.name, fresh, problem.case)
    return assessment.cost.kib if assessment.cost and assessment.severity == "error" else 0


def _loses_much(workload: Workload, lost_ms: float) -> bool:
    if workload.is_training_step:
        return True
    is_slight = _is_dwarfed(workload, lost_ms) or workload.inner_calls >= _ONE_OF_MANY
    if is_slight and workload.passes != math.inf:
        return False
    return (
        workload.passes >= VERY_OFTEN
        or workload.passes * lost_ms >= _LARGE_SECONDS * 1000
        or (workload.is_beside_training_step and lost_ms >= _SLOWS_A_STEP_MS)
    )


def _is_dwarfed(workload: Workload, lost_ms: float) -> bool:
    return (workload.arithmetic_ms or 0) > _DWARFED * lost_ms > 0


def _worded(workload: Workload, lost_ms: float, cost: Cost, repeats: Repetition) -> str:
    """Such as "at least 10,000 passes, about 12 minutes lost, at 70 ms a pass"."""
    text = f"about {duration(lost_ms)} lost a {repeats.unit}"
    passes = workload.shown_passes
    if passes >= HOT and (repeats.known or not workload.may_skip):
        bound = "up to" if workload.may_skip else "at least"
        total = long_duration(passes * lost_ms / 1000)
        text = f"{bound} {passes:,.0f} passes, {total} lost, at {duration(lost_ms)} a pass"
    if _is_dwarfed(workload, lost_ms):
        ratio = rounded(round((workload.arithmetic_ms or 0) / lost_ms))
        text += f", beside arithmetic that may take {ratio} times as long"
    return f"{text}; our small example also {cost.leak}" if cost.leak else text
