"""What the engine gives back for one file. Importing this module is cheap."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._fixes.plans import Plan
from tf_leak_lint._source.span import Span


class Statement(NamedTuple):
    """The statement around a span: for a compound one its header, with any decorators."""

    first_line: int
    last_line: int
    scope: str  # "Agent.act", or "" at the top level
    text: str  # as written


class Waypoint(NamedTuple):
    """A loop or a call on the way to a cause."""

    span: Span
    statement: Statement


class Note(NamedTuple):
    span: Span
    text: str


class MissingLink(NamedTuple):
    """The part of a finding's claim that the source does not show."""

    name: str
    claim: str


class Diagnosis(NamedTuple):
    """A finding before selection, suppression and the user's own severities."""

    code: str
    rule: str
    severity: str
    message: str
    help: str
    measured: str | None
    span: Span
    statement: Statement
    cause: Span
    cause_statement: Statement
    trace: tuple[Note, ...]  # from the loop down to the cause
    fix: Plan | None
    missing_link: MissingLink | None = None
    consequence: str = "time"  # "wrong", "leak" or "time"
    heat: float = 1  # an estimate of how often the cause runs
    path: tuple[Waypoint, ...] = ()  # every loop and call from the outermost loop to the cause
    displaced_by: tuple[str, ...] = ()  # codes that say the same better, if they are selected
    reported_in: tuple[Path, ...] = ()  # imported files that report this cause themselves

    @property
    def confidence(self) -> str:
        return "high" if self.missing_link is None else "low"


class Report(NamedTuple):
    diagnoses: tuple[Diagnosis, ...]  # of every rule, with TFL001, in source order
    notes: tuple[Note, ...]  # for --verbose: hot calls on unknown values, and budget cuts
    gaps: tuple[Note, ...] = ()  # cut calls that could hold a finding; the text names the callee
