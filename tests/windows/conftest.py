import os
import shutil
import subprocess

import pytest

from tests.scratch import ROOT, Outcome


class Windows:
    """Windows's own CPython under Wine, with the working tree's code."""

    def __init__(self, python, bytecode):
        self.python = ["wine", python]
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
            "LC_ALL": "C.UTF-8",  # how Wine reads the names of files
            "WINEDEBUG": "-all",
            "PYTHONPATH": self.path(ROOT),
            "PYTHONPYCACHEPREFIX": self.path(bytecode),
        }

    @staticmethod
    def path(path):
        return "Z:" + str(path).replace("/", "\\")

    def run(self, *arguments, stdin=b""):
        """Python, in the working directory. Its streams are pipes, in code page 1252."""
        done = subprocess.run(
            [*self.python, *arguments],
            input=stdin,
            capture_output=True,
            env=self.environment,
            timeout=600,
        )
        return Outcome(done.returncode, done.stdout, done.stderr.decode("cp1252", "replace"))

    def command(self, *arguments, stdin=b""):
        return self.run("-m", "tf_leak_lint", *arguments, stdin=stdin)


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    python = os.environ.get("TF_LEAK_LINT_WINDOWS_PYTHON")
    if not shutil.which("wine"):
        pytest.skip("Wine is not installed")
    if not python:
        pytest.skip("TF_LEAK_LINT_WINDOWS_PYTHON names no python.exe; .ci/run installs one")
    windows = Windows(python, tmp_path_factory.mktemp("bytecode"))
    # Wine's services would inherit a test's pipes, and each run would wait for them to leave.
    command = [*windows.python, "-c", "print(flush=True); input()"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=windows.environment,
    ) as keeper:
        while keeper.stdout.readline().strip():
            pass
        yield windows
        keeper.stdin.write(b"\n")
