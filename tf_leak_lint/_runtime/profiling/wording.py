"""The sentences that the terminal and the page share."""

from __future__ import annotations

import shlex
from collections import Counter
from typing import Any

from tf_leak_lint._evidence.figures import rounded, size
from tf_leak_lint._runtime.probe.arguments import MOST_VALUES
from tf_leak_lint._runtime.profiling.report import (
    Argument,
    CheckedFinding,
    GrowthEntry,
    Memory,
    Report,
    TimeEntry,
    where,
)
from tf_leak_lint._runtime.profiling.timing import is_wrong_result

KINDS = {
    "compiled": "compiled compute",
    "eager": "eager model calls",
    "input": "waiting for input",
    "callbacks": "callbacks",
    "own": "the program's own lines",
    "tracing": "tracing again",
    "keras": "the rest (in Keras)",
}
_DID_NOT_RUN = {"not-reached": "did not run", "not-seen": "could not be seen to run"}
_NOTABLE_PEAK = 1.2
_NOTABLE_SECONDS = 3
_MOST_LINES, _LEAST_SHARE, _SHARE_WORTH_HELP = 5, 0.03, 0.2


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{rounded(seconds / length)} {unit}"
    return f"{rounded(seconds * 1000)} ms" if 0 < seconds < 0.1 else f"{rounded(seconds)} s"


def ending(report: Report) -> str:
    runtime = f" on TensorFlow {report.tensorflow}" if report.tensorflow else ""
    if report.keras and report.backend not in (None, "tensorflow"):
        runtime = f" on Keras {report.keras} with {report.backend}"
    steps = f" and {report.steps:,} steps" if (report.steps or 0) > 1 else ""
    length = f"{duration(report.seconds)}{steps}"
    command = " ".join(shlex.quote(word) if " " in word else word for word in report.command)
    runtime += f", in {report.interpreter}" if report.interpreter else ""
    return f"{command} {report.ending} after {length}{runtime}"


def conclusion(report: Report) -> str:
    failing = [entry for entry in report.entries if entry.fails]
    growing = [entry for entry in report.entries if not entry.is_bounded]
    if failing and all(entry.is_bounded for entry in failing):
        return "A bounded buffer will not fit in memory, or in the budget."
    if count := len([entry for entry in failing if not entry.is_bounded]):
        lines = f"{count} lines keep" if count > 1 else "One line keeps"
        return f"{lines} growing after warm-up."
    if not report.has_framework:
        return "The program had not imported TensorFlow or Keras, so it cannot be judged."
    if report.verdict == "inconclusive":
        return "Inconclusive: the run was too short to tell growth from warm-up."
    if growing and all(entry.kind == "fragmentation" for entry in growing):
        return "Nothing leaks, but the heap fragments."
    if growing:
        return "All that grows is suppressed, or within the budget."
    if report.entries:
        total = sum(entry.final_mib or 0 for entry in report.entries) * 1024
        return f"Nothing grows without bound. What is bounded comes to {size(total)}."
    return "Nothing keeps growing after warm-up."


def memory_conclusion(report: Report) -> str:
    """Empty if the report has opened with it."""
    text = conclusion(report)
    return "" if report.summary and text in report.summary.text else text


def peak(trend: Memory) -> int:
    return max(kib for _, kib in trend.kib_by_time)


def memory(trend: Memory, lines_grow: bool) -> str:
    first, last = trend.kib_by_time[0][1], trend.kib_by_time[-1][1]
    name = "heap" if trend.signal == "heap" else "resident memory"
    span = f"{name} {size(first)} to {size(last)}"
    if peak(trend) > last * _NOTABLE_PEAK:
        span += f", with a peak of {size(peak(trend))}"
    if trend.kib_per_second is None:
        # A short run may leak too little to show, and that must not read as an acquittal.
        return span if lines_grow else f"{span}, no steady growth"
    per_step = f"{size(trend.kib_per_step)} a step, or " if trend.kib_per_step else ""
    text = f"{span}, steadily up {per_step}{size(trend.kib_per_second)} a second"
    if not trend.seconds_left:
        return text
    return f"{text}; at that rate memory runs out in {duration(trend.seconds_left)}"


def plotted_processes(report: Report) -> list[tuple[str, Memory]]:
    """The main one and the workers that have entries, each with a name if there are several."""
    pids = {entry.pids[0] for entry in report.entries if entry.pids}
    plotted = [
        ("main process" if each.role == "main" else f"worker {each.pid}", each.memory)
        for each in report.processes
        if each.memory and (each.role == "main" or each.pid in pids or each.memory == report.memory)
    ]
    return plotted if len(plotted) > 1 else [("", each) for each in [report.memory] if each]


def pace(report: Report) -> str:
    if report.seconds_per_step is None:
        return "Too few steps were counted, so this is the time of the whole run, without imports."
    return f"A step takes {duration(report.seconds_per_step)} after warm-up."


def costliest_lines(report: Report) -> tuple[list[TimeEntry], float]:
    """With the share of all the others."""
    shown = [entry for entry in report.time[:_MOST_LINES] if entry.share >= _LEAST_SHARE]
    return shown, max(1 - sum(entry.share for entry in shown), 0)


