"""What one file runs of the project's code."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event, NotFollowed
from tf_leak_lint._analysis.domain.objects import definition_of
from tf_leak_lint._analysis.domain.paths import Entry, Step, outward
from tf_leak_lint._analysis.domain.values import Unknown
from tf_leak_lint._fixes.plans import Reach
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._source import ir


def reach_of(timeline: Timeline) -> Reach:
    record = timeline.record
    calls = [call for call in record.calls if call.start >= record.start]
    cut = [(definition_of(event.subject), event) for event in timeline.events(NotFollowed)]
    return Reach(
        frozenset((call.unit.path, call.function.qualified_name, _start(call)) for call in calls),
        frozenset(
            ((callee.frame.unit if callee else event.site.unit).path, _start(event.path))
            for callee, event in cut
        ),
        frozenset(
            (node.function.name, _start(event.path))
            for event in timeline.events(Event)
            if isinstance(base := event.subject.base, Unknown) and not base.name
            if isinstance(node := event.site.node, ir.Call)
            and isinstance(node.function, ir.Attribute)
        ),
    )


def _start(path: Step | None) -> str:
    entry = next((step for step in outward(path) if isinstance(step, Entry)), None)
    return entry.function.qualified_name if entry and entry.function else ""
