"""Verify a list of fixtures on one interpreter."""

from __future__ import annotations

import contextlib
import os
import queue
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tf_leak_lint._runtime.verification.fixtures import Fixture
from tf_leak_lint._runtime.verification.forking import ForkingSandbox
from tf_leak_lint._runtime.verification.installation import Installation, environment_for
from tf_leak_lint._runtime.verification.installation import identify as identify
from tf_leak_lint._runtime.verification.sandbox import Limits, Outcome
from tf_leak_lint._runtime.verification.verdict import FixtureResult, judge, skip

_WORTH_FORKING = 3  # programs for each worker


def verify(
    installation: Installation,
    fixtures: list[Fixture],
    on_verdict: Callable[[FixtureResult], None] = lambda verdict: None,
    *,
    limits: Limits | None = None,
    workers: int = min(2, os.cpu_count() or 1),
) -> list[FixtureResult]:
    runtime = installation.runtime
    lacking = [_lacking(fixture, installation) for fixture in fixtures]
    forks = sys.platform == "linux" and 2 * lacking.count(None) >= _WORTH_FORKING * workers
    sandboxes = [
        ForkingSandbox(installation.executable, environment_for(runtime), limits)
        for _ in range(workers)
    ]
    idle: queue.SimpleQueue[ForkingSandbox] = queue.SimpleQueue()

    def run(program: Path, whole: bool) -> Outcome:
        sandbox = idle.get()
        try:
            return sandbox.run("passes", {"script": str(program), "arguments": [], "whole": whole})
        finally:
            idle.put(sandbox)

    verdicts = []
    with contextlib.ExitStack() as cleanup:
        for sandbox in sandboxes:
            if forks:
                cleanup.enter_context(sandbox.serving())
            idle.put(sandbox)
        pool = ThreadPoolExecutor(workers)
        cleanup.callback(pool.shutdown, cancel_futures=True)
        for sandbox in sandboxes:
            cleanup.callback(sandbox.cancel)
        pairs = [
            []
            if needs
            else [pool.submit(run, path, fixture.whole) for path in (fixture.bad, fixture.fixed)]
            for fixture, needs in zip(fixtures, lacking, strict=True)
        ]
        for fixture, needs, pair in zip(fixtures, lacking, pairs, strict=True):
            outcomes = (each.result() for each in pair)
            verdicts.append(skip(fixture, needs) if needs else judge(fixture, runtime, *outcomes))
            on_verdict(verdicts[-1])
    return verdicts


def _lacking(fixture: Fixture, installation: Installation) -> str | None:
    """What the pair would need in order to run here."""
    if not fixture.applies_to(installation.runtime):
        if not installation.runtime.on_tensorflow:
            return "the TensorFlow back end"
        return fixture.needs or " or ".join(fixture.runs_on)
    return "TensorFlow" if fixture.mentions("tensorflow") and not installation.tensorflow else None
