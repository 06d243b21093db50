"""Bring the probe into the Python processes that a program forks or starts."""

import json
import os
from typing import Any, Callable, Dict

from .patching import Patches, guarded
from .program import PROBE_FOLDER

JOB_VARIABLE = "TF_LEAK_LINT_JOB"
_STARTUP_FOLDER = os.path.join(PROBE_FOLDER, "startup")


def on_fork(restart: Callable[[], None], patches: Patches) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: guarded(restart))
    else:  # Python 3.6
        patches.follow(os, "fork", lambda _, pid: None if pid else restart())


def environment(job: Dict[str, Any], entry: str = "watch") -> Dict[str, str]:
    """The variables under which a new interpreter calls the entry's `start_in_worker`."""
    job_file = os.path.join(job["folder"], "worker-job.json")
    with open(job_file, "w", encoding="utf-8") as stream:
        shared = {name: job[name] for name in ("folder", "root", "lines", "started") if name in job}
        json.dump({"entry": entry, **shared}, stream)
    paths = filter(None, [_STARTUP_FOLDER, os.environ.get("PYTHONPATH")])
    return {JOB_VARIABLE: job_file, "PYTHONPATH": os.pathsep.join(paths)}
