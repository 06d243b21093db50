"""The entry for `run`: run the user's program or notebook under a recorder."""

import os
import signal
from typing import Any, Dict

from . import clock, notebook, program, workers
from .patching import guarded
from .recorder import Recorder


def main(job: Dict[str, Any]) -> None:
    clock.count_from(job["started"])
    recorder, parent = Recorder(dict(job, main_pid=os.getpid())), os.getppid()

    def end_with_the_command() -> None:
        """Whoever killed `run` meant the program, and no one is left to stop it."""
        if os.getppid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)

    recorder.on_snapshot = end_with_the_command
    os.environ.update(workers.environment(job))
    guarded(recorder.start)
    recorder.save()
    if job.get("cells") is None:
        program.run_as_main(job, recorder.reach.compile)
    else:
        notebook.run(job, recorder.reach.compile)


def start_in_worker(job: Dict[str, Any]) -> None:
    clock.count_from(job["started"])
    Recorder(job).start()
