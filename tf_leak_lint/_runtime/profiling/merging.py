"""Join the entries of all processes, and rank them."""

from __future__ import annotations

from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import GrowthEntry


def merged(entries: list[GrowthEntry], recordings: list[Recording]) -> list[GrowthEntry]:
    lives = {each.pid: (each.began, each.ended) for each in recordings}
    alike: dict[tuple[object, ...], list[GrowthEntry]] = {}
    for entry in entries:
        key = (entry.path, entry.cell, entry.line, entry.kind, entry.holder)
        alike.setdefault(key, []).append(entry)
    joined = [_join(same, lives) for same in alike.values()]
    # Data that was loaded on purpose comes after all that may be a fault.
    return sorted(joined, key=lambda entry: (entry.kind == "data", -(entry.mib or 0)))


def _join(same: list[GrowthEntry], lives: dict[int, tuple[float, float]]) -> GrowthEntry:
    """The worst of them speaks for all. Only workers that live at one time add up their memory."""
    worst = max(same, key=lambda entry: (entry.mib or 0, entry.events))
    if len(same) == 1:
        return worst
    spans = [lives[entry.pids[0]] for entry in same]
    together = max(
        (
            [entry for entry, (start, end) in zip(same, spans, strict=True) if start <= at <= end]
            for at, _ in spans
        ),
        key=lambda group: sum(entry.mib or 0 for entry in group),
    )
    if worst.final_mib is not None:
        worst.final_mib = round(sum(entry.final_mib or 0 for entry in together), 1)
    worst.mib = round(sum(entry.mib or 0 for entry in together), 1)
    worst.events = sum(entry.events for entry in same)
    for name in ("traces", "nodes", "seconds_lost"):
        if getattr(worst, name) is not None:
            setattr(worst, name, round(sum(getattr(entry, name) or 0 for entry in same), 2))
    worst.pids = list(dict.fromkeys(pid for entry in [worst, *same] for pid in entry.pids))
    return worst
