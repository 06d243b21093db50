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


def sparkline(series: list[tuple[float, int]], bars: str = "▁▂▃▄▅▆▇█") -> str:
    times = [time for time, _ in series]
    step = (times[-1] - times[0]) / (_SPARK_WIDTH - 1)
    picks = (bisect_left(times, times[0] + column * step) for column in range(_SPARK_WIDTH))
    levels = [series[min(pick, len(series) - 1)][1] for pick in picks]
    span = max(max(levels) - min(levels), _SMALLEST_SPAN_KIB)
    return "".join(bars[round((level - min(levels)) / span * (len(bars) - 1))] for level in levels)


def print_report(console: Console, report: Report, comparison: Sequence[Row] = ()) -> None:
    """The verdict first, and then the part that it is about."""
    text = _Text(console, report)
    text.say()
    text.say(("tf-leak-lint: ", "bold"), (wording.ending(report), ""))
    if summary := report.summary:
        text.say()
        text.say((summary.text, "bold red" if summary.next_step else "bold"))
        if summary.next_step:
            text.say(("Next: ", "bold"), (summary.next_step, ""))
    text.comparison(comparison)
    parts = [text.memory, text.time]
    for part in reversed(parts) if summary and summary.topic == "time" else parts:
        part()
    text.findings()
    for note in report.notes:
        text.say(("note: ", "yellow"), (note, ""))


class _Text:
    def __init__(self, console: Console, report: Report) -> None:
        self._console, self._report = console, report
        self._is_ascii = console.options.ascii_only

    def say(self, *parts: tuple[str, str]) -> None:
        styled = ((printable(text), style) for text, style in parts)
        self._console.print(Text.assemble(*styled), soft_wrap=True)

    def _heading(self, title: str, text: str = "") -> None:
        self.say()
        self.say((title, "bold"), (text and f": {text}", ""))

    def _quote(self, source: str, details: list[tuple[str, str]], indent: str) -> None:
        self.say((f"{indent}| ", "blue"), (source, ""))
        for label, text in details:
            self.say((f"{indent}= ", "blue"), (f"{label}: ", "bold"), (text, ""))

    def time(self) -> None:
        report = self._report
        if not report.time:
            return
        self._heading("Time", wording.pace(report))
        for part in report.time_by_kind:
            bar = ("#" if self._is_ascii else "█") * round(part.share * _SPARK_WIDTH)
            if part.share >= 0.005:
                name = wording.KINDS.get(part.kind, part.kind)
                self.say((f"  {part.share:4.0%} {name:24}", ""), (bar, "blue"))
        (lines, others), helps = wording.costliest_lines(report), wording.time_help(report)
        self.say()
        for rank, entry in enumerate(lines, 1):
            place = where(entry.path, entry.cell, entry.line)
            self.say((f"  {entry.share:4.0%} {place}: ", "bold"), (entry.message, ""))
            self._quote(entry.source, [("help", helps[rank])] if rank in helps else [], " " * 7)
        if others >= 0.005:
            self.say((f"  {others:4.0%} all other lines", ""))
        if outside := wording.outside_steps(report):
            self.say((f"  {outside}", ""))

    def memory(self) -> None:
        report = self._report
        self._heading("Memory", wording.memory_conclusion(report))
        for name, memory in wording.plotted_processes(report):
            series = memory.kib_by_time
            bars = sparkline(series, "_.-~^") if self._is_ascii else sparkline(series)
            trend = wording.memory(memory, bool(report.entries))
            self.say((f"  {bars} ", "blue"), (f"{name and name + ': '}{trend}", ""))
        for rank, entry in enumerate(report.entries[:_MOST_ENTRIES], 1):
            self.say()
            place = where(entry.path, entry.cell, entry.line)
            self.say((f"{rank}. {place}: {entry.message}", "bold"))
            self._quote(entry.source, wording.details(entry, report), " " * 3)
        if (more := len(report.entries) - _MOST_ENTRIES) > 0:
            self.say()
            self.say((f"... and {more} more; see --json or --html.", ""))

    def findings(self) -> None:
        ran, others = wording.findings_that_ran(self._report)
        if ran:
            self._heading("Static findings")
        for checked in ran:
            finding = checked.finding
            place = where(finding.path, finding.cell, finding.line)
            style = "red" if checked.status == "confirmed" else ""
            name = f"  {place}: {finding.code} {finding.rule}: "
            self.say((name, ""), (wording.status(checked), style))
        if others:
            self.say()
            self.say((others, "dim"))

    def comparison(self, rows: Sequence[Row]) -> None:
        if rows:
            self._heading("Before and after")
        for subject, before, after in rows:
            self.say((f"  {subject}: ", ""), (before, "dim"), (" -> ", "blue"), (after, ""))
