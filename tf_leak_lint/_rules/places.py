"""Names the other end of a fault in a message."""

from __future__ import annotations

from tf_leak_lint._queries.paths import Site
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment


def at(site: Site | None) -> str:
    """Such as " (model.py:12)", to follow a noun."""
    if site is None:
        return ""
    cell, line, _ = site.unit.place(site.node.start)
    return f" (cell {cell}, line {line})" if cell else f" ({site.unit.path.name}:{line})"


def own_or(program: Program, moment: Moment | None, use: Moment) -> Moment:
    """What another file did when it was imported cannot be a cause here, so its use stands in."""
    return moment if moment is not None and moment.time >= program.record.start else use
