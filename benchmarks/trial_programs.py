"""Mend public programs with `trial --apply`, and check the result without the trial's own probe.

    python benchmarks/trial_programs.py CORPUS/github --python TENSORFLOW_PYTHON [--list FILE]

The interpreter needs what fixed_programs.py says. Each program is then run before and after, and
the numbers in its first printed lines must agree.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fixed_programs import run, same_numbers
from labels import folder_name, rows_of

OFFLINE = {"PYTHONPATH": str(Path(__file__).with_name("offline").absolute())}


def findings(command: list[str], program: Path, rule: str) -> int:
    """Those about speed: the rules from TFL501 on are about wrong results."""
    check = [*command, "check", "--no-cache", "--exit-zero", "--format", "json", "--select", rule]
    report = subprocess.check_output([*check, program.name], cwd=program.parent)
    return len(json.loads(report)["findings"])


def breakage(row: dict[str, str], old: Path, new: Path, options: argparse.Namespace) -> str | None:
    lines = int(row["agree"])
    first, second = (run(options.python, each, lines, options.seconds) for each in (old, new))
    if len(second["lines"]) < len(first["lines"]) or (second["error"] and not first["error"]):
        return second["error"] or "it printed less"
    pairs = zip(first["lines"], second["lines"], strict=False)
    return next((f"{a!r} became {b!r}" for (_, a), (_, b) in pairs if not same_numbers(a, b)), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", type=Path)
    parser.add_argument("--python", required=True)
    parser.add_argument("--list", default="runnable_programs.tsv", help="a list in corpus/")
    parser.add_argument("--select", default="TFL1,TFL2,TFL3,TFL4", help="the findings to count")
    parser.add_argument("--command", default="tf-leak-lint")
    parser.add_argument("--only", default="", help="the programs whose path holds this text")
    parser.add_argument("--seconds", type=float, default=60, help="CPU time for each check")
    parser.add_argument("--no-check", action="store_true", help="only run the trials")
    parser.add_argument("--min-mended", type=float, default=0.9)
    options = parser.parse_args()
    command = shlex.split(options.command)
    total = left = broken = 0
    for row in rows_of(options.list):
        source = options.repositories / folder_name(row["repo"]) / row["path"]
        if options.only not in str(source):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            old, new = (
                Path(shutil.copytree(source.parent, Path(scratch, name)), source.name)
                for name in ("old", "new")
            )
            new.with_name("pyproject.toml").write_text('[tool.tf-leak-lint]\ntensorflow = "2.12"\n')
            before = findings(command, new, options.select)
            print(f"\n## {row['repo']} {row['path']}", flush=True)
            trial = [*command, "trial", "--python", options.python, "--apply", new.name]
            subprocess.run(trial, cwd=new.parent, env=os.environ | OFFLINE, check=False)
            after = findings(command, new, options.select)
            is_checked = after < before and not options.no_check
            fault = breakage(row, old, new, options) if is_checked else None
        print(f"## {before} -> {after} findings", f"BROKEN: {fault}" if fault else "", flush=True)
        total, left, broken = total + before, left + after, broken + bool(fault)
    print(f"{total - left} of {total} findings mended, {broken} programs broken")
    return int(broken > 0 or total - left < options.min_mended * total)


if __name__ == "__main__":
    sys.exit(main())
