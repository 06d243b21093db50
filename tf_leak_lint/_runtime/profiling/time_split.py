"""Where the time of a step goes: by kind of work, and by line with what to do about each."""

from __future__ import annotations

from collections import Counter
from typing import Any

from tf_leak_lint._runtime.probe.activities import (
    CALLBACKS,
    COMPILED,
    EAGER,
    FRAMEWORK,
    INPUT,
    KERAS,
    OWN,
    STARTS_A_PIPELINE,
    TRACING,
)
from tf_leak_lint._runtime.profiling import advice
from tf_leak_lint._runtime.profiling.input_waits import InputWaits
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import (
    GrowthEntry,
    InputWait,
    Place,
    Report,
    TimeEntry,
    TimeShare,
    where,
)
from tf_leak_lint._runtime.profiling.spent import Spent, read_spent
from tf_leak_lint._runtime.profiling.timing import is_wrong_result, lines_of

_LEAST_STEPS = 3
_LEAST_SECONDS = 0.2
_LEAST_SHARE = 0.005
_WAITING_SHARE = 0.25
_REPEATED = "tracing or setting up again"
_MESSAGES = {
    COMPILED: "compiled compute",
    EAGER: "eager model calls",
    INPUT: "waiting for input",
    CALLBACKS: "a callback",
    OWN: "the program's own code",
    TRACING: "tracing",
    KERAS: "Keras's own work around the steps",
}
_INPUT_MESSAGES = {
    OWN: "making the input in Python",
    STARTS_A_PIPELINE: "starting the input pipeline",
}


def has_steps(recording: Recording) -> bool:
    return bool(recording.snapshot["timed_steps"] >= _LEAST_STEPS)


class TimeSplit:
    """Fills in the time of a report that has its entries and findings."""

    def __init__(self, report: Report, outline: Outline, free_kib: float | None) -> None:
        self._report, self._outline, self._free_kib = report, outline, free_kib
        self._repeated = {
            outline.place(entry.path, entry.cell, entry.line): entry
            for entry in report.entries
            if entry.seconds_lost is not None
        }
        self._causes = [
            (index, *lines_of(each.finding, outline))
            for index, each in enumerate(report.findings)
            if not is_wrong_result(each.finding)
        ]

    def fill(self, recordings: list[Recording]) -> None:
        report = self._report
        stepping = list(filter(has_steps, recordings))
        spent = [part for each in stepping for part in self._of_steps(each.snapshot)]
        outside = [
            part
            for each in stepping or recordings
            for part in read_spent(each.snapshot["outside_steps"])
            if self._counts(part)
        ]
        if stepping:
            steps = sum(each.snapshot["timed_steps"] for each in stepping)
            report.seconds_per_step = sum(part.seconds for part in spent) / steps
            report.outside_steps = next(iter(self._entries(outside)), None)
        else:
            early = [read_spent(each.snapshot["stepping"]) for each in recordings]
            spent = outside + [part for parts in early for part in parts if self._counts(part)]
        total = sum(part.seconds for part in spent)
        if total < _LEAST_SECONDS:
            return
        by_kind = Counter[str]()
        for part in spent:
            by_kind[part.kind] += part.seconds  # type: ignore[assignment]
        report.time_by_kind = [
            TimeShare(kind, round(seconds, 3), round(seconds / total, 3))
            for kind, seconds in by_kind.most_common()
            if seconds
        ]
        report.time = [entry for entry in self._entries(spent) if entry.share >= _LEAST_SHARE]
        if by_kind[INPUT] >= _WAITING_SHARE * total:
            top = max((each for each in spent if each.kind == INPUT), key=lambda each: each.seconds)
            report.input_wait = InputWait(
                **self._outline.shown(top.stack[0]),
                seconds=round(by_kind[INPUT], 2),
                share=round(by_kind[INPUT] / total, 3),
                is_producer=top.is_producer,
            )

    def _counts(self, part: Spent) -> bool:
        """A first trace is warm-up, whenever it comes."""
        return part.kind != TRACING or self._repeated_at(part) is not None

    def _repeated_at(self, part: Spent) -> GrowthEntry | None:
        if part.kind == TRACING and part.stack[0] not in self._repeated:
            # A first trace is charged to the line that made the function or the model.
            makers = (
                each for each in self._repeated.values() if each.traces and not each.arguments
            )
            return next(filter(None, map(self._repeated.get, part.stack)), next(makers, None))
        return self._repeated.get(part.stack[0])

    def _of_steps(self, snapshot: dict[str, Any]) -> list[Spent]:
        spent = [
            # A `predict` or `fit` of one batch spends its time on a pipeline of its own.
            part._replace(kind=KERAS) if part.kind == INPUT and self._repeated_at(part) else part
            for part in read_spent(snapshot["stepping"])
            if self._counts(part)
        ]
        waits = InputWaits(snapshot, self._free_kib, lambda at: where(**self._outline.shown(at)))
        return waits.charge(spent)

    def _entries(self, spent: list[Spent]) -> list[TimeEntry]:
        total = sum(part.seconds for part in spent)
        entries: dict[tuple[Place, str, str], TimeEntry] = {}
        for part in sorted(spent, key=lambda part: -part.seconds):
            key = (part.stack[0], part.kind, part.message or _message(part))
            if part.kind in (TRACING, KERAS) and self._repeated_at(part):
                key, part = (part.stack[0], "", ""), part._replace(message=_REPEATED)
            entry = entries.get(key) or entries.setdefault(key, self._entry(part))
            entry.seconds += part.seconds
        for entry in entries.values():
            entry.share = round(entry.seconds / (total or 1), 3)
            entry.seconds = round(entry.seconds, 3)
        return sorted(entries.values(), key=lambda entry: -entry.seconds)

    def _entry(self, part: Spent) -> TimeEntry:
        place = part.stack[0]
        text = "\n".join(self._outline.lines(place.path))
        entry = TimeEntry(
            **self._outline.shown(place),
            source=self._outline.source(place),
            kind=part.kind,
            message=part.message or _message(part),
            help=part.help or advice.for_time(part.kind, part.subject, text),
        )
        is_in_a_loop = any(map(self._outline.loops, part.stack))
        if part.kind != COMPILED and not self._report.seconds_per_step and not is_in_a_loop:
            entry.help = advice.FOR_SET_UP
        if part.kind == COMPILED or part.help:
            return entry
        if repeated := self._repeated_at(part):
            entry.help, entry.finding = repeated.help, repeated.finding
            return entry
        for index, path, lines in self._causes:
            is_a_call = part.kind == EAGER or part.subject == FRAMEWORK
            around = part.stack if is_a_call else part.stack[:1]
            is_wait = part.kind == INPUT and part.subject != STARTS_A_PIPELINE
            if not is_wait and any(at.path == path and at.line in lines for at in around):
                entry.finding, entry.help = index, self._report.findings[index].finding.help
                break
        return entry


def _message(part: Spent) -> str:
    owner = part.subject.partition(".")[0]
    if part.kind == CALLBACKS and owner:
        return f"the callback `{owner}`"
    return _INPUT_MESSAGES.get(part.subject) or _MESSAGES[part.kind]
