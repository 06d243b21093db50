"""Account for the memory of one process.

What can be weighed comes first: variables, figures, and the buffers of tf.data. Of the growth that
is left, the lines that trace and build take what they can have caused. The rest is an entry too.
"""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from tf_leak_lint._evidence import assess
from tf_leak_lint._runtime.profiling import advice, data_buffers
from tf_leak_lint._runtime.profiling.entries import EntryMaker
from tf_leak_lint._runtime.profiling.holder_entries import HolderEntries
from tf_leak_lint._runtime.profiling.holders import LEAST_KIB, Holder, growing_holders, rise_of
from tf_leak_lint._runtime.profiling.memory_trend import (
    Growth,
    Sample,
    between,
    growing_phase,
    is_fragmentation,
    is_loading,
    rise_kib,
    steady_growth,
    steps_between,
    without,
)
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import GrowthEntry
from tf_leak_lint._runtime.profiling.sites import RecordedSite, is_freed_by_resets, places

_DROP_GRAPHS = ("functions", "models", "compiles", "xla")
_LEAST_BOUNDED_KIB = 16 * 1024
_LEAST_PHASE_KIB = 32 * 1024  # a rise that ends may be a cache of the allocator or of a library
_LONGEST_WARM_UP_SECONDS = 15
_LEAST_FIGURES = 10
# Of what was weighed. The gaps between kept blocks are resident too.
_WEIGHING_ERROR = {"heap": 0.2, "resident": 1.0}
_SLACK = 1.1
_BORNE_OUT = 0.3  # of a holder's rise must show in the process's, or its items are not new
_KIB_PER_TRACE, _KIB_PER_NODE = 300, 30  # generous: a small trace was seen to take a third of it
_KIB_PER_KERNEL = 30


class Account(NamedTuple):
    entries: list[GrowthEntry]
    growth: Growth | None  # of the whole process


