"""What applying fixes needs of the linter, which lies above this package."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from tf_leak_lint._fixes.plans import Plan, Reach
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.span import Span


class Written(Protocol):
    """A statement."""

    @property
    def scope(self) -> str: ...
    @property
    def text(self) -> str: ...


class Passed(Protocol):
    """A loop or a call on the way to a cause."""

    @property
    def statement(self) -> Written: ...


class Fixable(Protocol):
    """A finding, with its plan if it has one."""

    @property
    def code(self) -> str: ...
    @property
    def span(self) -> Span: ...
    @property
    def cause(self) -> Span: ...
    @property
    def cause_statement(self) -> Written: ...
    @property
    def path(self) -> Sequence[Passed]: ...
    @property
    def fix(self) -> Plan | None: ...


class Reported(Protocol):
    @property
    def diagnoses(self) -> Sequence[Fixable]: ...


class Checks(Protocol):
    @property
    def sources(self) -> Sources: ...
    def refresh(self, sources: Sources) -> None: ...
    def check(self, path: Path) -> Sequence[Fixable]: ...
    def report(self, path: Path) -> Reported: ...
    def reach(self, path: Path) -> Reach: ...
    def imports(self, path: Path) -> set[Path]: ...
    def importers(self, paths: Iterable[Path]) -> list[Path]: ...
