"""The programs of `tests/samples/runs/same` print the same with and without the probe."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.tensorflow

SAME = Path(__file__).parents[2] / "samples" / "runs" / "same"
PROGRAMS = sorted(path.name for path in SAME.glob("*.py") if path.name != "common.py")
# Each in a forked worker, so that one import serves them all.
EACH = """
    import contextlib, logging, os, runpy, sys, traceback
    import tensorflow as tf
    tf.keras.Model
    watch = __import__("tf_leak_lint").watch if "WATCH" in os.environ else contextlib.suppress
    for name in sys.argv[1:]:
        if os.fork() == 0:
            with open(name + ".out", "w") as out, contextlib.redirect_stdout(out):
                autograph = logging.StreamHandler(out)
                autograph.addFilter(lambda record: "AutoGraph" in record.getMessage())
                tf.get_logger().addHandler(autograph)
                try:
                    with watch():
                        runpy.run_path(name, run_name="__main__")
                    print("finished")
                except Exception:
                    traceback.print_exc(file=out)
            os._exit(0)
        os.wait()
"""


@pytest.fixture(scope="module")
def folders(new_workspace, runtime):
    if runtime.tensorflow.startswith("1."):
        pytest.skip("needs TensorFlow 2")
    plain, watched = new_workspace(), new_workspace()
    for workspace in (plain, watched):
        shutil.copytree(SAME, workspace.folder, dirs_exist_ok=True)
        workspace.write("each.py", EACH)
    options = {"env": {**os.environ, "PYTHONHASHSEED": "0"}}
    command = [runtime.executable, "each.py", *PROGRAMS]
    subprocess.run(command, cwd=plain.folder, capture_output=True, check=True, **options)
    _, report = watched.run("--python", *command, **options)
    assert report["notes"] == [] and report["steps"]
    return plain.folder, watched.folder


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_output_is_the_same(folders, name):
    plain, watched = ((folder / f"{name}.out").read_text().splitlines() for folder in folders)
    assert plain[-1] == "finished"
    assert watched == plain


def test_it_is_the_same_under_watch(folders, workspace, runtime):
    if runtime.executable != sys.executable:
        pytest.skip("needs tf-leak-lint in the interpreter under test")
    shutil.copytree(SAME, workspace.folder, dirs_exist_ok=True)
    workspace.write("each.py", EACH)
    names = ["introspection.py", "keyword_named_function.py", "resumed_training.py"]
    options = {"env": {**os.environ, "WATCH": "1"}, "capture_output": True, "text": True}
    process = subprocess.run([sys.executable, "each.py", *names], cwd=workspace.folder, **options)
    assert process.stderr.count("watch() ended") == len(names)
    for name in names:
        plain, watched = (at / f"{name}.out" for at in (folders[0], workspace.folder))
        assert watched.read_text() == plain.read_text()
