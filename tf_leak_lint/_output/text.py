"""The formats for people: `full`, `concise`, and the table of `--statistics`."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator

from tf_leak_lint._checking.places import place
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._output.causes import Cause, causes_by_priority
from tf_leak_lint._output.escaping import printable
from tf_leak_lint._output.results import Results
from tf_leak_lint._output.wording import counted, doubt, remarks
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span

_STYLES = {"error": "1;31", "warning": "1;33", "info": "1;36", "margin": "1;34", "bold": "1"}
_FRAME_LINES = 4
_FRAME_WIDTH = 160


def full(results: Results) -> str:
    paint = _Painter(results.colour)
    causes = causes_by_priority(results.findings)
    small = [cause.shown for cause in causes if cause.shown.severity == "info"]
    blocks = [
        _block(cause, results.sources, paint) for cause in causes if cause.shown.severity != "info"
    ]
    if small:
        blocks.append(_small_ones(small, paint))
    if causes:
        blocks.append(_by_rule(causes, paint))
    return "".join("\n".join(block) + "\n\n" for block in blocks)


def concise(results: Results) -> str:
    paint = _Painter(results.colour)
    return "".join(f"{_line(finding, paint)}\n" for finding in results.findings)


def statistics(results: Results) -> str:
    counts = Counter((finding.code, finding.rule) for finding in results.findings)
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    width = len(str(max(counts.values(), default=0)))
    return "".join(f"{count:>{width}}  {code}  {rule}\n" for (code, rule), count in rows)


class _Painter:
    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour else text


def _position(span: Span) -> str:
    return printable(f"{place(span)}:{span.column}")


def _headline(finding: Diagnosis, paint: _Painter) -> str:
    label = paint(finding.severity, f"{finding.severity}[{finding.code}]")
    return f"{label} {finding.rule}: {printable(finding.message)}{doubt(finding)}"


def _line(finding: Diagnosis, paint: _Painter) -> str:
    return f"{paint('bold', _position(finding.span))}: {_headline(finding, paint)}"


def _small_ones(findings: list[Diagnosis], paint: _Painter) -> Iterator[str]:
    yield paint("bold", "These may be small. `tf-leak-lint run SCRIPT` measures what they cost:")
    yield from (_line(finding, paint) for finding in findings)


def _by_rule(causes: list[Cause], paint: _Painter) -> Iterator[str]:
    by_rule: dict[str, list[Cause]] = {}
    for cause in causes:
        by_rule.setdefault(f"{cause.shown.code} {cause.shown.rule}", []).append(cause)
    yield paint("bold", "By rule:")
    width = max(map(len, by_rule))
    for rule, its_causes in by_rule.items():
        findings = sum(len(cause.findings) for cause in its_causes)
        shared = f", {counted(len(its_causes), 'cause')}" if findings > len(its_causes) else ""
        yield f"  {rule:{width}}  {counted(findings, 'finding')}{shared}"


def _block(cause: Cause, sources: Sources, paint: _Painter) -> Iterator[str]:
    finding = cause.shown
    span = finding.span
    lines = _source_lines(span, sources)
    margin = " " * len(str(span.line + max(len(lines), 1) - 1))
    bar = paint("margin", f"{margin} |")
    yield _headline(finding, paint)
    yield f"{margin}{paint('margin', '-->')} {_position(span)}"
    if lines:
        yield bar
    for number, line in enumerate(lines, span.line):
        start = span.column - 1 if number == span.line else len(line) - len(line.lstrip())
        end = span.end_column - 1 if number == span.end_line else len(line)
        before, marked, after = _window(line, start, end)
        gutter = paint("margin", f"{number:>{len(margin)}} |")
        yield f"{gutter} {printable(before + marked + after)}".rstrip()
        carets = paint(finding.severity, "^" * max(_width(marked), 1))
        yield f"{bar} {' ' * _width(before)}{carets}"
    for label, (first, *more) in remarks(finding, cause.drivers):
        yield f"{margin} {paint('margin', '=')} {paint('bold', label)}: {printable(first)}"
        yield from (f"{margin}   {' ' * (len(label) - 1)}{printable(text)}" for text in more)


def _source_lines(span: Span, sources: Sources) -> list[str]:
    try:
        cells = sources.document(span.path).cells
    except Unreadable:
        return []
    text = next((cell.text for cell in cells if cell.number == span.cell), "")
    last = min(span.end_line, span.line + _FRAME_LINES - 1)
    return text.split("\n", last)[span.line - 1 : last] if text else []


def _window(line: str, start: int, end: int) -> list[str]:
    """The text before, in and after the mark, cut short where a generated line is very long."""
    before, marked, after = line[:start], line[start:end], line[end:]
    if len(before) > _FRAME_WIDTH:
        before = "..." + before[-_FRAME_WIDTH // 4 :]
    if len(marked) > _FRAME_WIDTH:
        marked, after = marked[:_FRAME_WIDTH], "..."
    if len(after) > _FRAME_WIDTH:
        after = after[: _FRAME_WIDTH // 4] + "..."
    return [part.replace("\t", "    ").replace("\f", "") for part in (before, marked, after)]


def _width(text: str) -> int:
    """In terminal columns."""
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in printable(text)
    )
