"""Find the source of a script, a module or a notebook before it runs."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime.profiling.outline import Outline, is_installed
from tf_leak_lint._source.document import Unreadable, is_notebook, read_document

# Prints where a top-level module is, without running it.
_LOCATE = (
    "import importlib.util, sys; spec = importlib.util.find_spec(sys.argv[1]); "
    "print(ascii(next(iter(spec.submodule_search_locations or [spec.origin]))) if spec else '')"
)
_IMPORTS_A_FRAMEWORK = re.compile(r"\s*(?:import|from) (?:tensorflow|keras|tf_keras)\b")


class Program(NamedTuple):
    script: str | None
    module: str | None
    arguments: list[str]

    @property
    def command(self) -> list[str]:
        return [*([self.script] if self.script else ["-m", self.module or ""]), *self.arguments]


class Located(NamedTuple):
    files: list[Path]
    installed_root: str | None = None  # of a program that is itself installed
    cells: list[dict[str, str]] | None = None


def locate(python: str, program: Program, outline: Outline) -> Located:
    if program.script is None:
        main, root, own = _module(python, program.module or "")
    else:
        main = _script(program.script)
        root = own = main.parent
    cells = _cells(main, outline) if is_notebook(main) else None
    is_source = main.is_file() and main.suffix not in (".zip", ".pyz")
    files = outline.local_files(main, root, own) if is_source else []
    lines = (line for file in files for line in outline.lines(str(file)))
    if cells or any(map(_IMPORTS_A_FRAMEWORK.match, lines)):
        return Located(files, str(own) if is_installed(own) else None, cells)
    # A runner, such as pytest or gunicorn: the program is what its arguments name.
    files = [] if program.module and not main.is_relative_to(Path.cwd()) else files
    files = [file for file in files if not is_installed(file)]
    for named in _named_files(program.arguments):
        files += outline.local_files(named, named.parent, named.parent)
    return Located(list(dict.fromkeys(files)), None, cells)


def _script(name: str) -> Path:
    path = Path(name).resolve()
    if path.is_dir():
        return path / "__main__.py"
    try:
        os.close(os.open(name, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
    except OSError as error:
        raise UsageError(f"cannot open the script {name}: {error.strerror}") from None
    return path


def _module(python: str, name: str) -> tuple[Path, Path, Path]:
    """The main file, the folder that its imports start from, and the place of its own code."""
    top, *inner = name.split(".")
    try:
        answer = subprocess.run(
            [python, "-c", _LOCATE, top], stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError as error:
        raise UsageError(f"cannot start {python}: {error.strerror}") from None
    if not answer.stdout.strip():
        raise UsageError(f"{python} has no module named {name}")
    quoted = answer.stdout.splitlines()[-1]
    package = Path(quoted[1:-1].decode("unicode_escape")).resolve()
    path = package.joinpath(*inner)
    main = path / "__main__.py" if path.is_dir() else path.with_suffix(".py")
    return main, package.parent, package


def _cells(notebook: Path, outline: Outline) -> list[dict[str, str]]:
    try:
        document = read_document(notebook, notebook.read_bytes())
    except Unreadable as error:
        raise UsageError(f"cannot run {notebook.name}: {error.args[0]}") from None
    if not document.cells:
        raise UsageError(f"cannot run {notebook.name}: it has no Python cells")
    cells = []
    for cell in document.cells:
        name = f"{notebook} cell {cell.number}"
        outline.add_cell(name, notebook, cell.number or 0, cell.text, cell.code)
        cells.append({"name": name, "text": cell.text, "code": cell.code})
    return cells


def _named_files(arguments: list[str]) -> list[Path]:
    """`train.py`, `test_agent.py::test_act` and `service.app:app`."""
    stems = [word.partition(":")[0] for word in arguments if not word.startswith("-")]
    names = [stem if stem.endswith(".py") else stem.replace(".", "/") + ".py" for stem in stems]
    return [Path(name).resolve() for name in names if os.path.isfile(name)]
