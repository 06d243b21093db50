"""Make the report from the recordings of all processes and the static findings."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._evidence.figures import listed
from tf_leak_lint._runtime.profiling import gate, timing
from tf_leak_lint._runtime.profiling.attribution import Attribution
from tf_leak_lint._runtime.profiling.entries import EntryMaker
from tf_leak_lint._runtime.profiling.holder_entries import HolderEntries
from tf_leak_lint._runtime.profiling.memory_trend import Growth, steps_between
from tf_leak_lint._runtime.profiling.merging import merged
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import Memory, Place, Process, Report
from tf_leak_lint._runtime.profiling.static_check import StaticCheck
from tf_leak_lint._runtime.profiling.summary import summarize
from tf_leak_lint._runtime.profiling.time_split import TimeSplit, has_steps
from tf_leak_lint._runtime.profiling.writers import Writers

_SIGNAL_NAMES = {
    "traces": "traces",
    "nodes": "graph nodes",
    "arguments": "changing arguments",
    "seeds": "the kernels of random ops",
    "buffers": "the buffers of tf.data",
    "models": "models",
    "optimizers": "optimizers",
    "xla": "XLA compilations",
}
_VERSIONS = ("python", "tensorflow", "keras", "backend")
_MOST_PROCESSES = 32


class Circumstances(NamedTuple):
    command: list[str]
    ending: str
    seconds: float
    free_kib: float | None
    budget_kib: float | None
    watched: list[Place]  # the lines that the probe counted
    children: dict[int, list[str]]  # the commands of the processes that were seen from outside
    rerun: list[str] | None = None  # the arguments that name the program and its interpreter
    has_failed: bool = False
    is_part: bool = False  # of a program, most of whose code it has nothing to do with


def make_report(
    run: Circumstances, recordings: list[Recording], check: StaticCheck, outline: Outline
) -> Report:
    files = list(
        dict.fromkeys([*(at for each in recordings for at in each.files), *outline.cells()])
    )
    ran = {at.path for each in recordings for stack, _ in each.seconds_by_stack for at in stack}
    versions = {name: _version(recordings, name) for name in _VERSIONS}
    check.use_versions(versions)
    check.add(Path(file) for file in files if file in ran or not run.is_part)
    findings = [
        timing.checked_finding(finding, run.watched, recordings, outline)
        for finding in check.findings
    ]
    if run.is_part:
        findings = [
            each for each in findings if each.status == "reached" or each.times_reached == 0
        ]
    reached = [each.times_reached or int(each.status != "not-reached") for each in findings]
    maker = EntryMaker(outline, [each.finding for each in findings])
    holders = HolderEntries(outline, Writers(outline, files), maker)
    accounts = [Attribution(each, outline, maker, holders).account(reached) for each in recordings]
    entries = merged([entry for account in accounts for entry in account.entries], recordings)
    for entry in entries:
        entry.suppressed = check.silences(entry)
        if entry.finding is not None:
            findings[entry.finding].status = "confirmed"
    processes = [
        _process(recording, account.growth, run.free_kib)
        for recording, account in zip(recordings, accounts, strict=True)
        if recording.is_main or account.entries or recording.snapshot["stacks"]
    ]
    worst = entries[0].pids[0] if entries else max(recordings, key=lambda each: each.steps).pid
    processes.sort(key=lambda each: (each.role != "main", each.pid != worst))
    measured = {each.pid for each in recordings}
    missed = [
        Process(pid, "worker", command, False)
        for pid, command in run.children.items()
        if pid not in measured
    ]
    report = Report(
        command=run.command,
        python=versions["python"],
        tensorflow=versions["tensorflow"],
        keras=versions["keras"],
        backend=versions["backend"],
        ending=run.ending,
        seconds=round(run.seconds, 1),
        steps=sum(each.steps for each in recordings) or None,
        entries=entries,
        memory=next((each for each in processes if each.pid == worst), processes[0]).memory,
        processes=processes[:_MOST_PROCESSES] + missed[:_MOST_PROCESSES],
        findings=findings,
        notes=[*_notes(recordings, missed), *check.notes],
    )
    gate.judge(report, recordings, run.budget_kib, run.free_kib)
    if not run.has_failed or any(map(has_steps, recordings)):  # else it was all set-up
        TimeSplit(report, outline, run.free_kib).fill(recordings)
    fixable = [n for n, each in enumerate(findings) if each.finding in check.fixable]
    report.summary = summarize(report, fixable, run.rerun)
    if run.has_failed and not report.time and not report.summary.next_step:
        report.summary.text = f"The program {run.ending} before its steps could be measured."
    return report


def _version(recordings: list[Recording], name: str) -> str | None:
    return next(filter(None, (each.snapshot["versions"].get(name) for each in recordings)), None)


def _process(recording: Recording, growth: Growth | None, free_kib: float | None) -> Process:
    role = "main" if recording.is_main else "worker"
    memory = _memory(recording, growth, free_kib)
    command = recording.snapshot["command"]
    return Process(recording.pid, role, command, True, recording.steps or None, memory)


def _memory(recording: Recording, growth: Growth | None, free_kib: float | None) -> Memory | None:
    samples = recording.samples
    if not samples or samples[0].resident is None:
        return None
    signal = growth.signal if growth else "resident" if samples[0].heap is None else "heap"
    series = [(sample.time, round(getattr(sample, signal))) for sample in samples]
    memory = Memory(signal, series, growth is not None, None, None)
    memory.peak_heap_kib = round(max(sample.heap or 0 for sample in samples)) or None
    memory.peak_resident_kib = round(max(sample.resident or 0 for sample in samples))
    if growth is None:
        return memory
    memory.kib_per_second = round(growth.kib_per_second, 1)
    memory.seconds_left = None if free_kib is None else round(free_kib / growth.kib_per_second)
    steps = steps_between(samples, growth.start, growth.end)
    memory.kib_per_step = round(growth.kib / steps, 2) if steps > 1 else None
    return memory


def _notes(recordings: list[Recording], missed: list[Process]) -> list[str]:
    snapshots = [each.snapshot for each in recordings]
    faults = dict.fromkeys(fault for each in snapshots for fault in each["faults"])
    notes = [f"The probe had a fault and may have missed events: {fault}" for fault in faults]
    missing = {name for each in snapshots for name, on in each["available"].items() if not on}
    if names := [text for name, text in _SIGNAL_NAMES.items() if name in missing]:
        notes.append(f"Unavailable on this TensorFlow: {', '.join(names)}.")
    if any(each.samples and each.samples[0].heap is None for each in recordings):
        notes.append(
            "This C library does not tell the heap in use, so the memory verdict rests on "
            "resident memory and is weaker."
        )
    if any(each["overflowed"] for each in snapshots):
        notes.append("The program has more lines than the probe keeps; the later ones were missed.")
    if missed:
        named = [f"{each.pid} (`{shlex.join(each.command)[:80]}`)" for each in missed[:5]]
        named += [f"{len(missed) - 5} more"] if len(missed) > 5 else []
        notes.append(
            f"Not measured: process {listed(named)}. The probe reaches only Python 3.6 or later, "
            "started without -E, -I or -S and with the program's environment."
        )
    return notes
