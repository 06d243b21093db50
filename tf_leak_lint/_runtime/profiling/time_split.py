"""Where the time of a step goes: by kind of work, and by line with what to do about each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from tf_leak_lint._runtime.probe.activities import (
    CALLBACKS,
    COMPILED,
    EAGER,
    INPUT,
    KERAS,
    OWN,
    STARTS_A_PIPELINE,
    TRACING,
)
from tf_leak_lint._runtime.profiling import advice, stage_advice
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
from tf_leak_lint._runtime.profiling.sites import places
from tf_leak_lint._runtime.profiling.stages import StageCost, stage_costs, weighted_windows
from tf_leak_lint._runtime.profiling.timing import is_wrong_result, lines_of

_LEAST_STEPS = 3
_LEAST_SECONDS = 0.2
_LEAST_SHARE = 0.005
_WAITING_SHARE = 0.25
_NOT_TF_DATA = ("get", "__next__")  # the functions that wait for a queue, and for a loader
_MESSAGES = {
    COMPILED: "compiled compute",
    EAGER: "eager model calls",
    INPUT: "waiting for input",
    CALLBACKS: "a callback",
    OWN: "the program's own code",
    TRACING: "tracing",
    KERAS: "Keras's own work around the steps",
}
_INPUT_MESSAGES = {OWN: "making the input", STARTS_A_PIPELINE: "starting the input pipeline"}


class _Spent(NamedTuple):
    kind: str
    subject: str
    stack: list[Place]
    seconds: float
    message: str = ""
    help: str = ""
    is_producer: bool = False


def _spent(pairs: list[Any]) -> list[_Spent]:
    return [
        _Spent(kind, subject, places(stack), seconds)
        for (kind, subject, stack), seconds in pairs
        if stack
    ]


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
        stepping = [each for each in recordings if each.snapshot["timed_steps"] >= _LEAST_STEPS]
        spent = [part for each in stepping for part in self._of_steps(each.snapshot)]
        outside = [
            part
            for each in stepping or recordings
            for part in _spent(each.snapshot["outside_steps"])
            if self._counts(part)
        ]
        if stepping:
            steps = sum(each.snapshot["timed_steps"] for each in stepping)
            report.seconds_per_step = sum(part.seconds for part in spent) / steps
            report.outside_steps = next(iter(self._entries(outside)), None)
        else:
            early = [_spent(each.snapshot["stepping"]) for each in recordings]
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

    def _counts(self, part: _Spent) -> bool:
        """A first trace is warm-up, whenever it comes."""
        return part.kind != TRACING or self._repeated_at(part) is not None

    def _repeated_at(self, part: _Spent) -> GrowthEntry | None:
        if part.kind == TRACING and part.stack[0] not in self._repeated:
            # A first trace is charged to the line that made the function or the model.
            makers = (
                each for each in self._repeated.values() if each.traces and not each.arguments
            )
            return next(filter(None, map(self._repeated.get, part.stack)), next(makers, None))
        return self._repeated.get(part.stack[0])

    def _of_steps(self, snapshot: dict[str, Any]) -> list[_Spent]:
        spent = [part for part in _spent(snapshot["stepping"]) if self._counts(part)]
        total = sum(part.seconds for part in spent)
        feeding = Counter[Place]()
        for stack, seconds in snapshot["feeding"]:
            feeding[places(stack)[0]] += seconds
        if snapshot["is_read_in_a_graph"]:
            windows = weighted_windows(snapshot, total)
            seen = sum(part.seconds for part in spent if part.kind == INPUT)
            waited = sum(window["waiting"] * period for window, period in windows)
            spent = _out_of_compiled(spent, waited - seen, INPUT)
            if not windows and (snapshot["pipelines"] or feeding) and total >= 1:
                self._note("The wait for input inside compiled code could not be measured.")
        elif feeding and not snapshot["passes"]:  # the steps themselves call into Python
            spent = _out_of_compiled(spent, feeding.total(), OWN, feeding.most_common(1)[0][0])
        costs = stage_costs(snapshot, total)
        has_input = bool(snapshot["pipelines"] or feeding)
        return [each for part in spent for each in self._by_maker(part, costs, feeding, has_input)]

    def _by_maker(
        self, part: _Spent, costs: list[StageCost], feeding: Counter[Place], has_input: bool
    ) -> Iterator[_Spent]:
        """A wait for input goes to the stages, or to the Python code, that make the input."""
        if part.kind == INPUT and part.subject == STARTS_A_PIPELINE:
            yield part._replace(kind=KERAS, subject="") if self._repeated_at(part) else part
            return
        if part.kind != INPUT or part.subject in (*_NOT_TF_DATA, OWN):
            yield part._replace(is_producer=part.kind == INPUT and part.subject == OWN)
            return
        if part.subject == KERAS and (not has_input or self._repeated_at(part)):
            yield part._replace(kind=KERAS, subject="")  # it is slicing the arrays
            return
        python = feeding.most_common(1)[0][0] if feeding else None
        for cost in costs:
            yield self._of_stage(cost, part.seconds * cost.share, python)
        left = part.seconds * (1 - sum(cost.share for cost in costs))
        if python and not costs:
            yield _Spent(INPUT, OWN, [python], left, is_producer=True)
        else:
            yield part._replace(seconds=left)

    def _of_stage(self, cost: StageCost, seconds: float, python: Place | None) -> _Spent:
        stage = cost.stage
        assert stage.place is not None
        place, message = stage.place, f"waiting for this `{stage.call}`"
        if stage.runs_python and python:
            place = python
            message = f"waiting for this code, run by `{stage.call}` at {self._name(stage.place)}"
        elif max(cost.ops.values(), default=0) >= cost.seconds / 3 > 0:
            message += f", whose slowest op is `{max(cost.ops, key=cost.ops.__getitem__)}`"
        help_text = stage_advice.advise(cost, self._free_kib, self._name)
        return _Spent(INPUT, stage.call, [place], seconds, message, help_text, True)

    def _name(self, place: Place) -> str:
        return where(**self._outline.shown(place))

    def _note(self, text: str) -> None:
        self._report.notes += [] if text in self._report.notes else [text]

    def _entries(self, spent: list[_Spent]) -> list[TimeEntry]:
        total = sum(part.seconds for part in spent)
        entries: dict[tuple[Place, str, str], TimeEntry] = {}
        for part in sorted(spent, key=lambda part: -part.seconds):
            key = (part.stack[0], part.kind, part.message or _message(part))
            entry = entries.get(key) or entries.setdefault(key, self._entry(part))
            entry.seconds += part.seconds
        for entry in entries.values():
            entry.share = round(entry.seconds / (total or 1), 3)
            entry.seconds = round(entry.seconds, 3)
        return sorted(entries.values(), key=lambda entry: -entry.seconds)

    def _entry(self, part: _Spent) -> TimeEntry:
        place = part.stack[0]
        text = "\n".join(self._outline.lines(place.path))
        entry = TimeEntry(
            **self._outline.shown(place),
            source=self._outline.source(place),
            kind=part.kind,
            message=part.message or _message(part),
            help=part.help or advice.for_time(part.kind, part.subject, text),
        )
        if part.kind == COMPILED or part.help:
            return entry
        if repeated := self._repeated_at(part):
            entry.help, entry.finding = repeated.help, repeated.finding
            return entry
        for index, path, lines in self._causes:
            around = part.stack if part.kind == EAGER else part.stack[:1]
            is_wait = part.kind == INPUT and part.subject != STARTS_A_PIPELINE
            if not is_wait and any(at.path == path and at.line in lines for at in around):
                entry.finding, entry.help = index, self._report.findings[index].finding.help
                break
        return entry


def _message(part: _Spent) -> str:
    owner = part.subject.partition(".")[0]
    if part.kind == CALLBACKS and owner:
        return f"the callback `{owner}`"
    return _INPUT_MESSAGES.get(part.subject) or _MESSAGES[part.kind]


def _out_of_compiled(
    spent: list[_Spent], seconds: float, kind: str, place: Place | None = None
) -> list[_Spent]:
    """Take what happened inside compiled calls out of them."""
    compiled = [part for part in spent if part.kind == COMPILED]
    share = min(max(seconds, 0) / (sum(part.seconds for part in compiled) or 1), 1)
    return [
        *(part for part in spent if part.kind != COMPILED),
        *(part._replace(seconds=part.seconds * (1 - share)) for part in compiled),
        *(_Spent(kind, "", [place] if place else at.stack, at.seconds * share) for at in compiled),
    ]
