"""What the engine is given and what it gives back. Importing this module is cheap."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._fixes.plans import Plan


class Options(NamedTuple):
    """The settings that change what the analysis finds."""

    tensorflow: str | None = None  # "2.12", or None when no setting or project file names it
    hot_functions: tuple[str, ...] = ()
    model_types: tuple[str, ...] = ()
    function_wrappers: tuple[str, ...] = ()
    source_roots: tuple[Path, ...] = ()  # absolute; searched for imports before the inferred ones
    keras: str | None = None  # "3" or "3.4", likewise
    backend: str | None = None  # Keras 3's: "tensorflow", "jax" or "torch"
    shows_low: bool = True  # if not, findings of low confidence are spared the search for a fix
    with_notes: bool = False  # for --verbose; they tie a cached report to more files' line numbers


class Span(NamedTuple):
    """A stretch of source. Lines and columns count from 1, in code points; the end is exclusive."""

    path: Path  # absolute
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int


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


class Edit(NamedTuple):
    span: Span
    text: str  # new lines are "\n", whatever the file uses


class Fix(NamedTuple):
    title: str
    safe: bool
    edits: tuple[Edit, ...]  # all in the file of the cause, in order, not overlapping
    changes_results: bool = False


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
    confidence: str = "high"  # or "low"
    consequence: str = "time"  # "wrong", "leak" or "time"
    heat: float = 1  # an estimate of how often the cause runs
    path: tuple[Waypoint, ...] = ()  # every loop and call from the outermost loop to the cause
    displaced_by: tuple[str, ...] = ()  # codes that say the same better, if they are selected
    reported_in: tuple[Path, ...] = ()  # imported files that report this cause themselves


class Report(NamedTuple):
    diagnoses: tuple[Diagnosis, ...]  # of every rule, with TFL001, in source order
    notes: tuple[Note, ...]  # for --verbose: hot calls on unknown values, and budget cuts
