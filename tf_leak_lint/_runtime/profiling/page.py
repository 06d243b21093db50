"""The report as one HTML page that loads nothing and runs no script."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from tf_leak_lint._output.escaping import printable
from tf_leak_lint._runtime.profiling import wording
from tf_leak_lint._runtime.profiling.chart import Band, chart
from tf_leak_lint._runtime.profiling.comparison import Row
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.report import GrowthEntry, Memory, Report, Summary, where

_CONTEXT_LINES = 25
_COLOURS = 5
_PAGE_STYLE = (
    "html { color-scheme: light dark; background: Canvas; } body.tfl { margin: 1rem auto; }"
)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

_File = tuple[str, int | None]  # a path and a cell


def html_page(report: Report, outline: Outline, comparison: Sequence[Row] = ()) -> str:
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>tf-leak-lint: {_text(' '.join(report.command))}</title>",
        f"<style>{_PAGE_STYLE}{_style()}</style></head>",
        f'<body class="tfl">{_Page(report, outline, True).render(comparison)}</body></html>\n',
    ]
    return "\n".join(parts)


def html_fragment(report: Report, outline: Outline) -> str:
    """For a notebook, which shows the source itself."""
    body = _Page(report, outline, False).render(())
    return f'<style>{_style()}</style><div class="tfl">{body}</div>'


def _style() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")


def _text(text: str) -> str:
    return escape(printable(text.expandtabs(4)))


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", _text(text))


def _colour(rank: int) -> str:
    return f"c{(rank - 1) % _COLOURS}"


def _share_over_time(entry: GrowthEntry) -> list[tuple[float, float]]:
    """In MiB. A line that traces or builds takes its memory as its events come."""
    if entry.kib_by_time:
        return [(time, kib / 1024) for time, kib in entry.kib_by_time]
    each = (entry.mib or 0) / max(entry.events, 1)
    return [(time, events * each) for time, events in entry.events_by_time]


def _bar(kind: str, share: float) -> str:
    return f'<div class="bar {_text(kind)}" style="width: {share:.1%}"></div>'


def _comparison(rows: Sequence[Row]) -> str:
    cells = ("".join(f"<td>{_prose(text)}</td>" for text in row) for row in rows)
    body = "".join(f"<tr>{each}</tr>" for each in cells)
    head = "<tr><td></td><td><b>Before</b></td><td><b>After</b></td></tr>"
    return f'<h2>Before and after</h2><table class="findings">{head}{body}</table>' if rows else ""


class _Page:
    def __init__(self, report: Report, outline: Outline, has_source: bool) -> None:
        self._report = report
        self._has_source = has_source
        self._outline = outline
        self._marks: dict[_File, dict[int, list[tuple[str, str]]]] = {}  # by line

    def render(self, comparison: Sequence[Row]) -> str:
        report = self._report
        summary = report.summary or Summary("memory", wording.conclusion(report), None)
        sections = [self._memory_section, self._time_section]
        parts = [
            f"<h1>{_prose(summary.text)}</h1>",
            f'<p class="next"><b>Next:</b> {_prose(summary.next_step)}</p>'
            if summary.next_step
            else "",
            f'<p class="faint">{_text(wording.ending(report))}.</p>',
            *(f"<p>{_prose(note)}</p>" for note in report.notes),
            _comparison(comparison),
            *(each() for each in (reversed(sections) if summary.topic == "time" else sections)),
            self._findings(),
        ]
        parts += [self._source(number, file) for number, file in enumerate(self._marks)]
        return "\n".join(parts)

    def _link(self, file: _File, line: int, style: str, remark: str) -> str:
        """A link to a line of the annotated source, which gets the remark."""
        if not self._has_source:
            return _text(where(*file, line))
        self._marks.setdefault(file, {}).setdefault(line, []).append((style, remark))
        anchor = f"f{list(self._marks).index(file)}-{line}"
        return f'<a href="#{anchor}">{_text(where(*file, line))}</a>'

    def _time_section(self) -> str:
        report = self._report
        if not report.time:
            return ""
        kinds = [each for each in report.time_by_kind if each.share >= 0.005]
        names = [_text(wording.KINDS.get(each.kind, each.kind)) for each in kinds]
        split = "".join(_bar(each.kind, each.share) for each in kinds)
        legend = "".join(
            f'<li class="{_text(each.kind)}"><b>{each.share:.0%}</b> {name}</li>'
            for each, name in zip(kinds, names, strict=True)
        )
        (lines, others), helps = wording.costliest_lines(report), wording.time_help(report)
        rows = []
        for rank, entry in enumerate(lines, 1):
            remark = f"{entry.share:.0%}: {entry.message}"
            link = self._link((entry.path, entry.cell), entry.line, "found", remark)
            rows.append(
                f"<tr><th>{entry.share:.0%}</th><td>{_bar(entry.kind, entry.share)}</td>"
                f"<td>{link}: {_prose(entry.message)}<pre>{_text(entry.source)}</pre>"
                f"{_prose(helps.get(rank, ''))}</td></tr>"
            )
        if others >= 0.005:
            bar = _bar("others", others)
            rows.append(f"<tr><th>{others:.0%}</th><td>{bar}</td><td>all other lines</td></tr>")
        return (
            f"<h2>Time</h2><p>{_text(wording.pace(report))} "
            f'{_text(wording.outside_steps(report) or "")}</p><div class="split">{split}</div>'
            f'<ul class="legend">{legend}</ul><table class="time">{"".join(rows)}</table>'
        )

    def _memory_section(self) -> str:
        report = self._report
        parts = [
            f"<h2>Memory</h2><p>{_text(wording.memory_conclusion(report))}</p>",
            *(self._memory(*plotted) for plotted in wording.plotted_processes(report)),
            *(self._entry(rank, entry) for rank, entry in enumerate(report.entries, 1)),
        ]
        return "\n".join(parts)

    def _entry(self, rank: int, entry: GrowthEntry) -> str:
        style = "grows" if entry.fails else "found"
        link = self._link((entry.path, entry.cell), entry.line, style, f"{rank}. {entry.message}")
        details = "".join(
            f"<dt>{label}</dt><dd>{_prose(text)}</dd>"
            for label, text in wording.details(entry, self._report)
        )
        points = entry.events_by_time
        unit = {"nodes": "rounds", "xla": "compilations"}.get(entry.kind, entry.kind)
        plot = chart(points, f"{unit} so far", self._report.period, 320) if points else ""
        return (
            f'<article class="{_colour(rank)}"><h3>{rank}. {link}: {_prose(entry.message)}</h3>'
            f'<pre>{_text(entry.source)}</pre><div class="body"><dl>{details}</dl>{plot}</div>'
            "</article>"
        )

    def _memory(self, name: str, memory: Memory) -> str:
        """The plot of a process, with the part of each of its entries shaded under it."""
        report = self._report
        pids = [each.pid for each in report.processes if each.memory == memory]
        own = [
            (rank, entry)
            for rank, entry in enumerate(report.entries, 1)
            if entry.mib and entry.pids[:1] == pids[:1]
        ]
        bands = [Band(_colour(rank), _share_over_time(entry)) for rank, entry in own]
        points = [(time, kib / 1024) for time, kib in memory.kib_by_time]
        plot = chart(points, f"MiB, {memory.signal}", report.period, 990, bands)
        legend = "".join(
            f'<li class="{_colour(rank)}">{rank}. '
            f"{_text(where(entry.path, entry.cell, entry.line))} "
            f"{_text(entry.holder or entry.kind)}</li>"
            for rank, entry in own
        )
        sentence = (name and f"{name}: ") + wording.memory(memory, bool(report.entries))
        return (
            f"<p>{_text(sentence[0].upper() + sentence[1:])}."
            f'</p>{plot}<ul class="legend">{legend}</ul>'
        )

    def _findings(self) -> str:
        (ran, others), rows = wording.findings_that_ran(self._report), []
        for checked in ran:
            finding, status = checked.finding, wording.status(checked)
            name = f"{finding.code} {finding.rule}"
            link = self._link(
                (finding.path, finding.cell), finding.line, "found", f"{name}: {status}"
            )
            rows.append(
                f'<tr><td class="{checked.status}">{_text(status)}</td>'
                f"<td>{link} {_text(name)}<br>{_prose(finding.message)}</td></tr>"
            )
        table = f'<table class="findings">{"".join(rows)}</table>'
        rest = f'<p class="faint">{_prose(others)}</p>' if others else ""
        return (f"<h2>Static findings</h2>{table}" if rows else "") + rest

    def _source(self, number: int, file: _File) -> str:
        marks, rows, skipping = self._marks[file], [], False
        path, cell = file
        for line, text in enumerate(
            self._outline.lines(self._outline.place(path, cell, 1).path), 1
        ):
            if all(abs(line - marked) > _CONTEXT_LINES for marked in marks):
                rows += [] if skipping else ["<tr><th>…</th><td></td></tr>"]
                skipping = True
                continue
            skipping = False
            here = marks.get(line, [])
            attributes = f' id="f{number}-{line}" class="{here[0][0]}"' if here else ""
            remarks = "".join(f"<p>↑ {_prose(remark)}</p>" for _, remark in here)
            rows.append(f"<tr{attributes}><th>{line}</th><td>{_text(text)}{remarks}</td></tr>")
        title = path if cell is None else f"{path}, cell {cell}"
        return f'<h2>{_text(title)}</h2><table class="source">{"".join(rows)}</table>'
