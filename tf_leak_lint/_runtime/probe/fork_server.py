"""The entry that imports TensorFlow once, and forks a process for each job of `verify`.

It reads a job a line, and answers with the process's id and then with its exit status.
"""

import json
import os
import sys
import tempfile
from typing import Any, Dict, Optional

from . import frameworks, passes, patching


def _can_fork() -> bool:
    """A child has only the thread that forked, and would wait for ever on the others."""
    child = os.fork()  # OpenBLAS stops its threads at a fork, and starts them again on demand
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)
    return len(os.listdir("/proc/self/task")) == 1


def _serve(answers: int) -> Optional[Dict[str, Any]]:
    """Returns in each child with its job, and in the server when there are no more."""
    os.write(answers, b"0\n")
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            os.close(answers)
            return dict(json.loads(line))
        os.write(answers, b"%d\n" % child)
        status = os.waitpid(child, 0)[1]
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        os.write(answers, b"%d\n" % code)
    return None


def _start_afresh(job: Dict[str, Any]) -> None:
    for number, path in enumerate((os.devnull, job["stdout"], job["stderr"])):
        os.dup2(os.open(path, os.O_RDWR), number)
    os.environ["TMPDIR"] = tempfile.tempdir = job["folder"]
    for module in ("random", "numpy.random"):  # or all children would draw the same numbers
        (patching.loaded(module, "seed") or bool)()


def main(job: Dict[str, Any]) -> None:
    answers = os.dup(1)
    os.dup2(2, 1)  # a library may print as it is imported
    frameworks.load_keras()
    sys.stdout.flush()
    forked = _serve(answers) if _can_fork() else None
    if forked is None:
        os._exit(0)  # an ordinary exit would wait for the threads that the import started
    _start_afresh(forked)
    passes.main(dict(job, **forked))
