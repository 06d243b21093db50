"""The interpreter, as its own parts and the libraries' hooks see it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.collections import Generator
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.heap import NEVER, Cell, Heap
from tf_leak_lint._analysis.domain.join import Assumptions, alternatives
from tf_leak_lint._analysis.domain.objects import External, Frame, Module
from tf_leak_lint._analysis.domain.paths import Entry
from tf_leak_lint._analysis.domain.record import Record
from tf_leak_lint._analysis.domain.values import Union, Unknown, Value, Why, unknown
from tf_leak_lint._analysis.interpreter.agenda import Agenda
from tf_leak_lint._analysis.interpreter.budget import FOR_A_SCRIPT, Allowance, Budget, Work
from tf_leak_lint._analysis.interpreter.leads import Leads
from tf_leak_lint._analysis.interpreter.project import Project
from tf_leak_lint._analysis.interpreter.registry import Registry
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

Ending = str | None  # the keyword on which a block ends, or None if it goes on


class Machine(Record, ABC):
    """The abstract methods let the parts call each other without importing each other."""

    def __init__(
        self, unit: Unit, era: int, heap: Heap, project: Project, registry: Registry
    ) -> None:
        super().__init__(unit, era, heap)
        self.project = project
        self.registry = registry
        self.module = self.frame
        self.is_checked = era == 0  # and not imported
        self.agenda = Agenda()
        self.budget = Budget(FOR_A_SCRIPT)
        self.leads = Leads(registry.costly_names)
        self.entry: Entry | None = None
        self.running: dict[ir.Function, int] = defaultdict(int)
        self.spent_on_variants: Counter[ir.Function] = Counter()
        self.depth = 0
        self.generators: list[Generator] = []
        self.undrained: set[Generator] = set()  # those that may yet be left unfinished
        # When code out of sight last ran, which may have assigned attributes and globals.
        self.clouded_at = NEVER
        # In a generator: when its consumer last ran, which may have changed anything older.
        self.resumed_at = NEVER
        # Each variable that a generator reads and its consumer may rebind, with the names of the
        # cells that the generator changes in whatever the variable holds.
        self.changed_through: dict[Cell, set[str]] = {}

    @abstractmethod
    def evaluate(self, node: ir.Node) -> Value: ...

    @abstractmethod
    def execute(self, body: list[ir.Statement], *, may_exit: bool = False) -> Ending:
        """With `may_exit`, a block that always ends its loop counts as run once for that loop."""

    @abstractmethod
    def assign(self, target: ir.Node, value: Value) -> None: ...

    @abstractmethod
    def call(self, callee: Value, arguments: Arguments, node: ir.Node) -> Value: ...

    @abstractmethod
    def call_method(
        self, receiver: Value, name: str, arguments: Arguments, node: ir.Node
    ) -> Value: ...

    @abstractmethod
    def external(self, spelling: str) -> External:
        """One value for each name in a library, so that what is stored on it is found again."""

    @abstractmethod
    def module_frame(self, module: Module) -> Frame | None:
        """The module's globals. Its top level runs when they are first needed."""

    @property
    def work(self) -> Work:
        if self.context.mode is not Mode.EAGER and not self.in_prologue:
            return Work.TRACE
        return Work.LOOP if self.is_repeated else Work.SET_UP

    def may_be_changed_by_consumer(self, born: int) -> bool:
        """In a generator: whether something that old can change while the body is suspended."""
        if self.resumed_at == NEVER or self.in_prologue:
            return False
        return born < max(self.resumed_at, self.loop.start if self.loop else NEVER)

    def unknown(self, *sources: Value, fresh: bool = False) -> Unknown:
        return unknown(self.now, Why.DERIVED, *sources, fresh=fresh)

    def alternatives(self, value: Value) -> list[tuple[Value, Assumptions]]:
        """What the value may be on the current path."""
        every, base = alternatives(value), value.base
        if not isinstance(base, Union):
            return every
        possible = [
            (option, assumptions)
            for option, assumptions in every
            if not self.excludes(base, option) and False not in map(self.decide, assumptions)
        ]
        return possible or every

    def options(self, value: Value) -> list[Value]:
        if not isinstance(value.base, Union):
            return [value]
        return [option for option, _ in self.alternatives(value)]

    @contextmanager
    def from_entry(self, entry: Entry, budget: Allowance) -> Iterator[None]:
        outer = self.entry, self.budget
        self.entry, self.budget = entry, Budget(budget)
        with self.within(entry):
            yield
        self.entry, self.budget = outer

    def start_function(
        self, function: ir.Function, frame: Frame, statement: ir.Statement
    ) -> tuple[Frame, ir.Statement]:
        """Enter the frame, and return the caller's for `end_function`. A `with` would be slower."""
        caller = self.frame, self.statement
        self.frame, self.statement = frame, statement
        self.running[function] += 1
        self.depth += 1
        if not self.in_prologue:
            self.agenda.visited.add(function)
        return caller

    def end_function(self, function: ir.Function, caller: tuple[Frame, ir.Statement]) -> None:
        self.frame, self.statement = caller
        self.running[function] -= 1
        self.depth -= 1
