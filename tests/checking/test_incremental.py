"""After an edit the cache redoes what the edit can change, and little else."""

import json
import random
from pathlib import Path

import pytest

from tests.scratch import AGENT, TRAIN
from tf_leak_lint._checking.checker import Checker
from tf_leak_lint._project.cache_folder import FOLDER_NAME
from tf_leak_lint._source.unit import Unit

PREDICT, BATCH = "return model.predict(x)", "return model.predict_on_batch(x)"
LOAD = "tf.keras.models.load_model('m')"
# Each file is a row of slots, and each slot holds one of its pieces.
SLOTS = {
    "lab/__init__.py": [
        ["from .core import *", "from .core import act, Agent", "from .extra import *"],
        ["", "from .extra import act", "from . import extra"],
    ],
    "lab/core.py": [
        ["import tensorflow as tf", "import tensorflow.compat.v1 as tf", "import torch as tf"],
        ["", "from .extra import *", "from . import extra"],
        ["", f"def make():\n    return {LOAD}", "def make():\n    return None"],
        [f"model = {LOAD}", f"model = {LOAD}", "model = make()", "model = None"],
        ["", f"def make():\n    return {LOAD}"],
        ["STEPS = 2", "STEPS = 5000", "STEPS = len(data)"],
        [
            f"def act(x):\n    {PREDICT}",
            f"def act(x):\n    {BATCH}",
            "def act(x):\n    return helper(x)",
            "def act(x):\n    return print(x)",
            "def act(x):\n    return globals()['helper'](x)",
            f"def act(x, quick=True):\n    if not quick:\n        {PREDICT}",
            f"def act(x, quick=False):\n    if not quick:\n        {PREDICT}",
            "def act(x):\n    return model(x)",
            f"@tf.function\ndef act(x):\n    {BATCH}",
            "",
        ],
        ["", f"def helper(x):\n    {PREDICT}", f"def helper(x):\n    {BATCH}"],
        ["", f"def print(x):\n    {PREDICT}"],
        ["", "def half():\n    return 'float16'", "def spread():\n    return tf.distribute"],
        ["", "def swap():\n    global model\n    model = other()"],
        [
            f"class Agent:\n    def answer(self, x):\n        {PREDICT}",
            f"class Agent:\n    def answer(self, x):\n        {BATCH}",
            f"class Agent:\n    def other(self, x):\n        {PREDICT}",
            "class Agent(Base):\n    pass",
        ],
        ["", "", "", "while True:\n    act(read())", "def (:", "print 'old'"],
    ],
    "lab/extra.py": [
        [
            "import tensorflow as tf",
            "import tensorflow as tf\ntf.compat.v1.disable_eager_execution()",
        ],
        [f"model = {LOAD}", "from .core import model", "from lab import core\ncore.STEPS = 9000"],
        ["", f"def act(x):\n    {PREDICT}", "def act(x):\n    return tf.add(x, 1)"],
        ["", f"def helper(x):\n    {PREDICT}"],
        ["", f"class Base:\n    def answer(self, x):\n        {PREDICT}"],
    ],
    "act.py": [["import lab"], ["while True:\n    lab.act(read())"]],
    "help.py": [["from lab.core import *"], ["for i in range(STEPS):\n    helper(i)"]],
    "serve.py": [
        ["from lab import Agent", "from lab.core import Agent"],
        ["while True:\n    Agent().answer(read())", "def serve():\n    Agent().answer(read())"],
    ],
}
FILLERS = ["", "", "# a note", "\n\n", "# it's keras"]


@pytest.mark.parametrize("seed", range(4))
def test_cached_equals_uncached_after_any_edits(project, seed):
    choose = random.Random(seed)
    files = {name: [slot[0] for slot in slots] for name, slots in SLOTS.items()}
    places = [(name, index) for name, slots in SLOTS.items() for index in range(len(slots))]
    answers, edited = set(), []
    for _ in range(60):
        for name, pieces in files.items():
            project.write(name, "\n".join(pieces) + "\n")
        paths = choose.choice([[], [], [choose.choice(list(SLOTS))]])
        flags = ["--format=json", "--confidence=low", "--jobs=1", *paths]
        cached = project.run(*flags)
        assert cached == project.run(*flags, "--no-cache"), files
        assert cached.status != 2, cached.err
        answers.add(json.dumps(json.loads(cached.out)["findings"]))
        if edited and choose.random() < 0.35:  # or one broken piece would hide all later edits
            name, index = edited.pop(choose.randrange(len(edited)))
            piece = SLOTS[name][index][0]
        else:
            name, index = choose.choice(places)
            piece = choose.choice(SLOTS[name][index])
            edited.append((name, index))
        files[name][index] = f"{choose.choice(FILLERS)}\n{piece}"
    assert len(answers) > 8


