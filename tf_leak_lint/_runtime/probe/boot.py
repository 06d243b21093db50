"""`python boot.py ENTRY JOB-FILE`: load the probe from its folder and start one of its entries.

The probe and the program share `sys.modules`, and the program may have a `signal.py` of its own.
So this file imports next to nothing until `load` has made sure that each gets its own.
"""

import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))


def load(job_file: str, package_name: str, entry: str = "") -> "tuple[object, dict[str, object]]":
    """Gives the module of the entry, which the job may name, and the job."""
    known, path = set(sys.modules), sys.path[:]
    users = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    hidden = {_FOLDER, *map(os.path.abspath, users)} - {os.path.dirname(os.__file__)}
    sys.path[:] = [each for each in path if os.path.abspath(each) not in hidden]
    try:
        import importlib
        import json

        with open(job_file, encoding="utf-8") as stream:
            job = json.load(stream)
        package = sys.modules[package_name] = type(sys)(package_name)
        package.__path__ = [_FOLDER]
        module = importlib.import_module(f"{package_name}.{entry or job['entry']}")
        program = importlib.import_module(f"{package_name}.program")
    finally:
        sys.path[:] = path
    program.brought_in.update(set(sys.modules) - known)
    return module, job


def main() -> None:
    # Python put this folder first, unless -P or PYTHONSAFEPATH told it not to.
    adds_path = os.path.realpath(sys.path[0]) == os.path.realpath(_FOLDER)
    if adds_path:
        del sys.path[0]
    module, job = load(sys.argv[2], "_tf_leak_lint_probe", sys.argv[1])
    vars(module)["main"](dict(job, adds_path=adds_path))


if __name__ == "__main__":
    main()
