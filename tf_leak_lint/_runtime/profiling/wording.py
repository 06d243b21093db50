"""The sentences that the terminal and the page share."""

from __future__ import annotations

import shlex
from typing import Any

from tf_leak_lint._evidence import assess
from tf_leak_lint._evidence.figures import rounded, size
from tf_leak_lint._runtime.probe.arguments import MOST_VALUES
from tf_leak_lint._runtime.profiling.report import (
    Argument,
    CheckedFinding,
    GrowthEntry,
    InputWait,
    Memory,
    Report,
    where,
)

_NOTABLE_PEAK = 1.2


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
        return "The program never imported TensorFlow or Keras, so it cannot be judged."
    if report.verdict == "inconclusive":
        return "Inconclusive: the run was too short to tell growth from warm-up."
    if growing:
        return "All that grows is suppressed, or within the budget."
    if report.entries:
        total = sum(entry.final_mib or 0 for entry in report.entries) * 1024
        return f"Nothing grows without bound. What is bounded comes to {size(total)}."
    return "Nothing keeps growing after warm-up."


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


def input_wait(wait: InputWait) -> str:
    place, share = where(wait.path, wait.cell, wait.line), f"{wait.share:.0%} of its time"
    if wait.is_producer:
        return (
            f"Training waits for its input: Python code at {place} is making it for {share}. "
            "Make it with TensorFlow's ops in a parallel `map`, or `cache` the result."
        )
    return (
        f"Training waits for its input for {share}, at {place}. Give `map` "
        "`num_parallel_calls`, end the pipeline with `prefetch`, or make the batches ahead."
    )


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
    elif entry.is_bounded:
        lines.append(("gate", "fails: it will not fit" if entry.fails else "passes: it is bounded"))
    if entry.finding is not None:
        finding = report.findings[entry.finding].finding
        place = where(finding.path, finding.cell, finding.line)
        lines.append(("confirms", f"{finding.code} {finding.rule} at {place}"))
    elif entry.rule:
        lines.append(("nearest rule", f"{entry.rule} (no static finding)"))
    if entry.help:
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
    is_wrong = assess(checked.finding.rule, None).consequence == "wrong"
    if checked.status == "reached":
        parts.append("a wrong result does not show as growth" if is_wrong else "no growth seen")
    return ", ".join(parts)
