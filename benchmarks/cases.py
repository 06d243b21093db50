"""Count the marks of tests/cases that are found, and the false alarms.

python benchmarks/cases.py [GLOB]
"""

import os
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from findings import CHECKOUT

sys.path.insert(0, str(CHECKOUT))

from tests.analysis.labelled import cases, unjudged_in
from tests.analysis.marks import marks_in, mistakes
from tests.scratch import Project


def judge(name, files):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            return mistakes(Project(Path.cwd()), files, unjudged_in(name))
        finally:
            os.chdir(CHECKOUT)


def main(pattern="*"):
    chosen = {name: files for name, files in cases().items() if fnmatch(name, pattern)}
    if not chosen:
        sys.exit(f"no case matches {pattern}")
    marks, errors = Counter(), Counter()
    for name, files in chosen.items():
        marks.update(kind for kind, _ in set(marks_in(files)))
        for mistake in judge(name, files):
            print(f"  {name}: {mistake}")
            errors[mistake.partition(":")[0]] += 1
    found = marks["expect"] - errors["missed"] - errors["low confidence"]
    print(
        f"{len(chosen)} programs: {found} of {marks['expect']} marks found, "
        f"{errors['false alarm']} false alarms, {marks['allow']} `allow` marks"
    )


if __name__ == "__main__":
    main(*sys.argv[1:2])
