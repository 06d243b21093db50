"""The events of Python itself. Each library's are in its own `events` module."""

from tf_leak_lint._analysis.domain.events import CallsUnknown, Event, Mode, NotFollowed, TracesLoop
from tf_leak_lint._analysis.domain.heap import Change, Read, Write

__all__ = ["CallsUnknown", "Change", "Event", "Mode", "NotFollowed", "Read", "TracesLoop", "Write"]
