import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tf_leak_lint._runtime.verification.runner import identify

COMMAND = [sys.executable, "-m", "tf_leak_lint"]
EACH_IN_A_WORKER = """
    import os, runpy, sys, traceback
    import {preloaded} as preloaded
    getattr(getattr(preloaded, "keras", None), "Model", None)  # it is loaded on first use
    for name in sys.argv[1:]:
        if os.fork() == 0:
            try:
                kept = runpy.run_path(name, run_name="__main__")
            except Exception:
                traceback.print_exc()
                os._exit(1)
            import atexit
            atexit._run_exitfuncs()
            os._exit(0)
        assert os.wait()[1] == 0, name
"""


@pytest.fixture(scope="session")
def runtime():
    """The TensorFlow under test: that of TF_LEAK_LINT_TEST_PYTHON, or of this interpreter."""
    return identify(os.environ.get("TF_LEAK_LINT_TEST_PYTHON", sys.executable))


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """An interpreter with neither TensorFlow nor tf-leak-lint."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return str(folder / "bin" / "python")


class Workspace:
    """A folder of programs, in which the real command runs."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def write(self, name, source):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return path

    def line_of(self, name, text):
        lines = (self.folder / name).read_text(encoding="utf-8").splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def call(self, *arguments, **options):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=1800,
            **options,
        )

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.folder, text=True, start_new_session=True, **pipes
        )

    def run(self, *arguments, **options):
        """`tf-leak-lint run`: the finished process and its JSON report."""
        process = self.call("run", "--json", "report.json", *arguments, **options)
        assert (self.folder / "report.json").exists(), process.stderr
        return process, self.report()

    def run_each(self, programs, preloaded, *flags):
        """One run, with each program in a forked worker, so that one import serves them all."""
        self.write("each.py", EACH_IN_A_WORKER.format(preloaded=preloaded))
        return self.run(*flags, "each.py", *programs)

    def report(self):
        return json.loads((self.folder / "report.json").read_text(encoding="utf-8"))


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory):
    return lambda: Workspace(tmp_path_factory.mktemp("workspace"))
