"""Start the probe in a worker, and then the `sitecustomize` that this one hides.

Any Python that the program starts imports this file, so it must also compile on Python 2.
"""

import os
import sys


def _start_probe(probe_folder):  # type: ignore[no-untyped-def]
    import importlib
    import json
    import types

    with open(os.environ["TF_LEAK_LINT_JOB"], "rb") as stream:
        job = json.loads(stream.read())
    package = types.ModuleType("_tf_leak_lint_worker")
    package.__path__ = [probe_folder]
    sys.modules[package.__name__] = package
    importlib.import_module(package.__name__ + ".watch").start_in_worker(job)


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
