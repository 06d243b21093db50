"""Runs `check` on each project in a folder."""

import json
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# Puts one source tree ahead of whatever is installed.
LAUNCH = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("tf_leak_lint", run_name="__main__")
"""


def findings_in(project, tree=CHECKOUT, paths=(".",)):
    if not Path(project).is_dir():
        sys.exit(f"{project} is missing: benchmarks/corpus/README.md says what it should hold")
    arguments = ["check", "--format", "json", "--no-cache", *paths]
    command = [sys.executable, "-I", "-c", LAUNCH, str(tree), *arguments]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{project}: exit {done.returncode}\n{done.stderr}")
    return json.loads(done.stdout)["findings"]


def projects_in(folders):
    return [path for folder in folders for path in sorted(Path(folder).iterdir()) if path.is_dir()]
