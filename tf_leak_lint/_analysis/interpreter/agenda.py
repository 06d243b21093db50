"""The code of the checked file that has yet to be run from an entry point of its own."""

from __future__ import annotations

from typing import NamedTuple

from tf_leak_lint._analysis.domain.objects import Class
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Invocation
from tf_leak_lint._source import ir


class Handler(NamedTuple):
    """A function that a library runs after the code that registers it has finished."""

    function: Value
    invocation: Invocation
    site: Site


class Agenda:
    def __init__(self) -> None:
        self.definitions: dict[ir.Node, tuple[Value, Site]] = {}  # in the order in which they ran
        self.handlers: list[Handler] = []
        self.handed_over: dict[ir.Function, Invocation] = {}  # to code that is out of sight
        self.visited: set[ir.Function] = set()  # other than in a prologue
        self.instances: dict[Class, Value] = {}  # the latest of each class
        self.stand_ins: dict[Class, Value | None] = {}  # for annotated parameters
        self.setters_run: set[tuple[Value, ir.Function]] = set()
