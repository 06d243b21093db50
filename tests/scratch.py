"""A scratch project to run the hosts in, and small programs to put in it."""

import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tf_leak_lint._hosts.cli import main

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "tf_leak_lint"]

HEADER = """\
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.layers.Dense(2)])
"""
# TFL203 at line 6, column 14.
LEAK = (
    HEADER
    + """\
while True:
    state = observe()[None]
    values = model.predict(state)
"""
)
CLEAN = LEAK.replace("predict", "predict_on_batch")
# The loop of TRAIN drives line 9 of AGENT, and the finding sits on line 6 of TRAIN.
AGENT = """\
import tensorflow as tf


class Agent:
    def __init__(self):
        self.model = tf.keras.Sequential([tf.keras.layers.Dense(2)])

    def answer(self, state):
        return self.model.predict(state)
"""
TRAIN = """\
from agent import Agent

agent = Agent()
while True:
    state = observe()[None]
    agent.answer(state)
"""


def notebook(*cells, metadata=None, **layout):
    """The text of a notebook. A string is a code cell."""
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(True)}
        if isinstance(cell, str)
        else cell
        for cell in cells
    ]
    document = {"cells": cells, "metadata": metadata or {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, **{"indent": 1, **layout}) + "\n"


class Outcome(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode().replace("\r\n", "\n")


class Project:
    """The working directory of a test."""

    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, table, folder="."):
        self.write(f"{folder}/pyproject.toml", f"[tool.tf-leak-lint]\n{table}\n")

    def run(self, *arguments, stdin=b""):
        """The command, in this process."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        ):
            status = main(list(arguments))
        return Outcome(status, out.buffer.getvalue(), err.buffer.getvalue().decode())

    def findings(self, *arguments, stdin=b""):
        outcome = self.run("check", "--format", "json", *arguments, stdin=stdin)
        assert outcome.status in (0, 1), outcome.err
        return json.loads(outcome.out)["findings"]

    def sites(self, *arguments):
        return [
            (found["path"], found["line"], found["code"]) for found in self.findings(*arguments)
        ]

    def tool(self, *command, stdin="", env=None):
        """A Python module, in a process of its own."""
        return subprocess.run(
            [sys.executable, "-m", *command],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.root,
            env=env,
            timeout=600,
        )

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True).stdout
