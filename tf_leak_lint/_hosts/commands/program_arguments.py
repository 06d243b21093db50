"""The arguments of the commands that run a user's program."""

from __future__ import annotations

import argparse
import contextlib
import math
import os
from collections.abc import Collection
from pathlib import Path

from tf_leak_lint._errors import UsageError
from tf_leak_lint._runtime.profiling.programs import Program


def split(argv: list[str], flags_with_a_value: Collection[str]) -> tuple[list[str], list[str]]:
    """As with `python`, our flags end at the script."""
    index = 0
    while index < len(argv) and argv[index].startswith("-") and not argv[index].startswith("-m"):
        if argv[index] == "--":
            return argv[:index], argv[index + 1 :]
        index += 2 if argv[index] in flags_with_a_value else 1
    return argv[:index], argv[index:]


def program_of(words: list[str]) -> Program:
    if words in ([], ["-m"]):
        raise UsageError("name a script to run, or a module after -m")
    if words[0] == "-m":
        return Program(None, words[1], words[2:])
    if words[0].startswith("-m"):
        return Program(None, words[0][2:], words[1:])
    return Program(words[0], None, words[1:])


def check_writable(path: Path, program: Program) -> None:
    """Before the run, which may take hours."""
    if path.suffix in (".py", ".ipynb") or (
        program.script and path.resolve() == Path(program.script).resolve()
    ):
        raise UsageError(f"the report would be written over the program {path}")
    if path.is_dir():
        raise UsageError(f"cannot write the report to {path}: it is a folder")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write the report to {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"cannot write the report to {path}: permission denied")


def seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"`{text}` is not a positive number of seconds")
