"""Analyse files in several processes.

`concurrent.futures` cannot keep neighbouring files, which share their imports, in one process,
and loses every result when one worker dies.
"""

from __future__ import annotations

import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path

from tf_leak_lint._checking.analysis_task import Failure, analyse
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Report
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.model import Overrides
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._settings.selectors import Selection

_FORKS = sys.platform == "linux"


def analyse_in_pool(
    linter: Linter, shares: Sequence[Sequence[Path]]
) -> Iterator[tuple[Path, Report | Failure]]:
    """Yields each file's result, with one worker for each share. Closing it ends the workers."""
    queues = [deque(share) for share in shares]
    busy: dict[Connection, _Worker] = {}
    retried: set[Path] = set()

    def start(queue: deque[Path]) -> None:
        if queue or _take_over(queue, queues):
            with _ctrl_c_deferred():
                worker = _Worker(queue, list(busy), linter)
                busy[worker.pipe] = worker
            worker.send_next()

    if _FORKS:
        importlib.import_module("tf_leak_lint._checking.checker")  # once for all workers
    try:
        for queue in queues:
            start(queue)
        while busy:
            ready = wait(list(busy))
            for worker in [worker for pipe, worker in busy.items() if pipe in ready]:
                path = worker.current
                try:
                    result, cache_error = worker.pipe.recv()
                except (EOFError, OSError):
                    status = busy.pop(worker.pipe).stop()
                    if path in retried:
                        yield path, Failure(path, f"its worker process died twice ({status})")
                    else:
                        retried.add(path)
                        worker.queue.appendleft(path)
                    start(worker.queue)
                    continue
                if cache_error and linter.cache:
                    linter.cache.error = cache_error
                if worker.queue or _take_over(worker.queue, queues):
                    worker.send_next()
                else:
                    busy.pop(worker.pipe).stop()
                yield path, result
    finally:
        for worker in busy.values():
            worker.stop()


@contextlib.contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Holds Ctrl-C back while a worker starts, or the worker would print a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextlib.contextmanager
def _away_from_the_project() -> Iterator[None]:
    """Leaves the project's folder while a worker starts.

    A new interpreter would import, and so run, a `signal.py` in its working directory.
    """
    before = os.getcwd()
    os.chdir(os.path.dirname(os.__file__))
    try:
        yield
    finally:
        os.chdir(before)


def _take_over(empty: deque[Path], queues: list[deque[Path]]) -> bool:
    """Steals work: the far half of the longest queue, which keeps neighbours together."""
    longest = max(queues, key=len)
    empty.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
    return bool(empty)


class _Worker:
    def __init__(self, queue: deque[Path], others: list[Connection], linter: Linter) -> None:
        self.queue = queue
        self.current = queue[0]
        context = (
            multiprocessing.get_context("fork") if _FORKS else multiprocessing.get_context("spawn")
        )
        self.pipe, far_end = context.Pipe()
        inherited = [self.pipe, *others] if _FORKS else []
        # A forked worker starts with all that is known of the imports.
        setup = linter if _FORKS else (_for_the_engine(linter.settings.overrides), linter.cache)
        self._process = context.Process(
            target=_serve, args=(far_end, inherited, os.getcwd(), setup), daemon=True
        )
        with contextlib.nullcontext() if _FORKS else _away_from_the_project():
            self._process.start()
        far_end.close()

    def send_next(self) -> None:
        self.current = self.queue.popleft()
        with contextlib.suppress(OSError):  # a death shows when the answer is read
            self.pipe.send(self.current)

    def stop(self) -> str:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        code = self._process.exitcode or 0
        return f"signal {-code}" if code < 0 else f"exit code {code}"


def _for_the_engine(overrides: Overrides) -> Overrides:
    return overrides._replace(selection=Selection(), exclude=None)


def _serve(
    pipe: Connection,
    inherited: list[Connection],
    folder: str,
    setup: Linter | tuple[Overrides, CacheFolder | None],
) -> None:
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends us
    for parents_end in inherited:
        parents_end.close()  # or a parent that is killed would leave us waiting
    if isinstance(setup, Linter):
        linter = setup
    else:
        overrides, cache = setup
        linter = Linter(Sources(), SettingsResolver(overrides), cache)
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send((analyse(linter, pipe.recv()), linter.cache and linter.cache.error))
