"""The time and the verdict of `run`, tracemalloc and memray on the same leaking programs.

Each program marks the line that holds its memory with `# cause` or `# bounded`. A tool's verdict is
the line that it puts first: for the profilers, the program's own line that allocated most of the
memory at the peak. Time is CPU time, the tool's report included, against plain `python`. The
interpreter needs matplotlib and memray. Linux only.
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
from pathlib import Path

RUNS = Path(__file__).parents[1] / "tests" / "samples" / "runs" / "tensorflow"
PROGRAMS = (
    "callback_keeps_predictions.py",
    "small_retrace_big_list.py",
    "cache_without_end.py",
    "figures_left_open.py",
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


def measure(command: list[str], program: Path) -> tuple[float, int | None]:
    """The CPU seconds, and the first line."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(program, folder)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([*command, program.name], cwd=folder, capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode:
            sys.exit(f"{program.name} exited with {done.returncode}:\n{done.stderr[-2000:]}")
        result = Path(folder, "out.json")
        entries = json.loads(result.read_text())["entries"] if result.exists() else []
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, entries[0]["line"] if entries else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="an interpreter with TensorFlow 2")
    parser.add_argument("programs", nargs="*", type=Path, default=[RUNS / at for at in PROGRAMS])
    options = parser.parse_args()
    run = [sys.executable, "-m", "tf_leak_lint", "run", "--json", "out.json"]
    tools = {
        "run": [*run, "--python", options.python],
        "tracemalloc": [options.python, "-c", START + TRACEMALLOC + END],
        "memray": [options.python, "-c", START + MEMRAY + END],
    }
    for program in options.programs:
        lines = enumerate(program.read_text().splitlines(), 1)
        marked = [n for n, text in lines if re.search(r"# (cause|bounded)(?!: retraces)", text)]
        plain, _ = measure([options.python], program)
        print(f"{program.name}: {plain:.1f} s, held at line {marked[0]}")
        for name, command in tools.items():
            seconds, line = measure(command, program)
            verdict = "that line" if line in marked else f"line {line}" if line else "no line"
            print(f"  {name:12} {seconds / plain:5.2f}x  {verdict}", flush=True)


if __name__ == "__main__":
    main()
