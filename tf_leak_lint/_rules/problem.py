"""What a rule yields, and the words that it is put in."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._queries.paths import Site
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.timeline import Moment
from tf_leak_lint._queries.values import Value
from tf_leak_lint._source import ir

_MAX_QUOTE = 60


class Problem(NamedTuple):
    cause: Moment
    repeats: Repetition  # it has low confidence unless this is established
    message: str
    help: str
    case: str | None = None  # the fixture whose measurements apply, if not the usual one
    related: tuple[tuple[Site, str], ...] = ()
    part_of: Moment | None = None  # where the cause starts, if it spans several statements
    culprit: Value | None = None  # the one value that is at fault, such as an argument
    written: ir.Node | None = None  # the expression that gives it
    scale: float = 1  # the cost of a pass, as a multiple of its fixture's; infinite if never small
    by_version: bool = False  # the fault exists only where its fixture was measured to show it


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
