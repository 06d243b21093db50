"""A trial must never cost the user a file."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from tf_leak_lint._runtime.probe.trial import side_effects

PYTHON = os.environ.get("TF_LEAK_LINT_TEST_PYTHON", sys.executable)
SAVES_EVERYTHING = """\
import csv, glob, logging, os, pathlib, pickle, shutil, sqlite3, sys
import h5py, numpy as np, tensorflow as tf

mark = float(sys.argv[1])
model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
bias, x = model.layers[0].bias, np.zeros((8, 2), "float32")
module = tf.Module()
module.value = tf.Variable(0.0)
manager = tf.train.CheckpointManager(tf.train.Checkpoint(module=module), "out/checkpoints", 1)
if manager.restore_or_initialize():
    assert module.value.numpy() == 1
    assert open("out/train.log").read().count("started") == 1
    shutil.rmtree("out/logs")
    assert not tf.io.gfile.exists("out/logs")
module.value.assign(mark)
bias.assign([mark])

manager.save()
tf.saved_model.save(module, os.path.abspath("out/saved"))
model.save("out/model.h5")
model.save("out/model.keras")
np.save("out/array.npy", mark)
pathlib.Path("out/note.txt").write_text(str(mark))
logging.FileHandler("out/train.log").emit(logging.makeLogRecord({"msg": "started"}))
with h5py.File("out/table.h5", "a") as table:
    table[str(mark)] = mark
with tf.io.TFRecordWriter("out/rows.tfrecord") as writer:
    writer.write(b"%f" % mark)
tf.function(lambda name: [tf.io.write_file(name, str(mark))][1:])(tf.constant("out/written.txt"))
with tf.summary.create_file_writer("out/logs").as_default() as summaries:
    tf.summary.write("mark", mark, step=0)
with sqlite3.connect("out/runs.db") as database:
    database.execute("create table if not exists runs (mark)")
    database.execute("insert into runs values (?)", (mark,))

module.value.assign(0)
manager.restore_or_initialize()
assert module.value.numpy() == mark and len(glob.glob("out/checkpoints/*.index")) == 1
assert tf.saved_model.load("out/saved").value.numpy() == mark
for name in ("out/model.h5", "out/model.keras"):
    assert tf.keras.models.load_model(name, compile=False)(x)[0, 0] == mark
assert np.load("out/array.npy") == mark
assert open("out/train.log").read().count("started") == len(h5py.File("out/table.h5")) == mark
assert [float(each.numpy()) for each in tf.data.TFRecordDataset("out/rows.tfrecord")] == [mark]
assert float(tf.io.read_file("out/written.txt").numpy()) == mark
assert len(tf.io.gfile.glob("out/logs/events*")) == len(tf.io.matching_files("out/logs/*")) == 1

callbacks = [
    tf.keras.callbacks.ModelCheckpoint("out/best.weights.h5", save_weights_only=True),
    tf.keras.callbacks.CSVLogger("out/history.csv"),
]
model.fit(x, x[:, :1], epochs=4, callbacks=callbacks, verbose=0)
"""
REDIRECTED = """
import sys
from tf_leak_lint._runtime.probe.trial import overlay, python_files
python_files.redirect(overlay.Overlay(sys.argv.pop(1)))
"""
# Applies the operations in its input to the working directory, and prints what each did.
OPERATOR = """
import glob, json, os, pathlib, shutil, sys

def write(mode, name):
    with open(name, mode) as file:
        file.write(mode)

def listing():
    files = [os.path.join(at, name) for at, subs, names in os.walk(".") for name in subs + names]
    return sorted((name, os.path.isfile(name) and open(name).read()) for name in files)

def inside(folder, name):
    home = os.getcwd()
    os.chdir(folder)
    try:
        here = os.path.relpath(os.getcwd(), home)
        return here, sorted(os.listdir()), os.path.exists("../" + name)
    finally:
        os.chdir(home)

def has_parent(name):
    return os.path.isdir(os.path.dirname(os.path.realpath(name)))

OPERATIONS = {
    **{mode: lambda name, _, mode=mode: write(mode, name) for mode in ("w", "a", "x", "r+")},
    "touch": lambda name, _: pathlib.Path(name).touch(),
    "truncate": lambda name, _: os.truncate(name, 1),
    "remove": lambda name, _: os.remove(name),
    "rmdir": lambda name, _: os.rmdir(name),
    "rmtree": lambda name, _: shutil.rmtree(name),
    "makedirs": lambda name, _: os.makedirs(name, exist_ok=True),
    "replace": lambda old, new: new.startswith(old) or old.startswith(new) or os.replace(old, new),
    "copy": lambda old, new: os.path.isfile(old) and shutil.copy2(old, new),
    "symlink": lambda old, new: "/" in new or os.symlink(os.path.abspath("data/x"), new),
    "inside": inside,
}
for operation, first, second in json.load(sys.stdin):
    try:
        done = has_parent(first) and has_parent(second) and OPERATIONS[operation](first, second)
    except OSError:
        done = "fails"
    print(operation, first, second, done, listing(), sorted(glob.glob("*/*")))
