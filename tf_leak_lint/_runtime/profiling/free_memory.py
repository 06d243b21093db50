"""The memory that a program can still take."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

# For cgroup 2 and 1: the mount, the limit, the usage, and the page cache that can be dropped.
_VERSIONS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_bytes(root: Path = Path("/")) -> int:
    """What the machine has left, or the container if that is less."""
    return min([psutil.virtual_memory().available, *_left_in_control_groups(root)])


def _left_in_control_groups(root: Path) -> Iterator[int]:
    """As Kubernetes counts: usage less the inactive page cache. Any ancestor may set a limit."""
    groups = []
    with contextlib.suppress(OSError):
        groups = [
            line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()
        ]
    for _, controllers, path in groups:
        for controller in _VERSIONS.keys() & controllers.split(","):
            mount, limit, usage, cache = _VERSIONS[controller]
            own = PurePosixPath(path.lstrip("/"))
            # In a container the group's own folder is often the mount itself.
            for folder in (root / "sys/fs/cgroup" / mount / each for each in (own, *own.parents)):
                with contextlib.suppress(OSError, ValueError):  # no such folder, or "max"
                    most, used = (int((folder / name).read_text()) for name in (limit, usage))
                    stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield max(most - max(used - int(stat.get(cache, 0)), 0), 0)
