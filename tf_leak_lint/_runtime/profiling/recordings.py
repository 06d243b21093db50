"""What the probe recorded in each process of a run."""

from __future__ import annotations

import contextlib
import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from tf_leak_lint._runtime.probe.ledger import WARM_UP_EVENTS
from tf_leak_lint._runtime.profiling.memory_trend import Periods, Sample, between
from tf_leak_lint._runtime.profiling.report import Place
from tf_leak_lint._runtime.profiling.sites import RecordedSite, all_sites, keeps_growing, places


class Recording:
    def __init__(self, snapshot: dict[str, Any]) -> None:
        self.snapshot = snapshot
        self.pid: int = snapshot["pid"]
        self.is_main: bool = snapshot["is_main"]
        self.began: float = snapshot["began"]
        self.ended: float = snapshot["seconds"]
        self.all_samples = [Sample(*sample) for sample in snapshot["samples"]]
        # From the import of the framework on.
        self.samples = [
            sample for sample in self.all_samples if sample.time >= snapshot["attached"]
        ] or self.all_samples[-1:]
        self.sites = all_sites(snapshot)

    @property
    def steps(self) -> int:
        return self.samples[-1].steps if self.samples else 0

    @cached_property
    def growing_sites(self) -> list[RecordedSite]:
        first_event = min((site.raw["warm_up"][0][0] for site in self.sites), default=0)
        return [site for site in self.sites if keeps_growing(site, self.ended - first_event)]

    @cached_property
    def first_events(self) -> Periods:
        periods = [(start, end) for site in self.sites for start, end in site.raw["warm_up"]]
        periods += [(start, end) for start, end in self.snapshot["predictions"]]
        return periods + [tuple(each["period"]) for each in self.snapshot["windows"]]  # profiles

    @cached_property
    def warm_up(self) -> Periods:
        return self.first_events + [
            (site.raw["warm_up"][0][0], site.raw["last_time"])  # a cache that filled up
            for site in self.sites
            if site.raw["events"] > WARM_UP_EVENTS and site not in self.growing_sites
        ]

    @cached_property
    def seconds_by_stack(self) -> list[tuple[list[Place], float]]:
        return [(places(stack), seconds) for stack, seconds in self.snapshot["stacks"]]

    @property
    def files(self) -> list[str]:
        """The user's modules that it loaded, and the files that it was seen to run."""
        seen = [at.path for stack, _ in self.seconds_by_stack for at in stack]
        return list(dict.fromkeys([*map(os.path.realpath, self.snapshot["files"]), *seen]))

    def stacks_between(self, start: float, end: float) -> list[list[Place]]:
        return [places(sample.stack) for sample in between(self.all_samples, start, end)]


def read_recordings(folder: Path) -> list[Recording]:
    """The main process first."""
    found = []
    for path in folder.glob("process-*.json"):
        with contextlib.suppress(OSError):
            found.append(Recording(json.loads(path.read_bytes())))
    return sorted(found, key=lambda each: (not each.is_main, each.began))