@pytest.fixture
def work(monkeypatch):
    """The names of the files that are parsed, and of those that are evaluated."""
    parsed, evaluated = [], []
    lower, analyse = Unit._lower, Checker._analyse
    monkeypatch.setattr(Unit, "_lower", lambda unit: parsed.append(unit.path.stem) or lower(unit))
    monkeypatch.setattr(
        Checker,
        "_analyse",
        lambda self, unit: evaluated.append(unit.path.stem) or analyse(self, unit),
    )
    return parsed, evaluated


SHARED = """\
import tensorflow as tf

SCALE = 2


def first(x):
    return tf.square(x)


def second(x):
    return x * SCALE
"""


@pytest.mark.parametrize(
    ("text", "parsed", "evaluated"),
    [
        ("# About.\n\n" + SHARED.replace("(x)\n", "(x)  # why\n    # more\n"), [], []),
        (SHARED + "\n\ndef third(x, y=1):\n    import os\n", ["shared"], ["shared"]),
        (SHARED.replace("def first", "def zero(): pass\ndef first"), ["shared"], ["shared"]),
        (SHARED.replace("x * SCALE", "x + SCALE"), ["shared"], ["shared", "two"]),
        (SHARED.replace("def first(x)", "def first(x, y=1)"), ["shared"], ["one", "shared"]),
        (SHARED.replace("SCALE = 2", "SCALE = 3"), ["shared"], ["one", "shared", "two"]),
    ],
    ids=["comments", "function added", "function inserted", "body", "header", "top level"],
)
def test_an_edit_costs_only_what_it_can_change(project, work, text, parsed, evaluated):
    project.write("shared.py", SHARED)
    project.write("one.py", "from shared import first\nfirst(1)\n")
    project.write("two.py", "import shared\nshared.second(1)\n")
    project.write("idle.py", "import shared\n")
    project.run()
    project.write("shared.py", text)
    for expected in ((parsed, evaluated), ([], [])):
        for names in work:
            names.clear()
        assert project.sites("--with-importers", "shared.py") == []
        assert tuple(map(sorted, work)) == expected


def test_runs_that_meet_the_imports_in_another_order_keep_each_others_results(project, work):
    project.write("base.py", SHARED)
    project.write("middle.py", "import base\nSIZE = base.SCALE\n")
    project.write("one.py", "import middle\nprint(middle.SIZE)\n")
    project.write("two.py", "import base, middle\nprint(base.SCALE, middle.SIZE)\n")
    for name in ("one.py", "two.py", "one.py", "two.py"):
        project.run(name)
    assert work[1] == ["one", "two"]


def test_a_finding_moves_with_its_cause(project, work):
    project.write("train.py", TRAIN)
    project.write("agent.py", AGENT)
    project.run()
    project.write("agent.py", "# About.\n" + AGENT)
    assert [found["cause"]["line"] for found in project.findings()] == [10]
    assert work[0].count("train") == 1


def test_an_import_is_parsed_only_when_a_name_of_it_is_needed(project, work):
    project.write("lab/__init__.py", "from .agent import Agent\nfrom .unused import other\n")
    project.write("lab/agent.py", AGENT)
    project.write("lab/unused.py", "def other(): ...\n")
    project.write("train.py", TRAIN.replace("agent import Agent", "lab import Agent, other"))
    project.write("plain.py", "print('no framework in reach')\n")
    assert len(project.sites("--no-cache", "train.py", "plain.py")) == 1
    assert sorted(work[0]) == ["__init__", "agent", "train"]


@pytest.mark.parametrize("names", ["*", "step_{n}"])
def test_the_cache_of_a_package_that_re_exports_grows_linearly(project, names):
    def size(folder, count):
        exports = [f"from .part_{n} import {names.format(n=n)}\n" for n in range(count)]
        project.write(f"{folder}/lab/__init__.py", "".join(exports))
        for n in range(count):
            step = f"def step_{n}(x):\n    return lab.step_0(x) if x else tf.add(x, {n})\n"
            project.write(
                f"{folder}/lab/part_{n}.py", f"import tensorflow as tf\nimport lab\n{step}"
            )
        project.run("--jobs=1", "--cache-dir", f"{folder}/{FOLDER_NAME}", folder)
        return sum(file.stat().st_size for file in Path(folder, FOLDER_NAME).glob("*/*"))

    assert size("large", 100) <= 12 * size("small", 10)