def time_help(report: Report) -> dict[int, str]:
    """By rank. Each remedy is given once, and only where there is something to gain."""
    said = [report.summary.next_step or "" if report.summary else ""]
    helps = {}
    for rank, entry in enumerate(costliest_lines(report)[0], 1):
        is_new = not any(entry.help[1:].rstrip(".") in text for text in said)
        if entry.share >= _SHARE_WORTH_HELP * (2 if entry.kind == "keras" else 1) and is_new:
            helps[rank] = entry.help
            said.append(entry.help)
    return helps


def outside_steps(report: Report) -> str | None:
    """Only where one line takes longer than all the steps."""
    entry, stepping = report.outside_steps, sum(each.seconds for each in report.time_by_kind)
    if entry is None or entry.seconds < max(stepping, _NOTABLE_SECONDS):
        return None
    place = where(entry.path, entry.cell, entry.line)
    return f"Before and after the steps, {place} took {duration(entry.seconds)}."


def findings_that_ran(report: Report) -> tuple[list[CheckedFinding], str | None]:
    """The costliest first, and a sentence for the others."""
    ran = [each for each in report.findings if each.status in ("confirmed", "reached")]
    counts = Counter(each.status for each in report.findings)
    parts = [f"{counts[status]} {text}" for status, text in _DID_NOT_RUN.items() if counts[status]]
    others = (
        f"Of the static findings, {' and '.join(parts)}; `check` lists them." if parts else None
    )
    return sorted(ran, key=lambda each: -(each.share or 0)), others


def argument(changed: Argument) -> str:
    count = f"{changed.values:,}{' or more' if changed.values >= MOST_VALUES else ''}"
    if changed.kind in ("shape", "length"):
        text = f"{count} {changed.kind}s"
    elif changed.kind.endswith("object"):
        text = f"{count} different {changed.kind}s"
    else:
        text = f"{changed.kind}, {count} values"
    if changed.examples:
        more = ", ..." if changed.values > len(changed.examples) else ""
        text += f": {', '.join(changed.examples)}{more}"
    return f"`{changed.name}`: {text}"


def details(entry: GrowthEntry, report: Report) -> list[tuple[str, str]]:
    """The labelled lines under an entry."""
    lines = [("changed", argument(changed)) for changed in entry.arguments]
    costs = [size(entry.mib * 1024)] if entry.mib else []
    if entry.kib_per_step:
        costs.append(f"{size(entry.kib_per_step)} a step")
    if entry.items and entry.holder:
        costs.append(f"{entry.items:,} items")
    if entry.traces:
        costs.append(f"{entry.traces:,} traces")
    if entry.nodes and entry.kind != "nodes":
        costs.append(f"{entry.nodes:,} graph nodes")
    if entry.seconds_lost:
        start, end = report.period
        share = min(1, entry.seconds_lost / max(end - start, 0.1) / max(len(entry.pids), 1))
        costs.append(f"{duration(entry.seconds_lost)} lost ({share:.0%} of the run)")
    if costs:
        lines.append(("cost", ", ".join(costs)))
    if entry.callers:
        lines.append(("from", " <- ".join(map(_place, entry.callers))))
    if entry.other_writes:
        lines.append(("also written at", ", ".join(map(_place, entry.other_writes))))
    main = [process.pid for process in report.processes if process.role == "main"]
    if len(entry.pids) > 1:
        lines.append(("in", f"{len(entry.pids)} processes"))
    elif entry.pids not in ([], main):
        lines.append(("in", f"worker {entry.pids[0]}"))
    if entry.suppressed:
        lines.append(("gate", "passes: it is suppressed"))
    elif entry.kind == "fragmentation":
        lines.append(("gate", "passes: it is no leak"))
    elif entry.is_bounded:
        lines.append(("gate", "fails: it will not fit" if entry.fails else "passes: it is bounded"))
    if entry.finding is not None:
        finding = report.findings[entry.finding].finding
        place = where(finding.path, finding.cell, finding.line)
        lines.append(("confirms", f"{finding.code} {finding.rule} at {place}"))
    elif entry.rule:
        lines.append(("nearest rule", f"{entry.rule} (no static finding)"))
    next_step = (report.summary.next_step if report.summary else None) or ""
    if entry.help[1:].rstrip(".") not in next_step:
        lines.append(("help", entry.help))
    return lines


def _place(at: dict[str, Any]) -> str:
    return where(at["path"], at.get("cell"), at["line"])


def status(checked: CheckedFinding) -> str:
    times = checked.times_reached
    parts = [checked.status.replace("-", " ")]
    if checked.in_traced_code:
        parts.append("in traced code")
    elif times:
        parts.append("one call" if times == 1 else f"{times:,} calls")
    if checked.seconds and checked.share:
        parts.append(f"{duration(checked.seconds)} ({checked.share:.0%} of the run)")
    if checked.finding.confidence == "low":
        parts.append("low confidence in the source")
    if checked.status == "reached" and is_wrong_result(checked.finding):
        parts.append("a wrong result does not show in time or memory")
    return ", ".join(parts)
