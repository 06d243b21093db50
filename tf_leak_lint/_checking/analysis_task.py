"""The analysis of one file, as a unit of work that can cross to another process."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Report
from tf_leak_lint._errors import describe_fault


class Failure(NamedTuple):
    """A path that could not be checked or fixed, and why. The run goes on, and exits 2."""

    path: Path
    reason: str
    details: str = ""  # for --verbose

    @classmethod
    def of_fault(cls, path: Path, error: Exception) -> Failure:
        import traceback

        return cls(path, describe_fault(error), "".join(traceback.format_exception(error)))


def recall(linter: Linter, path: Path) -> Report | Failure | None:
    options = linter.settings.for_path(path).options  # a wrong setting ends the run
    try:
        return linter.engine.recall(path, options)
    except Exception as error:
        return Failure.of_fault(path, error)


def analyse(linter: Linter, path: Path) -> Report | Failure:
    try:
        return linter.report(path)
    except Exception as error:
        return Failure.of_fault(path, error)
