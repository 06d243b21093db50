"""Find the interpreter that has TensorFlow, and start the probe in it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tf_leak_lint._errors import UsageError

_BOOT = Path(__file__).parent / "probe" / "boot.py"
_NAMED = "from --python"
_PROJECT_ENVIRONMENTS = (".venv", "venv", "env", ".conda", ".pixi/envs/default")
_HAS_FRAMEWORK = (
    "import importlib.util, sys; "
    "sys.exit(not any(map(importlib.util.find_spec, ('tensorflow', 'keras', 'tf_keras'))))"
)


class Interpreter(NamedTuple):
    path: str
    origin: str  # why this one, such as "the active environment"
    has_framework: bool

    @property
    def description(self) -> str:
        path, here = Path(self.path), Path.cwd()
        return f"{path.relative_to(here) if path.is_relative_to(here) else path} ({self.origin})"

    @property
    def flags(self) -> list[str]:
        """Those with which another command would choose it too."""
        return ["--python", self.path] if self.origin == _NAMED else []

    @property
    def complaint(self) -> str | None:
        if self.has_framework:
            return None
        return (
            f"{self.description} has neither TensorFlow nor Keras. "
            "Name the program's interpreter with `--python`."
        )


def choose_interpreter(name: str | None, script: str | None = None) -> Interpreter:
    """The interpreter for a user's program: the named one, or else the likeliest with TensorFlow.

    If none has it, the likeliest is given all the same, with a `complaint`.
    """
    if name is not None:
        path = find_python(name)
        return Interpreter(path, _NAMED, _has_framework(path))
    candidates: dict[str, str] = {}
    for path, origin in _candidates(Path(script).absolute().parent if script else Path.cwd()):
        if path not in candidates and _has_framework(path):
            return Interpreter(path, origin, True)
        candidates.setdefault(path, origin)
    return Interpreter(*next(iter(candidates.items())), False)


def _candidates(folder: Path) -> Iterator[tuple[str, str]]:
    active, conda = os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")
    # Conda activates its base in every shell, so that one says nothing of the project.
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base"
    for prefix in filter(None, (active, None if is_base else conda)):
        yield from _python_in(Path(prefix), "the active environment")
    for at in (*_project_folders(folder), *_project_folders(Path.cwd())):
        for name in _PROJECT_ENVIRONMENTS:
            yield from _python_in(at / name, "the project's environment")
    yield sys.executable, "the one that runs tf-leak-lint"
    for found in filter(None, map(shutil.which, ("python", "python3"))):
        yield str(Path(found).absolute()), "the first on the PATH"


def _project_folders(folder: Path) -> list[Path]:
    """Up to the root of the project. Above it, as in /tmp, an environment may be anyone's."""
    around = [folder, *folder.parents]
    for marker in (".git", "pyproject.toml", "setup.py", "requirements.txt"):
        for depth, at in enumerate(around, 1):
            if os.path.exists(at / marker):
                return around[:depth]
    return [folder]


def _python_in(prefix: Path, origin: str) -> Iterator[tuple[str, str]]:
    for name in ("bin/python", "Scripts/python.exe", "python.exe"):
        if os.path.isfile(prefix / name):
            yield str((prefix / name).absolute()), origin


def _has_framework(python: str) -> bool:
    """Asks the interpreter, which knows its own path, and imports neither."""
    try:
        answer = subprocess.run(
            [python, "-c", _HAS_FRAMEWORK],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError:
        return False
    return answer.returncode == 0


def find_python(name: str | None) -> str:
    if name is None:
        return sys.executable
    if found := shutil.which(name):
        return str(Path(found).absolute())  # not resolved: a link is what makes a venv
    cause = "is not an executable file" if Path(name).exists() else "was not found"
    raise UsageError(f"the interpreter {name} {cause}")


def probe_command(python: str, entry: str, job: dict[str, Any], folder: Path) -> list[str]:
    """The command that runs one entry of the probe, which leaves `result_file(folder)`."""
    job_file = folder / "job.json"
    job_file.write_text(json.dumps({**job, "result": str(result_file(folder))}), encoding="utf-8")
    return [python, str(_BOOT), entry, str(job_file)]


def result_file(folder: Path) -> Path:
    return folder / "result.json"


def read_result(folder: Path) -> dict[str, Any] | None:
    try:
        result: dict[str, Any] = json.loads(result_file(folder).read_bytes())
    except FileNotFoundError:
        return None
    return result
