"""Get the reports of many files: from the cache, from a pool, or one by one."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from pathlib import Path

from tf_leak_lint._checking.analysis_task import Failure, analyse, recall
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Report
from tf_leak_lint._project.mentions import code_of

# With less TensorFlow code than this to analyse, another process costs more than it saves.
_CHARACTERS_PER_WORKER = 60_000
_MAX_DEFAULT_JOBS = 8
_MAX_JOBS = 60  # Windows can wait for few more


def reports(
    linter: Linter, files: Sequence[Path], jobs: int | None
) -> Generator[tuple[Path, Report | Failure], None, None]:
    """Yields each file's report, in no fixed order. With no `jobs`, the workload decides."""
    missing = []
    for path in files:
        if (known := recall(linter, path)) is None:
            missing.append(path)
        else:
            yield path, known
    workers = min(jobs or _workers_worth_starting(linter, missing), len(missing), _MAX_JOBS)
    if workers > 1:
        from tf_leak_lint._checking.pool import analyse_in_pool

        bounds = [len(missing) * index // workers for index in range(workers + 1)]
        shares = [missing[bounds[index] : bounds[index + 1]] for index in range(workers)]
        yield from analyse_in_pool(linter, shares)
    else:
        yield from ((path, analyse(linter, path)) for path in missing)


def _workers_worth_starting(linter: Linter, files: list[Path]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    most = min(cores or 1, _MAX_DEFAULT_JOBS, len(files))
    work = 0
    for path in files:
        if most == 1 or work >= most * _CHARACTERS_PER_WORKER:
            return most
        work += len(code_of(linter.sources, path))
    return work // _CHARACTERS_PER_WORKER
