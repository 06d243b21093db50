"""Turn the probe's sites into entries, each joined to a static finding where one fits."""

from __future__ import annotations

from collections import Counter

from tf_leak_lint._checking.finding import Finding
from tf_leak_lint._evidence.figures import size
from tf_leak_lint._rules.registry import all_rules
from tf_leak_lint._runtime.profiling import advice
from tf_leak_lint._runtime.profiling.memory_trend import Growth
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.report import GrowthEntry, Place
from tf_leak_lint._runtime.profiling.sites import RecordedSite

_HEAP = "heap"  # among a rule's kinds: it leaks without a trace or a node
_MOST_OF_THE_TIME = 0.6
_NO_CAUSE = (
    "It is in none of the program's variables, and no TensorFlow cause was seen, so a library "
    "or native code holds it. A general memory profiler can find where it is allocated: "
    "try `memray run --native` (https://bloomberg.github.io/memray/)."
)


def cause_of(finding: Finding, outline: Outline) -> Place:
    return outline.place(finding.cause.path, finding.cause.cell, finding.cause.line)


def new_entry(outline: Outline, stack: list[Place], kind: str, message: str) -> GrowthEntry:
    entry = GrowthEntry(
        **outline.shown(stack[0]), source=outline.source(stack[0]), kind=kind, message=message
    )
    entry.callers = [outline.shown(at) for at in stack[1:]]
    entry.mib = 0.0
    return entry


class EntryMaker:
    def __init__(self, outline: Outline, findings: list[Finding]) -> None:
        self._outline = outline
        self._findings = findings
        self._kinds = {rule.name: rule.run_kinds for rule in all_rules()}

    def site_entries(
        self, sites: list[RecordedSite], counts_traces: bool
    ) -> list[tuple[GrowthEntry, list[RecordedSite]]]:
        """One entry for each line, by the size of the graphs that it made and then by time."""
        by_line: dict[Place, tuple[GrowthEntry, list[RecordedSite]]] = {}
        for site in sorted(sites, key=lambda site: (-site.raw["nodes"], -site.raw["seconds"])):
            entry = self._site_entry(site, counts_traces)
            first, others = by_line.get(site.stack[0], (entry, []))
            says_more = first.finding is None and entry.finding is not None  # a cause, no symptom
            by_line[site.stack[0]] = (entry if says_more else first, [*others, site])
        return list(by_line.values())

    def _site_entry(self, site: RecordedSite, counts_traces: bool) -> GrowthEntry:
        entry = new_entry(self._outline, site.stack, site.kind.name, site.message)
        entry.events, entry.nodes = site.raw["events"], site.raw["nodes"]
        entry.traces = site.raw["traces"] if counts_traces else None
        entry.seconds_lost = round(site.raw["seconds"], 2)
        entry.arguments = site.arguments
        entry.events_by_time = [(time, events) for time, events in site.raw["points"]]
        entry.rule, entry.help = site.nearest_rule, advice.for_site(site)
        if (index := self._finding_for(site)) is not None:
            self._join(entry, index)
        return entry

    def _finding_for(self, site: RecordedSite) -> int | None:
        """The finding on the site's statement, or else one that covers its block of statements."""
        causes = {
            index: self._outline.statements(cause_of(finding, self._outline))
            for index, finding in enumerate(self._findings)
            if site.kind.name in self._kinds[finding.rule]
        }
        for place in site.stack:
            statement = self._outline.statements(place)[-1:]
            for index, around in causes.items():
                if statement and around[-1:] == statement:
                    return index
        if site.kind.name in ("nodes", "traces", "optimizers"):
            block = self._outline.statements(site.stack[0])[-2:-1]
            for index, around in causes.items():
                if block and around[-2:-1] == block:
                    return index
        return None

    def join_by_statement(self, entry: GrowthEntry) -> None:
        """For an entry that was weighed."""
        place = self._outline.place(entry.path, entry.cell, entry.line)
        statement = self._outline.statements(place)[-1:]
        for index, finding in enumerate(self._findings):
            cause = self._outline.statements(cause_of(finding, self._outline))[-1:]
            if (
                statement
                and cause == statement
                and {_HEAP, entry.kind} & {*self._kinds[finding.rule]}
            ):
                self._join(entry, index)

    def memory_entry(self, growth: Growth, reached: list[int]) -> GrowthEntry | None:
        """Growth that no site explains goes on the loop that was running."""
        place = self.running_loop(growth.stacks)
        if place is None:
            return None
        what = "the heap" if growth.signal == "heap" else "resident memory"
        message = f"{what} grew by {size(growth.kib)} while this ran, and no holder was found"
        entry = new_entry(self._outline, [place], "memory", message)
        running = Counter(
            statement
            for stack in growth.stacks
            for at in stack
            for statement in self._outline.statements(at)
        )
        presence = {}
        for index, finding in enumerate(self._findings):
            statement = self._outline.statements(cause_of(finding, self._outline))[-1:]
            if _HEAP in self._kinds[finding.rule] and statement and reached[index]:
                path = [self._outline.place(at.path, at.cell, at.line) for at in finding.trace]
                if running[statement[0]] or place in path:
                    presence[index] = (running[statement[0]], reached[index])
        if presence:
            self._join(entry, max(presence, key=presence.__getitem__))
            entry.message = f"{what} grew by {size(growth.kib)} while this ran"
        else:
            entry.help = _NO_CAUSE
        return entry

    def fragmentation_entry(self, growth: Growth, arena_max: str | None) -> GrowthEntry | None:
        place = self.running_loop(growth.stacks)
        if place is None:
            return None
        message = (
            f"fragmentation: resident memory grew by {size(growth.kib)} while this ran, but not "
            "the heap in use"
        )
        entry = new_entry(self._outline, [place], "fragmentation", message)
        entry.help = advice.for_fragmentation(arena_max)
        return entry

    def running_loop(self, stacks: list[list[Place]]) -> Place | None:
        """The innermost loop that ran most of the time, or else the line that ran most."""
        shares: Counter[Place] = Counter()
        depths: dict[Place, int] = {}
        for stack in stacks:
            loops = [loop for at in reversed(stack) for loop in self._outline.loops(at)]
            shares.update(set(loops))
            depths.update((loop, depth) for depth, loop in enumerate(loops))
        usual = [loop for loop in depths if shares[loop] >= _MOST_OF_THE_TIME * len(stacks)]
        if usual:
            return max(usual, key=depths.__getitem__)
        lines = Counter(stack[0] for stack in stacks if stack).most_common(1)
        return lines[0][0] if lines else None

    def _join(self, entry: GrowthEntry, index: int) -> None:
        finding = self._findings[index]
        entry.finding, entry.rule, entry.help = index, finding.rule, finding.help
