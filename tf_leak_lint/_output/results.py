"""What every format is given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.sources import Sources


class Results(NamedTuple):
    findings: Sequence[Diagnosis]
    files_checked: int
    sources: Sources
    colour: bool = False
    cache: CacheFolder | None = None
