"""What `run` found. The fields are those of the JSON report, which `docs/run.md` describes."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from tf_leak_lint._checking.finding import Finding

VERSION = 1


class Place(NamedTuple):
    path: str  # absolute; a notebook's cell has a name of its own, which `Outline` knows
    line: int


@dataclass
class Argument:
    name: str
    kind: str  # "Python float", "shape", "length", "dict keys" or "Settings object"
    values: int  # distinct ones
    examples: list[str]


@dataclass
class GrowthEntry:
    """A line that keeps growing, or that fills a bounded buffer."""

    path: str
    line: int
    source: str
    kind: str
    message: str
    events: int = 0
    traces: int | None = None
    nodes: int | None = None
    seconds_lost: float | None = None
    arguments: list[Argument] = field(default_factory=list)
    callers: list[dict[str, Any]] = field(default_factory=list)  # innermost first
    events_by_time: list[tuple[float, int]] = field(default_factory=list)
    finding: int | None = None  # an index into the report's findings
    rule: str | None = None  # the finding's, or else the nearest
    help: str = ""
    cell: int | None = None
    mib: float | None = None  # None only in a report of release 0.1.0
    final_mib: float | None = None  # of a bounded buffer
    holder: str | None = None
    items: int | None = None
    other_writes: list[dict[str, Any]] = field(default_factory=list)
    kib_by_time: list[tuple[float, int]] = field(default_factory=list)
    kib_per_step: float | None = None
    events_per_step: float | None = None
    pids: list[int] = field(default_factory=list)
    suppressed: bool = False
    fails: bool = True

    @property
    def is_bounded(self) -> bool:
        return self.final_mib is not None


@dataclass
class Memory:
    signal: str  # "heap" or "resident"
    kib_by_time: list[tuple[float, int]]
    steady: bool
    kib_per_second: float | None  # when steady
    seconds_left: float | None  # when steady
    kib_per_step: float | None = None  # when steady
    peak_heap_kib: int | None = None
    peak_resident_kib: int | None = None


@dataclass
class Process:
    pid: int
    role: str  # "main" or "worker"
    command: list[str]
    measured: bool
    steps: int | None = None
    memory: Memory | None = None


@dataclass
class CheckedFinding:
    finding: Finding
    status: str  # "confirmed", "reached", "not-reached" or "not-seen"
    times_reached: int | None  # None where it cannot be counted, as in traced code
    seconds: float | None = None
    share: float | None = None  # of the run
    in_traced_code: bool = False


@dataclass
class InputWait:
    path: str
    cell: int | None
    line: int
    seconds: float
    share: float
    is_producer: bool  # the line makes the input; otherwise it waits for it


@dataclass
class TimeEntry:
    """The time of one kind of work on one line."""

    path: str
    cell: int | None
    line: int
    source: str
    kind: str
    message: str
    help: str
    seconds: float = 0
    share: float = 0
    finding: int | None = None  # an index into the report's findings


@dataclass
class TimeShare:
    kind: str
    seconds: float
    share: float


@dataclass
class Summary:
    topic: str  # "memory" or "time"
    text: str
    next_step: str | None


@dataclass
class Report:
    command: list[str]
    python: str | None
    tensorflow: str | None  # None if the program never imported it
    ending: str
    seconds: float
    entries: list[GrowthEntry]
    memory: Memory | None
    findings: list[CheckedFinding]
    notes: list[str]
    keras: str | None = None
    backend: str | None = None
    steps: int | None = None
    seconds_per_step: float | None = None
    input_wait: InputWait | None = None
    processes: list[Process] = field(default_factory=list)
    verdict: str | None = None  # "clean", "grows" or "inconclusive"
    interpreter: str | None = None  # its path, and why it was chosen
    summary: Summary | None = None
    time: list[TimeEntry] = field(default_factory=list)
    time_by_kind: list[TimeShare] = field(default_factory=list)
    outside_steps: TimeEntry | None = None  # the costliest line before and after them

    @property
    def has_framework(self) -> bool:
        return bool(self.tensorflow or self.keras)

    @property
    def period(self) -> tuple[float, float]:
        """From the import of the framework to the end."""
        times = [time for time, _ in self.memory.kib_by_time] if self.memory else []
        return min(times, default=0), self.seconds

    def as_json(self) -> dict[str, Any]:
        document = {"version": VERSION, **asdict(self)}
        document["findings"] = [{**each.pop("finding"), **each} for each in document["findings"]]
        return document


def where(path: str, cell: int | None, line: int) -> str:
    return f"{path}:{line}" if cell is None else f"{path}:cell {cell}:{line}"