class Attribution:
    def __init__(
        self, recording: Recording, outline: Outline, maker: EntryMaker, holders: HolderEntries
    ) -> None:
        self._recording, self._snapshot = recording, recording.snapshot
        self._outline, self._maker, self._holders = outline, maker, holders
        self._unexplained = recording.all_samples
        self._explained: list[list[tuple[float, float]]] = []
        self._entries: list[GrowthEntry] = []

    def account(self, reached: list[int]) -> Account:
        recording = self._recording
        if not recording.samples:
            return Account([], None)
        holders = growing_holders(self._snapshot["holdings"], recording.began)
        weighed = [(holder, self._weigh(holder)) for holder in holders]
        self._add_figures()
        self._add_buffers()
        rest, has_ended = self._rest()
        left = self._add_sites(rest, has_ended)
        if rest and left and (vague := self._vague_holder(weighed, rest)):
            weighed = [(each, kib + left * (each is vague)) for each, kib in weighed]
        elif rest and left:
            self._add_rest(rest._replace(kib=left), has_ended, reached)
        for holder, kib in weighed:
            self._add_holder(holder, kib)
        for entry in self._entries:
            entry.pids = [recording.pid]
            if entry.holder or entry.kind == "figures":
                self._maker.join_by_statement(entry)
            self._set_rates(entry)
            advice.revise(entry, recording.sites)
        grows = any(not entry.is_bounded for entry in self._entries)
        whole = steady_growth(recording.samples, recording.warm_up) if grows else None
        return Account(self._entries, whole)

    def _explain(self, curve: list[tuple[float, float]]) -> None:
        self._explained.append(curve)
        self._unexplained = without(self._unexplained, curve)

    def _weigh(self, holder: Holder) -> float:
        rise = holder.rise
        in_process = rise_kib(between(self._unexplained, rise.seen.start, rise.end))
        borne_out = min(in_process * _SLACK / max(rise.seen.kib, 1), 1)
        if not holder.is_weighed or borne_out < _BORNE_OUT:
            return 0
        kib = rise.kib * borne_out
        if rise.fills == 1:
            # An array grows by being copied, and then there are two.
            self._explain(rise.curve(kib if holder.facts["is_collection"] else 2 * kib))
        return kib

    def _add_holder(self, holder: Holder, kib: float) -> None:
        entry = self._holders.variable(holder, kib, self._recording) if kib >= LEAST_KIB else None
        if entry and (entry.final_mib is None or entry.final_mib * 1024 >= _LEAST_BOUNDED_KIB):
            self._entries.append(entry)

    def _add_figures(self) -> None:
        """Their weight is known roughly, so together they take the rise of their time."""
        rises = [
            (places(each["stack"]), rise)
            for each in self._snapshot["figures"]
            if (rise := rise_of(each, self._recording.began))
            and rise.items >= _LEAST_FIGURES
            and rise.fills == 1
        ]
        for index, (stack, rise) in enumerate(rises):
            share = rise.kib / max(sum(other.kib for _, other in rises[index:]), 1)
            seen = rise_kib(between(self._unexplained, rise.start, rise.end)) * share
            kib = min(seen, 4 * rise.kib)
            self._explain(rise.curve(kib))
            self._entries.append(self._holders.figures(stack, rise, kib))

    def _add_buffers(self) -> None:
        """Those of a known size first."""
        buffers = self._snapshot["buffers"]
        for buffer in sorted(buffers, key=lambda each: -(data_buffers.final_kib(each) or 0)):
            warm_up = self._recording.warm_up
            if found := data_buffers.filled(buffer, self._unexplained, warm_up, self._outline):
                self._explain(found.curve)
                self._entries.append(found.entry)

    def _rest(self) -> tuple[Growth | None, bool]:
        """The growth that nothing weighed explains, and whether it stopped before the end."""
        recording = self._recording
        samples = self._unexplained[-len(recording.samples) :]
        tests = [list(alike) for _, alike in groupby(samples, lambda sample: sample.test)]
        if len(tests) > 1:  # what each test of a suite leaves behind is its set-up
            phases = filter(None, (growing_phase(each, recording.warm_up) for each in tests))
            growth, has_ended = max(phases, key=lambda phase: phase.kib, default=None), True
        else:
            growth = steady_growth(samples, recording.warm_up) or self._behind_events(samples)
            has_ended = growth is None
            growth = growth or growing_phase(samples, recording.warm_up)
        if growth is None:
            return None, False
        # Memory that the collector gave back at the end was waiting for it, not leaked.
        is_garbage = (self._snapshot["garbage_kib"] or 0) >= growth.kib / 2
        weighed = sum(
            curve[-1][1]
            for curve in self._explained
            if curve[0][0] < growth.end and curve[-1][0] > growth.start
        )
        if growth.kib < _WEIGHING_ERROR[growth.signal] * weighed:
            return None, False
        return growth, has_ended or is_garbage

    def _behind_events(self, samples: list[Sample]) -> Growth | None:
        """A few events that are spread over a long run are no warm-up, if it grows throughout."""
        growth = steady_growth(samples, self._recording.first_events)
        is_long = growth and growth.end - growth.start >= _LONGEST_WARM_UP_SECONDS
        return growth if growth and is_long and growth.kib >= _LEAST_PHASE_KIB else None

    def _add_sites(self, rest: Growth | None, has_ended: bool) -> float:
        """Gives the KiB that they leave unexplained."""
        sites, resets = self._recording.growing_sites, self._snapshot["resets"]
        is_kept = rest is not None and rest.signal == "heap" and not has_ended
        growing = [
            site
            for site in sites
            if not is_freed_by_resets(site, resets) or (is_kept and site.kind.name != "resets")
        ]
        found = self._maker.site_entries(growing, self._snapshot["available"].get("traces", False))
        self._entries += [entry for entry, _ in found]
        version = self._snapshot["versions"]["tensorflow"]
        takers = [pair for pair in found if _takes_memory(pair[0], version)]
        kib = rest.kib if rest else self._rise_during(takers)
        most = sum(_most_kib(site) for _, own in takers for site in own)
        taken = kib if takers and kib - most < max(most, _LEAST_BOUNDED_KIB) else most
        sizes = [max(site.raw["nodes"] + site.raw["events"] for site in own) for _, own in takers]
        for (entry, _), size in zip(takers, sizes, strict=True):
            entry.mib = round(taken * size / sum(sizes) / 1024, 1)
        is_reset = has_ended and len(growing) < len(sites)
        return 0 if rest is None or is_reset else kib - taken

    def _rise_during(self, takers: list[tuple[GrowthEntry, list[RecordedSite]]]) -> float:
        """For growth that is too brief or too uneven to be called steady."""
        raws = [site.raw for _, own in takers for site in own]
        if not raws:
            return 0
        start, end = (
            min(raw["warm_up"][0][1] for raw in raws),
            max(raw["last_time"] for raw in raws),
        )
        window = between(self._unexplained, start, end)
        signal = "resident" if window[0].heap is None else "heap"
        rise = (getattr(window[-1], signal) or 0) - (getattr(window[0], signal) or 0)
        return max(0.0, min(rise, sum(_most_kib(site) for _, own in takers for site in own)))

    def _vague_holder(self, weighed: list[tuple[Holder, float]], rest: Growth) -> Holder | None:
        """One that gained items, which keep more than can be weighed, for most of that time."""
        for holder, _ in weighed:
            shared = min(holder.rise.end, rest.end) - max(holder.rise.start, rest.start)
            if holder.facts["holds_more"] and shared >= (rest.end - rest.start) / 2:
                return holder
        return None

    def _add_rest(self, rest: Growth, has_ended: bool, reached: list[int]) -> None:
        if is_fragmentation(rest, self._recording.all_samples):
            entry = self._maker.fragmentation_entry(rest, self._snapshot["arena_max"])
        else:
            entry = self._maker.memory_entry(rest, reached)
        if entry is None:
            return
        if has_ended and entry.finding is None:
            is_garbage = (self._snapshot["garbage_kib"] or 0) >= rest.kib / 2
            is_data = is_loading(self._recording.all_samples, rest.start, rest.end)
            if rest.kib < _LEAST_PHASE_KIB or is_garbage or is_data:
                return
        entry.mib = round(rest.kib / 1024, 1)
        entry.kib_by_time = [(rest.start, 0), (rest.end, round(rest.kib))]
        self._entries.append(entry)

    def _set_rates(self, entry: GrowthEntry) -> None:
        points = entry.kib_by_time or entry.events_by_time
        samples = self._recording.all_samples
        steps = steps_between(samples, points[0][0], points[-1][0]) if points else 0
        if steps < 2 or entry.kind in ("data", "shuffle"):
            return
        share = (points[-1][1] - points[0][1]) / max(points[-1][1], 1)
        if entry.mib:
            entry.kib_per_step = round(entry.mib * 1024 * share / steps, 2)
        if entry.events:
            entry.events_per_step = round(entry.events * share / steps, 3)


def _takes_memory(entry: GrowthEntry, version: str | None) -> bool:
    """Even where dropped graphs do not leak, they pile up until a full garbage collection."""
    leaks = entry.rule is not None and assess(entry.rule, version).leaks is not False
    return leaks or entry.kind in _DROP_GRAPHS


def _most_kib(site: RecordedSite) -> float:
    """A model, or a node of a graph, can be of any size."""
    raw = site.raw
    if site.kind.name == "seeds":
        return float(raw["events"] * _KIB_PER_KERNEL)
    if site.kind.name not in ("retraces", "functions", "pipelines"):
        return float("inf")
    measured = raw["weighed_kib"] / max(raw["weighed"], 1) * raw["events"]
    traces = max(raw["traces"], raw["events"])
    return float(max(measured, traces * _KIB_PER_TRACE + raw["nodes"] * _KIB_PER_NODE))