"""
OPERATIONS = "w a x r+ touch truncate remove rmdir rmtree makedirs replace copy symlink inside"
NAMES = ["logs", "logs/a", "logs/old", "logs/old/b", "data", "data/x", "new", "new/c", "latest"]


def snapshot(folder):
    return {
        path.relative_to(folder): path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
    }


@pytest.mark.tensorflow
def test_checkpoints_logs_and_saved_models_survive_byte_for_byte(project, commit):
    project.write("train.py", SAVES_EVERYTHING)
    commit()
    subprocess.run([PYTHON, "train.py", "1"], check=True)
    before = snapshot(project.root)
    outcome = project.run("trial", "--python", PYTHON, "--against", "HEAD", "train.py", "2")
    assert outcome.out.startswith("same weights after 4 updates"), outcome
    assert "database" in outcome.err
    assert snapshot(project.root) == before
    assert {"saved_model.pb", "ckpt-1.index", "train.log"} <= {path.name for path in before}


@pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links")
@pytest.mark.parametrize("seed", range(8))
def test_the_program_sees_its_files_as_it_would_without_the_scratch_folder(tmp_path, seed):
    draw = random.Random(seed)
    steps = [[draw.choice(OPERATIONS.split()), *draw.sample(NAMES, 2)] for _ in range(60)]
    folder = tmp_path / "project"

    def operate(prologue, *arguments):
        shutil.rmtree(folder, ignore_errors=True)
        for name in ("logs/a", "logs/old/b", "data/x"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(name)
        (folder / "latest").symlink_to("logs/a")
        before = snapshot(folder)
        command = [sys.executable, "-c", prologue + OPERATOR, *arguments]
        told = subprocess.check_output(command, input=json.dumps(steps), cwd=folder, text=True)
        return told.splitlines(), snapshot(folder) == before

    plain, is_untouched = operate("")
    assert not is_untouched
    redirected, is_untouched = operate(REDIRECTED, tmp_path / "scratch")
    assert is_untouched
    for ours, theirs in zip(redirected, plain, strict=True):
        assert ours == theirs


def run_in_trial(project, commit, source):
    """Gives what the program exits with."""
    project.write("main.py", textwrap.dedent(source))
    project.write("logs/old.txt", "precious")
    commit()
    before = snapshot(project.root)
    outcome = project.run("trial", "--against", "HEAD", "main.py")
    assert snapshot(project.root) == before
    return outcome.out.partition("exited with `")[2].partition("`")[0]


@pytest.mark.tensorflow
def test_workers_share_the_scratch_folder(project, commit):
    source = """
        import multiprocessing, pathlib, sys
        log = pathlib.Path("logs/old.txt")
        if __name__ == "__main__":
            context = multiprocessing.get_context("spawn")
            worker = context.Process(target=log.write_text, args=["new"])
            worker.start()
            worker.join()
            sys.exit(log.read_text())
    """
    assert run_in_trial(project, commit, source) == "new"


@pytest.mark.tensorflow
def test_a_shell_command_removes_nothing(project, commit):
    source = """
        import os, sys
        os.system("rm -rf logs")
        sys.exit(open("logs/old.txt").read())
    """
    assert run_in_trial(project, commit, source) == "precious"


@pytest.mark.tensorflow
@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="there is no /dev/shm")
def test_files_in_shared_memory_survive_and_no_block_is_left(project, commit):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        best, block = Path(folder, "best.npy"), f"{Path(folder).name}-block"
        best.write_text("precious")
        source = f"""
            import shutil, sys
            from multiprocessing.shared_memory import SharedMemory
            shutil.rmtree({folder!r})
            sys.exit(SharedMemory({block!r}, create=True, size=8).name)
        """
        assert run_in_trial(project, commit, source) == block
        assert (best.read_text(), Path("/dev/shm", block).exists()) == ("precious", False)


@pytest.mark.tensorflow
def test_trackers_are_offline_whatever_the_program_asks_for(project, commit):
    project.write("wandb.py", "def init(mode=None):\n    return mode\n")
    source = """
        import os, sys, wandb
        sys.exit(f"{wandb.init(mode='online')} {os.environ['MLFLOW_TRACKING_URI'][:5]}")
    """
    assert run_in_trial(project, commit, source) == "disabled file:"


@pytest.mark.skipif(os.name == "nt", reason="it uses a POSIX shell")
def test_where_the_kernel_does_not_guard_commands_that_may_write_are_skipped(tmp_path):
    (tmp_path / "log").write_text("precious")
    (tmp_path / "main.py").write_text(
        f"import os, subprocess\n"
        f"from {side_effects.__name__} import UserCode, skip_commands\n"
        f"skip_commands(UserCode(), print, False)\n"
        f"os.system('echo > log')\n"
        f"subprocess.run(['rm', 'log'], check=True)\n"
        f"print(subprocess.check_output(['cat', 'log'], text=True))\n"
    )
    told = subprocess.check_output([sys.executable, "main.py"], cwd=tmp_path, text=True)
    assert told.splitlines() == ["echo > log", "rm log", "precious"]
