"""Decides whether a problem exists on the program's runtime, and how loud its finding is."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._evidence import assess, fresh_install
from tf_leak_lint._queries import links
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import Rule


class Grade(NamedTuple):
    severity: str
    consequence: str
    measured: str | None
    missing_link: Link | None
    assumption: str = ""  # ends the message, if the verdict rests on a version that was assumed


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
    severity = assessment.severity if repeats.is_certain and not assumption else "warning"
    return Grade(
        severity, assessment.consequence, assessment.measured, repeats.missing_link, assumption
    )
