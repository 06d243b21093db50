"""Start the probe in a worker, and then the `sitecustomize` that this one hides.

Any Python that the program starts imports this file, so it must also compile on Python 2.
"""

import os
import sys


def _start_probe(probe_folder):  # type: ignore[no-untyped-def]
    path = os.path.join(probe_folder, "boot.py")
    boot = vars(type(sys)("_tf_leak_lint_boot"))
    boot["__file__"] = path
    with open(path, "rb") as stream:
        exec(compile(stream.read(), path, "exec"), boot)
    entry, job = boot["load"](os.environ["TF_LEAK_LINT_JOB"], "_tf_leak_lint_worker")
    entry.start_in_worker(job)
    sys.modules["_tf_leak_lint_worker.program"].give_way_at_start_up()


_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
try:
    if sys.version_info[:2] >= (3, 6):
        _start_probe(os.path.dirname(_folder))  # type: ignore[no-untyped-call]
except Exception:
    pass  # the report names the process as one that was not measured

_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _this
