"""The report as text."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from tf_leak_lint._output.escaping import printable
from tf_leak_lint._runtime.profiling import wording
from tf_leak_lint._runtime.profiling.comparison import Row
from tf_leak_lint._runtime.profiling.report import Report, where

_SPARK_WIDTH = 24
_SMALLEST_SPAN_KIB = 8 * 1024  # so that noise looks flat
_MOST_ENTRIES = 10
_STATUS_STYLES = {"confirmed": "red", "reached": "", "not-reached": "dim", "not-seen": "dim"}


def sparkline(series: list[tuple[float, int]], bars: str = "▁▂▃▄▅▆▇█") -> str:
    times = [time for time, _ in series]
    step = (times[-1] - times[0]) / (_SPARK_WIDTH - 1)
    picks = (bisect_left(times, times[0] + column * step) for column in range(_SPARK_WIDTH))
    levels = [series[min(pick, len(series) - 1)][1] for pick in picks]
    span = max(max(levels) - min(levels), _SMALLEST_SPAN_KIB)
    return "".join(bars[round((level - min(levels)) / span * (len(bars) - 1))] for level in levels)


def print_report(console: Console, report: Report, comparison: Sequence[Row] = ()) -> None:
    def say(*parts: tuple[str, str]) -> None:
        styled = ((printable(text), style) for text, style in parts)
        console.print(Text.assemble(*styled), soft_wrap=True)

    say()
    say(("tf-leak-lint: ", "bold"), (wording.ending(report), ""))
    say((wording.conclusion(report), "bold red" if report.verdict == "grows" else "bold"))
    for rank, entry in enumerate(report.entries[:_MOST_ENTRIES], 1):
        say()
        say(
            (f"{rank}. {where(entry.path, entry.cell, entry.line)}: ", "bold"),
            (entry.message, "bold"),
        )
        say(("   | ", "blue"), (entry.source, ""))
        for label, text in wording.details(entry, report):
            say(("   = ", "blue"), (f"{label}: ", "bold"), (text, ""))
    if len(report.entries) > _MOST_ENTRIES:
        say()
        say((f"... and {len(report.entries) - _MOST_ENTRIES} more; see --json or --html.", ""))
    for index, (name, memory) in enumerate(wording.plotted_processes(report)):
        series = memory.kib_by_time
        bars = sparkline(series, "_.-~^") if console.options.ascii_only else sparkline(series)
        if index == 0:
            say()
        trend = wording.memory(memory, bool(report.entries))
        say((f"Memory{name and ', ' + name} ", "bold"), (f"{bars} ", "blue"), (trend, ""))
    if report.input_wait:
        say()
        say((wording.input_wait(report.input_wait), ""))
    if report.findings:
        say()
        say(("Static findings", "bold"))
    for checked in sorted(report.findings, key=lambda each: -(each.share or 0)):
        finding = checked.finding
        place = where(finding.path, finding.cell, finding.line)
        name = f"  {place}: {finding.code} {finding.rule}: "
        say((name, ""), (wording.status(checked), _STATUS_STYLES[checked.status]))
    if comparison:
        say()
        say(("Before and after", "bold"))
    for row in comparison:
        say((f"  {row.subject}: ", ""), (row.before, "dim"), (" -> ", "blue"), (row.after, ""))
    for note in report.notes:
        say(("note: ", "yellow"), (note, ""))
