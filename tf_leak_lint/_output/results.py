"""What every format is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.edits import Fix
from tf_leak_lint._project.sources import Sources


class Results(NamedTuple):
    findings: Sequence[Diagnosis]
    files_checked: int
    sources: Sources
    fix_of: Callable[[Diagnosis], Fix | None] = lambda finding: None
    colour: bool = False
