"""What the probe recorded of one run."""

from __future__ import annotations

import contextlib
import os
import pickle
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tf_leak_lint._source.span import Span

Sketch = Sequence[float]  # see the probe's `sketch`
Shape = tuple[int, ...]
Frame = tuple[str, int]  # a file, or a notebook's cell, and a line

_MOST_STATES = 4  # between two updates


class Moment(NamedTuple):
    updates: int
    calls: int  # of models and compiled functions, that did not train


_START = Moment(0, 0)


class Variable(NamedTuple):
    name: str
    shape: Shape
    precision: float  # of one rounding; 0 for whole numbers
    is_trainable: bool


class Output(NamedTuple):
    moment: Moment
    kind: str  # "model", "evaluation", "gradient", "function", or "step" for one that trained
    name: str
    frame: Frame
    shapes: tuple[Shape, ...]
    values: tuple[Sketch, ...]


class Segment(NamedTuple):
    """The program's CPU time between two watched calls, or within one."""

    start: int  # an index of `Recording.stacks`
    end: int
    moment: Moment
    seconds: float


@dataclass
class Recording:
    variables: list[Variable] = field(default_factory=list)
    # By the number of updates: the values of the variables, each time that they were looked at.
    states: dict[int, list[dict[int, Sketch]]] = field(default_factory=dict)
    outputs: list[Output] = field(default_factory=list)
    printed: list[tuple[Moment, str]] = field(default_factory=list)
    stacks: list[tuple[Frame, ...]] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    traces: list[Moment] = field(default_factory=list)
    heap_kib: list[tuple[Moment, float]] = field(default_factory=list)
    peak_kib: float | None = None
    ran: dict[Span, list[Moment]] = field(default_factory=dict)  # first, and then often enough
    skipped_commands: list[str] = field(default_factory=list)
    draws_under_xla: bool = False
    shared_draws: set[str] = field(default_factory=set)  # graphs that really draw the same numbers
    settings: dict[str, str] = field(default_factory=dict)  # each is of the "data" or "training"
    first_pass: Moment | None = None  # its end, once training has begun
    end: Moment = _START
    # Or "enough" (updates), "idle" (enough calls with none), "finished", "unsupported", or
    # "refuses determinism".
    ending: str = "failed"
    cause: str = ""  # completes "the program ..."

    @property
    def is_finished(self) -> bool:
        return self.ending == "finished"

    @property
    def has_failed(self) -> bool:
        return self.ending not in ("enough", "idle", "finished")

    @property
    def steps(self) -> int:
        return self.step_at(self.end)

    def step_at(self, moment: Moment) -> int:
        return moment.updates if self.end.updates else moment.calls


def read_recording(file: Path, markers: list[Span]) -> Recording:
    """As far as it goes: the program may have been killed in the middle of a record."""
    reader = _Reader(markers)
    with contextlib.suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):  # noqa: SIM117
        with file.open("rb") as stream:
            while True:
                kind, *fields = pickle.load(stream)
                getattr(reader, kind)(*fields)
    return reader.recording


class _Reader:
    """Has a method for each kind of record."""

    def __init__(self, markers: list[Span]) -> None:
        self.recording, self._markers = Recording(), markers
        self._values: dict[int, Sketch] = {}
        self._line = ""

    def variable(self, *fields: Any) -> None:
        self.recording.variables.append(Variable(*fields))

    def state(self, updates: int, changes: dict[int, bytes | None]) -> None:
        for number, value in changes.items():
            if value is None:
                self._values.pop(number, None)
            else:
                self._values[number] = array("d", value)
        states = self.recording.states.setdefault(updates, [])
        states.append(dict(self._values))
        del states[1 : 1 - _MOST_STATES]
        self.recording.end = self.recording.end._replace(updates=updates)

    def output(self, moment: Any, kind: str, name: str, frame: Frame, arrays: Any) -> None:
        shapes = tuple(shape for shape, _ in arrays)
        values = tuple(array("d", value) for _, value in arrays)
        if arrays:
            self.recording.outputs.append(
                Output(Moment(*moment), kind, name, frame, shapes, values)
            )

    def print(self, moment: Any, text: str) -> None:
        *lines, self._line = (self._line + text).replace("\r", "\n").split("\n")
        self.recording.printed += [(Moment(*moment), line) for line in lines if line.strip()]

    def site(self, stack: tuple[Frame, ...]) -> None:
        self.recording.stacks.append(tuple((os.path.realpath(file), line) for file, line in stack))

    def time(self, site: int, moment: Any, seconds: float) -> None:
        segments, self.recording.end = self.recording.segments, Moment(*moment)
        segments.append(
            Segment(segments[-1].end if segments else site, site, self.recording.end, seconds)
        )

    def trace(self, moment: Any) -> None:
        self.recording.traces.append(Moment(*moment))

    def memory(self, moment: Any, kib: float | None) -> None:
        if kib is not None:
            self.recording.heap_kib.append((Moment(*moment), kib))

    def ran(self, marker: int, moment: Any) -> None:
        self.recording.ran.setdefault(self._markers[marker], []).append(Moment(*moment))

    def skipped(self, command: str) -> None:
        self.recording.skipped_commands.append(command)

    def shared_draws(self, graphs: str) -> None:
        self.recording.shared_draws.add(graphs)

    def setting(self, kind: str, text: str) -> None:
        self.recording.settings[text] = kind

    def pass_ends(self, moment: Any) -> None:
        if self.recording.first_pass is None and moment[0]:
            self.recording.first_pass = Moment(*moment)

    def xla_random(self) -> None:
        self.recording.draws_under_xla = True

    def end(self, ending: str, cause: str, moment: Any, peak_kib: float | None) -> None:
        recording = self.recording
        recording.ending, recording.cause = ending, cause
        recording.end, recording.peak_kib = Moment(*moment), peak_kib
