"""Two reports side by side, line by line."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._evidence.figures import rounded, size
from tf_leak_lint._runtime.profiling import wording
from tf_leak_lint._runtime.profiling.report import (
    CheckedFinding,
    GrowthEntry,
    Memory,
    Report,
    where,
)

_NOTABLE_SHARE = 0.1
_LIKENESS = (("source", "kind", "line"), ("source", "kind"), ("holder",), ("line", "kind"))


class Row(NamedTuple):
    subject: str
    before: str
    after: str


def compare(old: Report, new: Report) -> list[Row]:
    rows = []
    if old.seconds_per_step and new.seconds_per_step:
        times = (wording.duration(each) for each in (old.seconds_per_step, new.seconds_per_step))
        rows.append(Row("time for a step", *times))
    rows.append(Row("the run", _run(old), _run(new)))
    rows += _peaks(old.memory, new.memory) if old.memory and new.memory else []
    rows += _time_by_kind(old, new)
    for before, after in _paired(old.entries, new.entries):
        if entry := after or before:
            subject = f"{where(entry.path, entry.cell, entry.line)} `{entry.source}`"
            rows.append(Row(subject, _cost(before) or "no growth", _cost(after) or "gone"))
    now = {_identity(each): each for each in new.findings}
    for checked in old.findings:
        if checked.share and checked.status != "confirmed":
            finding, later = checked.finding, now.get(_identity(checked))
            subject = f"{where(finding.path, finding.cell, finding.line)} {finding.rule}"
            rows.append(Row(subject, _time(checked), _time(later) if later else "gone"))
    return rows


def _peaks(old: Memory, new: Memory) -> list[Row]:
    """The heap is set only against the heap, and resident memory against resident memory."""
    rows = []
    for signal, subject in (("heap", "peak heap"), ("resident", "peak resident memory")):
        before, after = (_peak(each, signal) for each in (old, new))
        rows += [Row(subject, size(before), size(after))] if before and after else []
    return rows


def _peak(memory: Memory, signal: str) -> int | None:
    plotted = wording.peak(memory) if memory.signal == signal and memory.kib_by_time else None
    return (memory.peak_heap_kib if signal == "heap" else memory.peak_resident_kib) or plotted


def _time_by_kind(old: Report, new: Report) -> list[Row]:
    if not (
        old.time_by_kind and new.time_by_kind and old.seconds_per_step and new.seconds_per_step
    ):
        return []
    before, after = ({at.kind: at.share for at in each.time_by_kind} for each in (old, new))
    return [
        Row(
            f"{wording.KINDS.get(kind, kind)}, in a step",
            wording.duration(before.get(kind, 0) * old.seconds_per_step),
            wording.duration(after.get(kind, 0) * new.seconds_per_step),
        )
        for kind in before | after
        if max(before.get(kind, 0), after.get(kind, 0)) >= _NOTABLE_SHARE
    ]


def _paired(
    old: list[GrowthEntry], new: list[GrowthEntry]
) -> list[tuple[GrowthEntry | None, GrowthEntry | None]]:
    """An edit moves lines, so an entry is known by its text, then its holder, then its place."""
    partners: dict[int, GrowthEntry] = {}
    unmatched = list(old)
    for fields in _LIKENESS:
        for index, entry in enumerate(new):
            keys = ("path", *fields)
            wanted = [getattr(entry, key) for key in keys]
            alike = [each for each in unmatched if [getattr(each, key) for key in keys] == wanted]
            if index not in partners and alike and None not in wanted:
                partners[index] = alike[0]
                unmatched.remove(alike[0])
    return [
        *((partners.get(index), entry) for index, entry in enumerate(new)),
        *((entry, None) for entry in unmatched),
    ]


def _run(report: Report) -> str:
    steps = f", {report.steps:,} steps" if report.steps else ""
    return f"{wording.duration(report.seconds)}{steps}"


def _cost(entry: GrowthEntry | None) -> str:
    if entry is None:
        return ""
    parts = [f"{entry.events:,} {entry.kind}"] if entry.events else []
    parts += [size(entry.mib * 1024)] if entry.mib else []
    parts += [f"{size(entry.kib_per_step)} a step"] if entry.kib_per_step else []
    parts += [f"bounded at {size(entry.final_mib * 1024)}"] if entry.final_mib else []
    parts += [f"{rounded(entry.seconds_lost)} s lost"] if entry.seconds_lost else []
    return ", ".join(parts) or entry.message


def _identity(checked: CheckedFinding) -> tuple[str, str, str]:
    return checked.finding.path, checked.finding.rule, checked.finding.message


def _time(checked: CheckedFinding) -> str:
    return f"{checked.share or 0:.0%} of the run"
