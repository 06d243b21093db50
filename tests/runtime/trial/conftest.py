import json
import os
import subprocess
import sys

import pytest

from tf_leak_lint._hosts.commands import trial as command
from tf_leak_lint._runtime.interpreter import Interpreter
from tf_leak_lint._runtime.trial.runner import Runner

PYTHON = os.environ.get("TF_LEAK_LINT_TEST_PYTHON", sys.executable)
FORK_SERVER = """
import json, os, runpy, signal, sys
answers = os.dup(1)
os.dup2(2, 1)
import tensorflow as tf
tf.keras.Model
for line in sys.stdin:
    folder, arguments, scratch = json.loads(line)
    if os.fork() == 0:
        os.setsid()
        signal.alarm(300)
        os.chdir(folder)
        for number in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
        os.environ["TMPDIR"] = sys.modules["tempfile"].tempdir = scratch
        sys.argv, sys.path[0] = arguments, os.path.dirname(arguments[0])
        runpy.run_path(arguments[0], run_name="__main__")
    os.write(answers, b"%d\\n" % os.wait()[1])
"""


@pytest.fixture(scope="session")
def fork_server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([PYTHON, "-c", FORK_SERVER], text=True, bufsize=1, **pipes) as server:
        yield server


@pytest.fixture
def trial(project, fork_server, monkeypatch):
    """The command, with each run forked from one import of TensorFlow. Gives its JSON too."""

    def supervise(_runner, label, probe, folder):
        call.runs.append(label)
        print(json.dumps([os.getcwd(), probe[1:], str(folder / "tmp")]), file=fork_server.stdin)
        return f"ended with {fork_server.stdout.readline().strip()}"

    def call(*arguments):
        report = project.root.parent / "trial.json"
        outcome = project.run("trial", "--json", str(report), *arguments)
        assert report.exists(), outcome.err
        return outcome, json.loads(report.read_text("utf-8"))

    call.runs = []
    monkeypatch.setattr(Runner, "_supervise", supervise)
    monkeypatch.setattr(command, "choose_interpreter", lambda *_: Interpreter(PYTHON, "", True))
    return call


@pytest.fixture
def commit(project):
    def commit_all():
        project.git("init", "-q")
        project.git("add", "-A")
        project.git("commit", "-qm", "Before")

    return commit_all
