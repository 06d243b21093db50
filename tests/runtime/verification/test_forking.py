"""Programs forked from one import must be judged as fresh processes are."""

import sys

import pytest

from tf_leak_lint._runtime.verification.forking import ForkingSandbox
from tf_leak_lint._runtime.verification.sandbox import Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
LOOP = "\nfor step in range(50):\n    pass\n"
# It stands in for a slow import, and tells which process made it.
LIBRARY = "import os, random\nprint('a banner')\nimporter = os.getpid()\nseen = []\n"
WAS_FORKED = "import os, tensorflow\nprint(tensorflow.importer != os.getpid())"


@pytest.fixture
def outcomes(workspace):
    def run_each(*sources, library=LIBRARY, limits=None):
        workspace.write("site/tensorflow.py", library)
        environment = {"PYTHONPATH": str(workspace.folder / "site")}
        sandbox = ForkingSandbox(sys.executable, environment, limits)
        paths = [workspace.write(f"{n}.py", source + LOOP) for n, source in enumerate(sources)]
        with sandbox.serving():
            return [sandbox.run("passes", {"script": str(each), "arguments": []}) for each in paths]

    return run_each


def test_programs_share_the_import_and_nothing_else(outcomes):
    source = (
        "import random, tempfile, tensorflow\ntensorflow.seen.append(1)\n"
        "print(len(tensorflow.seen), random.random(), tempfile.gettempdir())"
    )
    forked, *runs = outcomes(WAS_FORKED, source, source)
    first, second = (run.stdout.split() for run in runs)
    assert forked.stdout == "True" and forked.result is not None
    assert first[0] == second[0] == "1" and first[1] != second[1] and first[2] != second[2]


def test_an_import_that_starts_a_thread_is_neither_forked_nor_waited_for(outcomes, tmp_path):
    thread = (
        "import pathlib, threading\n"
        "def outlive():\n"
        "    threading.main_thread().join()\n"
        f"    pathlib.Path({str(tmp_path / 'waited')!r}).touch()\n"
        "threading.Thread(target=outlive).start()\n"
    )
    assert outcomes(WAS_FORKED, library=LIBRARY + thread)[0].stdout.endswith("False")
    assert not (tmp_path / "waited").exists()


def test_an_import_that_fails_is_reported_by_the_program(outcomes):
    (outcome,) = outcomes("import tensorflow", library="raise ImportError('no libcudart')")
    assert outcome.raised and outcome.stderr.endswith("no libcudart")


@pytest.mark.parametrize(
    ("source", "failure", "error"),
    [
        ("1 / 0", "exited with status 1", "ZeroDivisionError"),
        ("import os; os.abort()", "was killed by SIGABRT", ""),
        ("import time; kept = b'x' * 2**28; time.sleep(600)", "was stopped at 128 MiB", ""),
    ],
)
def test_a_program_that_fails_says_how_and_the_next_is_forked(outcomes, source, failure, error):
    broken, following = outcomes(source, WAS_FORKED, limits=Limits(memory_mib=128))
    assert (broken.result, broken.failure) == (None, failure) and error in broken.stderr
    assert following.stdout == "True"
