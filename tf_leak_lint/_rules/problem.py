"""What a rule yields, and the words that it is put in."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.queries.repetition import Repetition
from tf_leak_lint._analysis.queries.timeline import Moment
from tf_leak_lint._fixes.plans import Plan
from tf_leak_lint._source import ir

_MAX_QUOTE = 60


class Remedy(NamedTuple):
    """The advice that fits one place, and a plan if a fix is certain there."""

    help: str
    fix: Plan | None = None


class Problem(NamedTuple):
    cause: Moment
    repeats: Repetition  # it has low confidence unless this is established
    message: str
    help: str
    fix: Plan | None = None
    case: str | None = None  # the fixture whose measurements apply, if not the usual one
    related: tuple[tuple[Site, str], ...] = ()
    part_of: Moment | None = None  # where the cause starts, if it spans several statements
    remedy: Callable[[], Remedy] | None = None  # slow, so asked only for a problem that is kept

    def with_remedy(self) -> Problem:
        found = self.remedy() if self.remedy else Remedy(self.help, self.fix)
        return self._replace(help=found.help, fix=found.fix)


def shorten(code: str) -> str:
    text = " ".join(code.split())
    return text if len(text) <= _MAX_QUOTE else text[: _MAX_QUOTE - 3] + "..."


def quote(code: str) -> str:
    return f"`{shorten(code)}`"


def callee_text(moment: Moment) -> str:
    """What is called, as it is written: `self.model.predict`."""
    node = moment.site.node
    return shorten(moment.site.unit.text(node.function if isinstance(node, ir.Call) else node))


def called(moment: Moment) -> str:
    return f"`{callee_text(moment)}`"


def receiver_text(moment: Moment) -> str:
    """The object of a method call or an attribute, as it is written: `self.model`."""
    node = moment.site.node
    node = node.function if isinstance(node, ir.Call) else node
    return shorten(moment.site.unit.text(node.value)) if isinstance(node, ir.Attribute) else "model"


def argument_name(moment: Moment, node: ir.Node | None) -> str:
    return "an argument" if node is None else quote(moment.site.unit.text(node))
