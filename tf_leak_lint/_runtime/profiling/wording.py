"""The sentences that the terminal and the page share."""

from __future__ import annotations

import shlex

from tf_leak_lint._evidence import assess
from tf_leak_lint._evidence.figures import rounded, size
from tf_leak_lint._runtime.probe.arguments import MOST_VALUES
from tf_leak_lint._runtime.profiling.report import Argument, CheckedFinding, Entry, Memory, Report


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{rounded(seconds / length)} {unit}"
    return f"{rounded(seconds)} s"


def ending(report: Report) -> str:
    runtime = f" on TensorFlow {report.tensorflow}" if report.tensorflow else ""
    return f"{shlex.join(report.command)} {report.ending} after {duration(report.seconds)}{runtime}"


def conclusion(report: Report) -> str:
    if report.tensorflow is None:
        return "The program never imported TensorFlow, so nothing was measured."
    if len(report.entries) > 1:
        return f"{len(report.entries)} lines keep growing after warm-up."
    return f"{'One line keeps' if report.entries else 'Nothing keeps'} growing after warm-up."


def memory(trend: Memory, lines_grow: bool) -> str:
    first, last = trend.kib_by_time[0][1], trend.kib_by_time[-1][1]
    name = "heap" if trend.signal == "heap" else "resident memory"
    span = f"{name} {size(first)} to {size(last)}"
    if trend.kib_per_second is None:
        # A short run may leak too little to show, and that must not read as an acquittal.
        return span if lines_grow else f"{span}, no steady growth"
    text = f"{span}, steadily up {size(trend.kib_per_second)} a second"
    if trend.seconds_left is None:
        return text
    return f"{text}; at that rate memory runs out in {duration(trend.seconds_left)}"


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


def details(entry: Entry, report: Report) -> list[tuple[str, str]]:
    """The labelled lines under an entry."""
    lines = [("changed", argument(changed)) for changed in entry.arguments]
    costs = [f"{entry.traces:,} traces"] if entry.traces else []
    if entry.nodes and entry.kind != "nodes":
        costs.append(f"{entry.nodes:,} graph nodes")
    if entry.seconds_lost:
        share = min(1, entry.seconds_lost / max(report.seconds, 0.1))
        costs.append(f"{duration(entry.seconds_lost)} lost ({share:.0%} of the run)")
    if costs:
        lines.append(("cost", ", ".join(costs)))
    if entry.callers:
        lines.append(("from", " <- ".join(f"{at['path']}:{at['line']}" for at in entry.callers)))
    if entry.finding is not None:
        finding = report.findings[entry.finding].finding
        where = f"{finding.path}:{finding.line}"
        lines.append(("confirms", f"{finding.code} {finding.rule} at {where}"))
    elif entry.rule:
        lines.append(("nearest rule", f"{entry.rule} (no static finding)"))
    if entry.help:
        lines.append(("help", entry.help))
    return lines


def status(checked: CheckedFinding) -> str:
    if checked.status != "reached":
        return checked.status.replace("-", " ")
    times = checked.times_reached
    how = "in traced code" if times is None else "once" if times == 1 else f"{times:,} times"
    if assess(checked.finding.rule, None).consequence == "wrong":
        return f"reached {how}; a wrong result does not show as growth"
    return f"reached {how}, no growth seen"
