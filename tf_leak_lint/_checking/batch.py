"""Get the reports of many files: from the cache, from a pool, or one by one."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from tf_leak_lint._checking.analysis_task import Analysed, Failure, analyse
from tf_leak_lint._checking.cache import Cache
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._engine.report import Report
from tf_leak_lint._source.document import Unreadable

# With less TensorFlow code than this to analyse, another process costs more than it saves.
_CHARACTERS_PER_WORKER = 60_000
_MAX_DEFAULT_JOBS = 8
_MAX_JOBS = 60  # Windows can wait for few more


def reports(
    linter: Linter, files: Sequence[Path], cache: Cache | None, jobs: int | None
) -> Generator[tuple[Path, Report | Failure], None, None]:
    """In no fixed order. With `jobs` of None, the amount of work decides how many run."""
    missing = []
    for path in files:
        cached = cache.get(path, linter.settings.for_path(path).options) if cache else None
        if cached is None:
            missing.append(path)
        else:
            yield path, cached
    for path, result in _analyse(linter, missing, jobs, with_inputs=cache is not None):
        if isinstance(result, Failure):
            yield path, result
            continue
        if cache is not None:
            cache.put(path, linter.settings.for_path(path).options, result)
        yield path, result.report


def _analyse(
    linter: Linter, files: list[Path], jobs: int | None, *, with_inputs: bool
) -> Iterator[tuple[Path, Analysed | Failure]]:
    workers = min(jobs or _workers_worth_starting(linter, files), len(files), _MAX_JOBS)
    if workers > 1:
        from tf_leak_lint._checking.pool import analyse_in_pool

        bounds = [len(files) * index // workers for index in range(workers + 1)]
        shares = [files[bounds[index] : bounds[index + 1]] for index in range(workers)]
        return analyse_in_pool(shares, with_inputs=with_inputs)
    return ((path, analyse(linter, path, with_inputs=with_inputs)) for path in files)


def _workers_worth_starting(linter: Linter, files: list[Path]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    most = min(cores or 1, _MAX_DEFAULT_JOBS, len(files))
    work = 0
    for path in files:
        if most == 1 or work >= most * _CHARACTERS_PER_WORKER:
            return most
        try:
            texts = [cell.code for cell in linter.sources.document(path).cells]
        except Unreadable:
            continue
        if any("tensorflow" in text or "keras" in text for text in texts):
            work += sum(map(len, texts))
    return work // _CHARACTERS_PER_WORKER
