"""Whether a run passes."""

from __future__ import annotations

import re

from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import GrowthEntry, Report

_ENOUGH_STEPS = 20
_ENOUGH_TENSORS = 100  # for a program whose steps cannot be counted
_ENOUGH_SECONDS = 5


def parse_size(text: str) -> int:
    """In bytes."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.upper())
    if match is None or float(match[1]) == 0:
        raise ValueError(f"`{text}` is not a size such as 500M or 4G")
    return int(float(match[1]) * 2 ** {"K": 10, "M": 20, "G": 30, "T": 40}[match[2]])


def judge(
    report: Report, recordings: list[Recording], budget_kib: float | None, room_kib: float | None
) -> None:
    """`room_kib` is the memory that was still free. Sets the verdict, and which entries fail."""
    counted = [entry for entry in report.entries if not _is_excused(entry)]
    total_kib = sum(_final_kib(entry) for entry in counted)
    for entry in report.entries:
        still_to_come = _final_kib(entry) - (entry.mib or 0) * 1024
        if _is_excused(entry):
            entry.fails = False
        elif room_kib is not None and still_to_come > room_kib:
            entry.fails = True
        else:
            entry.fails = not entry.is_bounded if budget_kib is None else total_kib > budget_kib
    if any(entry.fails for entry in report.entries):
        report.verdict = "grows"
    elif report.has_framework and _is_long_enough(recordings):
        report.verdict = "clean"
    else:
        report.verdict = "inconclusive"


def _is_excused(entry: GrowthEntry) -> bool:
    """Fragmentation is the allocator's doing, and no line of the program can mend it."""
    return entry.suppressed or entry.kind == "fragmentation"


def _final_kib(entry: GrowthEntry) -> float:
    return max(entry.final_mib or 0, entry.mib or 0) * 1024


def _is_long_enough(recordings: list[Recording]) -> bool:
    steps = sum(each.samples[-1].activity for each in recordings if each.samples)
    if steps >= _ENOUGH_STEPS:
        return True
    for recording in recordings:
        snapshot = recording.snapshot
        settled = max([snapshot["attached"], *(end for _, end in recording.warm_up)])
        has_framework = snapshot["versions"]["tensorflow"] or snapshot["versions"]["keras"]
        if has_framework and recording.ended - settled >= _ENOUGH_SECONDS:
            return True
        has_models = any(site.kind.name == "models" for site in recording.sites)
        if not steps and not has_models and snapshot["eager_tensors"] >= _ENOUGH_TENSORS:
            return True
    return False
