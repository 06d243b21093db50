"""Findings as a list of things to mend: each cause once, and the gravest first."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from tf_leak_lint._checking.places import far_cause
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._settings.model import SEVERITIES
from tf_leak_lint._source.span import Span

_CONSEQUENCES = ("wrong", "leak", "time")


class Cause(NamedTuple):
    """One rule's findings on one costly statement, from all the files that reach it."""

    findings: list[Diagnosis]  # the most telling first

    @property
    def shown(self) -> Diagnosis:
        """The finding that stands for them all. When there are several, it sits on the cause."""
        first, *others = self.findings
        if not others:
            return first
        return first._replace(
            span=first.cause,
            message=first.message.removesuffix(far_cause(first)),
            severity=max((finding.severity for finding in self.findings), key=SEVERITIES.index),
        )

    @property
    def drivers(self) -> list[Span]:
        """For each finding, the call that leaves its file, or its loop if the cause is in it."""
        return [
            finding.trace[0].span
            if finding.trace and finding.span == finding.cause
            else finding.span
            for finding in self.findings
        ]


def causes_by_priority(findings: Iterable[Diagnosis]) -> list[Cause]:
    """Wrong results, then leaks, then lost time, the hottest first, and `info` after them all."""
    causes: dict[tuple[str, Span], Cause] = {}
    for finding in sorted(findings, key=_priority):
        causes.setdefault((finding.code, finding.cause), Cause([])).findings.append(finding)
    return list(causes.values())


def _priority(finding: Diagnosis) -> tuple[bool, int, bool, float]:
    is_small, is_low = finding.severity == "info", finding.confidence == "low"
    return is_small, _CONSEQUENCES.index(finding.consequence), is_low, -finding.heat
