"""The sample programs, and running them under TensorFlow."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.scratch import ROOT

SAMPLES = ROOT / "tests" / "samples" / "fixes"
PRELUDE = (SAMPLES / "prelude.py").read_text()
PYTHON = os.environ.get("TF_LEAK_LINT_TEST_PYTHON", sys.executable)
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def sections(file):
    """The programs of a file, by the title that follows each `===`."""
    _, *parts = re.split(r"(?m)^=== (.*)\n", (SAMPLES / file).read_text())
    return dict(zip(parts[::2], parts[1::2], strict=True))


def files_of(trap):
    if trap.is_dir():
        return {file.name: file.read_text() for file in trap.iterdir() if file.is_file()}
    return {"main.py": trap.read_text()}


# Each is its files by name. `main.py` is the one that is run.
PROGRAMS = {
    f"{file.stem}: {title}": {"main.py": PRELUDE + code}
    for file in sorted(SAMPLES.glob("*.txt"))
    for title, code in sections(file.name).items()
} | {trap.stem: files_of(trap) for trap in sorted(SAMPLES.glob("traps/[a-z]*"))}


def tensorflow_version():
    """That of the interpreter which runs the programs, or the latest if it has none."""
    ask = "import importlib.metadata as m; print(*(d.version for d in m.distributions() if "
    ask += "d.name.replace('_', '-') in ('tensorflow', 'tensorflow-cpu')))"
    return [*subprocess.check_output([PYTHON, "-c", ask], text=True).split(), "2.21"][0]


def run_all(programs, folder):
    """For each path, `{"line": ...}` with its last line of output, or `{"error": ...}`."""
    results = folder / "results.json"
    command = [PYTHON, Path(__file__).with_name("runner.py"), results, *programs]
    process = subprocess.run(command, capture_output=True, text=True, timeout=1800)
    assert process.returncode == 0, process.stderr
    return dict(zip(programs, json.loads(results.read_text()), strict=True))


def agree(first, second):
    """The same words, and numbers that differ by rounding at most."""
    numbers = zip(_NUMBER.findall(first), _NUMBER.findall(second), strict=False)
    return _NUMBER.sub("", first).split() == _NUMBER.sub("", second).split() and all(
        math.isclose(float(a), float(b), rel_tol=2e-3, abs_tol=1e-5) for a, b in numbers
    )
