"""Entries for the variables and the figures that hold memory."""

from __future__ import annotations

from tf_leak_lint._evidence.figures import size
from tf_leak_lint._runtime.profiling import advice
from tf_leak_lint._runtime.profiling.entries import EntryMaker, new_entry
from tf_leak_lint._runtime.profiling.holders import ROOT_PARTS, Holder, Rise
from tf_leak_lint._runtime.profiling.memory_trend import is_loading
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import GrowthEntry, Place, where
from tf_leak_lint._runtime.profiling.writers import Writers


class HolderEntries:
    def __init__(self, outline: Outline, writers: Writers, maker: EntryMaker) -> None:
        self._outline, self._writers, self._maker = outline, writers, maker

    def variable(self, holder: Holder, kib: float, recording: Recording) -> GrowthEntry | None:
        rise = holder.rise
        stacks = recording.stacks_between(rise.start, rise.end)
        writes = self._writers.of(holder, stacks)
        place = writes[0].place if writes else self._maker.running_loop(stacks)
        if place is None:
            return None
        entry = new_entry(self._outline, [place], "container", "")
        entry.holder = writes[0].text if writes else _name(holder.path)
        entry.items = rise.points[-1].length or None
        entry.other_writes = [self._outline.shown(write.place) for write in writes[1:]]
        _set_memory(entry, rise, kib)
        how = "while this ran"
        if writes:
            how = f"{writes[0].verb} at {where(**self._outline.shown(place))}"
        entry.message = f"`{entry.holder}` grew by {size(kib)}, {how}"
        entry.help = advice.for_holder(holder.facts["type"], writes[0].verb if writes else "")
        if not holder.is_weighed or kib > 2 * rise.kib:
            entry.message += "; its items keep memory that cannot be weighed, and this is the rest"
        if bound := self._bound(holder, kib, recording):
            entry.kind, final_kib, reason = bound
            entry.final_mib = round(final_kib / 1024, 1)
            entry.message += f"; {reason.format(size(final_kib))}"
            entry.help = advice.FOR_BOUNDED[entry.kind]
        return entry

    def _bound(
        self, holder: Holder, kib: float, recording: Recording
    ) -> tuple[str, float, str] | None:
        """The kind of entry, the size at which it stops, and why it does."""
        rise = holder.rise
        limit = holder.facts["capacity"] or self._writers.limit(holder)
        if limit and rise.items > 0:
            final = max(kib / rise.items * limit, kib)
            return "buffer", final, f"it is bounded, at {round(limit):,} items or {{}}"
        if rise.fills > 1:
            return "buffer", kib, "it is emptied and filled again, up to {}"
        if rise.turns_over:
            return "buffer", kib, "it stays at {} while its items are replaced"
        if is_loading(recording.all_samples, rise.start, rise.end):
            return "data", kib, "it was loaded while no model ran, and stops at {}"
        return None

    def figures(self, stack: list[Place], rise: Rise, kib: float) -> GrowthEntry:
        message = f"{rise.items:,} figures were opened here and not closed, and hold {size(kib)}"
        entry = new_entry(self._outline, stack, "figures", message)
        entry.events = entry.items = rise.items
        entry.help = advice.FOR_FIGURES
        _set_memory(entry, rise, kib)
        return entry


def _set_memory(entry: GrowthEntry, rise: Rise, kib: float) -> None:
    entry.mib = round(kib / 1024, 1)
    entry.kib_by_time = [(round(time, 3), round(level)) for time, level in rise.curve(kib)]


def _name(path: tuple[str, ...]) -> str:
    owner = path[ROOT_PARTS - 1] if path[0] == "instance" else ""
    return owner + "".join(path[ROOT_PARTS:]).replace("[*]", "[...]")
