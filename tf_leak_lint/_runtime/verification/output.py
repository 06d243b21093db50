"""Verdicts as a table and as JSON."""

from __future__ import annotations

from collections import Counter
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tf_leak_lint._evidence.figures import rounded
from tf_leak_lint._output.escaping import printable
from tf_leak_lint._runtime.verification.installation import Installation
from tf_leak_lint._runtime.verification.measurement import Measurement
from tf_leak_lint._runtime.verification.verdict import FixtureResult

_WIDE = 110
_STYLES = {"verified": "green", "failed": "bold red", "skipped": "dim", "unclaimed": "yellow"}


def as_json(runs: list[tuple[Installation, list[FixtureResult]]]) -> dict[str, Any]:
    return {
        "version": 1,
        "runtimes": [
            {**tested._asdict(), "fixtures": [_verdict_json(verdict) for verdict in verdicts]}
            for tested, verdicts in runs
        ],
    }


def _verdict_json(verdict: FixtureResult) -> dict[str, Any]:
    return {
        "rule": verdict.fixture.rule,
        "case": verdict.fixture.case,
        "status": verdict.status,
        "claims": verdict.claims,
        "effects": verdict.effects,
        "reasons": verdict.reasons,
        "last_output": verdict.last_output,
        "time_ratio": verdict.time_ratio,
        "bad": verdict.bad._asdict() if verdict.bad else None,
        "fixed": verdict.fixed._asdict() if verdict.fixed else None,
    }


def print_table(
    console: Console, installation: Installation, verdicts: list[FixtureResult]
) -> None:
    heading = f"{installation.title}, Python {installation.python} ({installation.executable})"
    console.print(Text(printable(heading), "bold"), soft_wrap=True)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("fixture", no_wrap=True)
    for name in ("KiB/pass", "fixed", "traces", "nodes", "ms/pass", "fixed"):
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column("verdict", overflow="fold")
    for verdict in verdicts:
        summary = Text(_summary(verdict), _STYLES[verdict.status])
        name = _name(verdict) if console.width >= _WIDE else _name(verdict).replace("/", "\n  ")
        table.add_row(name, *_figures(verdict), summary)
    console.print(table)
    for verdict in verdicts:
        if verdict.status == "failed":
            lines = [f"\n{_name(verdict)}: {'; '.join(verdict.reasons)}"]
            lines += [f"  | {printable(line)}" for line in verdict.last_output.splitlines()]
            console.print(Text("\n".join(lines)), soft_wrap=True)
    tally = Counter(verdict.status for verdict in verdicts)
    counts = ", ".join(f"{tally[status]} {status}" for status in _STYLES if tally[status])
    console.print(f"\n{counts}. Figures are per pass after warm-up; n/a is a missing signal.")
    if not installation.tells_heap:
        console.print(
            "This C library does not tell the heap in use, so memory verdicts rest on resident "
            "memory and are weaker."
        )


def _name(verdict: FixtureResult) -> str:
    return f"{verdict.fixture.rule}/{verdict.fixture.case}"


def _figures(verdict: FixtureResult) -> list[str]:
    bad, fixed = verdict.bad, verdict.fixed
    counts = [_count(bad.traces), _count(bad.nodes)] if bad else ["", ""]
    times = [rounded(verdict.ms_of(program)) if program else "" for program in (bad, fixed)]
    return [_growth(bad), _growth(fixed), *counts, *times]


def _growth(program: Measurement | None) -> str:
    if program is None:
        return ""
    if program.growth_kib is None:
        return "n/a"
    return f"{round(program.growth_kib):,} ±{program.uncertainty_kib:.1f}"


def _count(value: float | None) -> str:
    return "n/a" if value is None else f"{value:g}"


def _summary(verdict: FixtureResult) -> str:
    if verdict.status == "skipped":
        return f"skipped: {verdict.reasons[0]}"
    if verdict.status == "failed" and not verdict.effects:
        return "failed"
    shown = list(verdict.effects)
    if verdict.bad and verdict.bad.trend == "plateau":
        shown.append("memory levels off")
    nothing = "no marked cost" if verdict.fixture.answer is None else "no fault"
    return f"{verdict.status}: {', '.join(shown) or nothing}"
