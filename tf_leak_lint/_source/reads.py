"""A log of what an evaluation reads of the project, which is all that its result rests on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

# What may be read of one file. Each of the first two covers all that follow it.
TEXT = "text"  # with its comments and line numbers
CODE = "code"  # without them
OUTLINE = "outline"  # what running its top level reads: see `outline.py`
GLOBAL = "global"  # what a name is bound to, or that it is not
BODY = "body"  # of the function or method of that qualified name
OF_CONTENT = (TEXT, CODE, OUTLINE, GLOBAL, BODY)

# A file's path, then one of the above or a method of `ImportGraph`, then its arguments.
Read = tuple[str, ...]


class Reads:
    def __init__(self, module: str | None = None) -> None:
        self.module = module  # the path of the file whose top level read these
        self.own: set[Read] = set()
        # Many files import the same module, so what its top level read is not copied.
        self.top_levels: set[Reads] = set()


class ReadLog:
    def __init__(self) -> None:
        self._reads = Reads()
        self.add = self._reads.own.add

    def include(self, reads: Reads) -> None:
        """Adds the reads of a stored result, since the current evaluation now uses that result."""
        if reads.module is not None:
            self._reads.top_levels.add(reads)
        else:
            self._reads.own |= reads.own
            self._reads.top_levels |= reads.top_levels

    @contextmanager
    def apart(self) -> Iterator[Reads]:
        """Logs a block's reads separately, so that each user of its result can include them."""
        outer, self._reads = self._reads, Reads()
        self.add = self._reads.own.add
        try:
            yield self._reads
        finally:
            self._reads, self.add = outer, outer.own.add
