"""The time and the verdict of `run` and of general profilers, on leaking and on slow programs.

Each program marks its guilty line with `# cause` or `# bounded`. A tool's verdict is the line that
it puts first. For tracemalloc and memray that is the program's own line that allocated most of
the memory at the peak. For py-spy it is the program's own line in most samples, once with the
threads that run and once with the idle ones too. Time is CPU time, the tool's report included,
against plain `python`. The interpreter needs memray, and py-spy must be on the PATH.
Linux only.
"""

from __future__ import annotations

import argparse
import json
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

RUNS = Path(__file__).parents[1] / "tests" / "samples" / "runs"
PROGRAMS = (
    "tensorflow/callback_keeps_predictions.py",
    "tensorflow/cache_without_end.py",
    "slow/callback.py",
    "slow/decoding_each_epoch.py",
    "slow/sequence.py",
)
# Both profilers start after the imports, which would otherwise take most of their time.
START = """
import collections, json, runpy, sys
import tensorflow as tf
tf.keras.Model
if "matplotlib" in open(sys.argv[1]).read():
    import matplotlib.pyplot
program, lines = sys.argv[1], collections.Counter()
"""
END = """
json.dump({"entries": [{"line": line} for line, _ in lines.most_common(1)]}, open("out.json", "w"))
"""
TRACEMALLOC = """
import tracemalloc
tracemalloc.start(25)
kept = runpy.run_path(program, run_name="__main__")
snapshot = tracemalloc.take_snapshot()
tracemalloc.stop()
for each in snapshot.statistics("traceback"):
    for frame in [frame for frame in each.traceback if frame.filename == program][-1:]:
        lines[frame.lineno] += each.size
"""
MEMRAY = """
import memray
with memray.Tracker("out.bin", file_format=memray.FileFormat.AGGREGATED_ALLOCATIONS):
    kept = runpy.run_path(program, run_name="__main__")
for each in memray.FileReader("out.bin").get_high_watermark_allocation_records():
    own = [line for _, file, line in each.stack_trace() if file == program]
    lines[own[0] if own else None] += each.size
"""
PY_SPY = ["py-spy", "record", "--format", "raw", "--output", "stacks.txt", "--nonblocking"]


def sampled_most(stacks: Path, program: Path) -> int | None:
    """Imports are left out, as `run` leaves them out."""
    lines: Counter[int] = Counter()
    for row in stacks.read_text().splitlines():
        own = re.findall(rf"\({re.escape(program.name)}:(\d+)\)", row)
        if own and "importlib" not in row:
            lines[int(own[-1])] += int(row.rpartition(" ")[2])
    return max(lines, key=lines.__getitem__, default=None)


def measure(command: list[str], program: Path, field: str) -> tuple[float, int | None]:
    """The CPU seconds, and the first line."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(program, folder)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([*command, program.name], cwd=folder, capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        result, stacks = Path(folder, "out.json"), Path(folder, "stacks.txt")
        if done.returncode and not stacks.exists():  # py-spy may fail to reap its child
            sys.exit(f"{program.name} exited with {done.returncode}:\n{done.stderr[-2000:]}")
        entries = json.loads(result.read_text())[field] if result.exists() else []
        if stacks.exists():
            entries = [{"line": sampled_most(stacks, program)}]
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, entries[0]["line"] if entries else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="an interpreter with TensorFlow 2")
    parser.add_argument("programs", nargs="*", type=Path, default=[RUNS / at for at in PROGRAMS])
    options = parser.parse_args()
    run = [sys.executable, "-m", "tf_leak_lint", "run", "--json", "out.json"]
    for_time = {
        "py-spy": [*PY_SPY, "--", options.python],
        "py-spy --idle": [*PY_SPY, "--idle", "--", options.python],
    }
    for_memory = {
        "tracemalloc": [options.python, "-c", START + TRACEMALLOC + END],
        "memray": [options.python, "-c", START + MEMRAY + END],
    }
    for program in options.programs:
        lines = enumerate(program.read_text().splitlines(), 1)
        marked = [n for n, text in lines if re.search(r"# (cause|bounded)(?!: retraces)", text)]
        is_slow = "slow" in f"{program.parent.name}/{program.name}"
        field, tools = ("time", for_time) if is_slow else ("entries", for_memory)
        plain, _ = measure([options.python], program, field)
        print(f"{program.name}: {plain:.1f} s, caused by line {marked[0]}")
        for name, command in {"run": [*run, "--python", options.python], **tools}.items():
            seconds, line = measure(command, program, field)
            verdict = "that line" if line in marked else f"line {line}" if line else "no line"
            # py-spy does not always wait for its child, whose time is then not counted.
            time = "" if name.startswith("py-spy") else f"{seconds / plain:.2f}x"
            print(f"  {name:14} {time:>6}  {verdict}", flush=True)


if __name__ == "__main__":
    main()
