"""Reads the labelled programs. Each is a dict of file names and texts, with marks (see marks.py).

`programs/` has a file for each rule, library and part of Python. In it `=== title` starts a
program, whose first file is `main.py`, and `--- path` starts another file. A `main.py` with no
`import` gets the imports, model and optimizer of `PRELUDE`.
"""

import re
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
CASES = Path(__file__).parents[1] / "cases"
PRELUDE = (
    "import random, numpy as np, tensorflow as tf; "
    "model = tf.keras.Sequential(); optimizer = tf.keras.optimizers.Adam()\n"
)
# Only the cases from `4*` on were labelled for these rules.
SILENT_FAULTS = (
    "traced-side-effect",
    "split-after-reshuffle",
    "random-before-cache",
    "reshuffled-pairing",
    "restarted-iterator",
    "discarded-dataset",
    "dataset-rechained",
    "endless-cache",
    "missing-training-flag",
    "metric-not-reset",
    "frozen-after-compile",
    "ignored-learning-rate",
    "layer-in-call",
)


def programs():
    found = {}
    for path in sorted(PROGRAMS.glob("*/*.txt")):
        _, *parts = re.split(r"^=== (.*)\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for title, text in zip(parts[::2], parts[1::2], strict=True):
            main, *others = re.split(r"^--- (.*)\n", text, flags=re.MULTILINE)
            files = dict(zip(others[::2], others[1::2], strict=True))
            if main.strip():
                files["main.py"] = main if "import " in main else PRELUDE + main
            name = f"{path.parent.name}/{path.stem}: {title}"
            assert name not in found, f"two programs are called {name}"
            found[name] = files
    return found


def cases():
    return {
        f"{folder.parent.name}-{folder.name}": {
            path.relative_to(folder).as_posix(): path.read_text("utf-8")
            for path in sorted(folder.rglob("*"))
            if path.suffix in (".py", ".ipynb", ".txt", ".toml")
        }
        for folder in sorted(CASES.glob("*/*"))
        if folder.name in ("bad", "good")
    }


def unjudged_in(case):
    return () if case.startswith(("4", "5", "6")) else SILENT_FAULTS
