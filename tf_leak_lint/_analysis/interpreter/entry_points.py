"""Starts at the top level, then at each function and class that nothing in sight calls.

What such a function changes is undone afterwards, so no entry point sees another's work. Only
set-up is kept: constructors, functions that set globals, and a framework's start-up handlers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.objects import (
    BoundMethod,
    Class,
    Supplied,
    definition_of,
    is_traced,
)
from tf_leak_lint._analysis.domain.paths import Entry, Site
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import (
    attributes,
    budget,
    callbacks,
    calls,
    generators,
    type_hints,
)
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Invocation
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._source import ir

_DECLARED_HOT = Invocation(Mode.EAGER, "the `hot-functions` setting names it")
_TRACED = Invocation(None, "a traced function is made to be run many times")
_RUNS_OF_A_HANDLER = 2  # for each place that registers it: handlers register each other in circles
_MAX_STAND_INS = 2  # deep: a stand-in's constructor has annotated parameters too


def run_top_level(m: Machine) -> None:
    if body := m.unit.module.body:
        with m.from_entry(Entry(Site(m.unit, body[0], body[0])), budget.FOR_A_SCRIPT):
            m.execute(body)


def explore(m: Machine) -> None:
    run_top_level(m)
    _Explorer(m).run()
    generators.bound_loops(m)


class _Explorer:
    def __init__(self, m: Machine) -> None:
        self._m = m
        self._agenda = m.agenda
        self._explored: set[ir.Node] = set()
        self._budget = (
            budget.FOR_A_TEST
            if m.registry.is_test_module(m.unit, m.project)
            else budget.FOR_A_FUNCTION
        )
        self._stand_in_depth = 0
        self._handler_runs: Counter[object] = Counter()

    def run(self) -> None:
        agenda = self._agenda
        for node, (value, site) in list(agenda.definitions.items()):
            if isinstance(node, ir.Function) and node.globals and self._is_due(node):
                self._run_function(value, node, site, None, is_set_up=True)
        self._run_handlers()
        self._run_definitions(0)

    def _run_definitions(self, first: int) -> None:
        """Run likely callers first: a function that they call then needs no run of its own."""
        referenced, handed_over = self._m.unit.module.referenced, self._agenda.handed_over
        stages: tuple[Callable[[ir.Function], bool], ...] = (
            lambda function: function.name not in referenced,
            lambda function: function not in handed_over and not function.name.startswith("_"),
            lambda function: function not in handed_over,
            lambda function: True,
        )
        if len(self._agenda.definitions) == first:
            return
        definitions = list(self._agenda.definitions.items())[first:]
        for is_next in stages:
            for node, (value, site) in definitions:
                if isinstance(value, Class):
                    self._run_methods(value, is_next)
                elif isinstance(node, ir.Function) and is_next(node) and self._is_due(node):
                    self._run_function(value, node, site, None)

    def _is_due(self, function: ir.Function) -> bool:
        if function in self._explored:
            return False
        is_handler = any(
            (defined := definition_of(handler.function)) and defined.definition is function
            for handler in self._agenda.handlers
        )
        return not is_handler and (function not in self._agenda.visited or self._is_hot(function))

    def _is_hot(self, function: ir.Function) -> bool:
        m = self._m
        return m.project.declared(function.qualified_name, m.unit.path) is Declared.HOT

    def _run_handlers(self) -> None:
        handlers, self._agenda.handlers = self._agenda.handlers, []
        for function, invocation, site in sorted(handlers, key=lambda h: not h[1].is_start_up):
            defined = definition_of(function)
            self._explored.update([defined.definition] if defined else [])
            key = (defined.definition if defined else None, site.node, invocation)
            self._handler_runs[key] += 1
            if self._handler_runs[key] > _RUNS_OF_A_HANDLER:
                continue
            self._run(function, invocation, site, UNSEEN_ARGUMENTS, invocation.is_start_up)

    def _run_methods(self, defined: Class, is_next: Callable[[ir.Function], bool]) -> None:
        m = self._m
        overrides: dict[str, Invocation] = {}
        for base in reversed(defined.library_bases):
            overrides.update(m.registry.overridable.get(base) or {})
        if defined.site.node not in self._explored:
            self._explored.add(defined.site.node)
            self._run_inherited_loops(defined, overrides)
        # What a library calls comes first: it calls the helpers.
        for name in sorted(defined.methods, key=lambda name: name not in overrides):
            function = defined.methods[name]
            if (is_next(function) or name in overrides) and self._is_due(function):
                instance = self._instance(defined)
                if name != "__init__" and (method := self._method(instance, defined, name)):
                    site = Site(m.unit, ir.Statement(function.start, function.end), function)
                    self._run_function(method, function, site, overrides.get(name))

    def _method(self, instance: Value, defined: Class, name: str) -> Value | None:
        """The bound method. A property's getter is returned, where a lookup would call it."""
        cell = attributes.class_cell(self._m, defined, name)
        function = definition_of(cell.value) if cell and cell.value else None
        if cell and cell.value and function and attributes.is_property(cell.value):
            return BoundMethod(self._m.now, (instance,), function, instance)
        return attributes.find_method(self._m, instance, name, defined.site.node)

    def _run_inherited_loops(self, defined: Class, overrides: dict[str, Invocation]) -> None:
        """Run the inherited methods that loop: a base often leaves the steps to its subclass."""
        if defined in self._agenda.instances:
            return
        inherited = {
            name: f for base in reversed(defined.order) for name, f in base.methods.items()
        }
        for name, function in inherited.items():
            is_public = name not in defined.methods and not name.startswith("_")
            if function.has_loop and is_public:  # noqa: SIM102
                if method := self._method(self._instance(defined), defined, name):
                    self._run(method, overrides.get(name, ONCE), defined.site, UNSEEN_ARGUMENTS)

    def _instance(self, defined: Class) -> Value:
        m, instances = self._m, self._agenda.instances
        if defined not in instances:
            arguments = self._constructor_arguments(defined)
            with self._entry(defined.site, defined.methods.get("__init__"), is_set_up=True):
                calls.instantiate(m, defined, arguments, defined.site.node)
        return instances[defined]

    def _constructor_arguments(self, defined: Class) -> Arguments:
        cell = attributes.class_cell(self._m, defined, "__init__")
        return self._arguments(cell.value) if cell and cell.value else UNSEEN_ARGUMENTS

    def _arguments(self, callee: Value) -> Arguments:
        """An instance for each parameter that is annotated with one of the project's classes."""
        m, function = self._m, definition_of(callee)
        if function is None or self._stand_in_depth >= _MAX_STAND_INS:
            return UNSEEN_ARGUMENTS
        keywords = {}
        for parameter in function.definition.positional:
            if parameter.annotation is None or isinstance(parameter.default, ir.Call):
                continue  # a call may supply it
            with m.prologue(), m.in_frame(function.frame, function.site.statement):
                said = type_hints.meanings(m, parameter.annotation)
                is_supplied = any(isinstance(one, Supplied) for one in said)
                if said and isinstance(said[0], Class) and not is_supplied:  # noqa: SIM102
                    if (instance := self._stand_in(said[0])) is not None:
                        keywords[parameter.name] = instance
        return Arguments((), keywords, is_open=True)

    def _stand_in(self, defined: Class) -> Value | None:
        stand_ins = self._agenda.stand_ins
        if defined not in stand_ins:
            stand_ins[defined] = None
            self._stand_in_depth += 1
            arguments = self._constructor_arguments(defined)
            with self._m.from_entry(Entry(defined.site), budget.FOR_A_STAND_IN):
                stand_ins[defined] = calls.instantiate(
                    self._m, defined, arguments, defined.site.node
                )
            self._stand_in_depth -= 1
        return stand_ins[defined]

    def _run_function(
        self,
        value: Value,
        function: ir.Function,
        site: Site,
        invocation: Invocation | None,
        *,
        is_set_up: bool = False,
    ) -> None:
        self._explored.add(function)
        if self._is_hot(function):
            invocation = _DECLARED_HOT
        invocation = invocation or self._by_signature(value, function)
        invocation = invocation or (_TRACED if is_traced(value) else None)
        invocation = invocation or self._agenda.handed_over.get(function, ONCE)
        self._run(value, invocation, site, self._arguments(value), is_set_up)

    def _by_signature(self, value: Value, function: ir.Function) -> Invocation | None:
        m = self._m
        parameters = [parameter.name for parameter in function.positional]
        parameters = parameters[1:] if isinstance(value.base, BoundMethod) else parameters
        for needs, hook in m.registry.entries:
            is_apt = not needs or m.project.imports_any(m.unit.path, needs)
            if is_apt and (invocation := hook(function.name, parameters)) is not None:
                return invocation
        return None

    def _run(
        self,
        callee: Value,
        invocation: Invocation,
        site: Site,
        arguments: Arguments,
        is_set_up: bool = False,
    ) -> None:
        function = definition_of(callee)
        with self._entry(site, function.definition if function else None, is_set_up=is_set_up):
            result = callbacks.invoke(self._m, callee, invocation, arguments, site.node)
            generators.drain(self._m, [result])

    @contextmanager
    def _entry(
        self, site: Site, function: ir.Function | None, *, is_set_up: bool
    ) -> Iterator[None]:
        m = self._m
        known, waiting = len(self._agenda.definitions), self._agenda.handlers
        self._agenda.handlers = []
        outer = m.heap.checkpoint(None if is_set_up else m.now + 1)
        with m.in_frame(m.module, site.statement):
            with m.from_entry(Entry(site, function), self._budget):
                yield
            # What it defines or registers runs in the state that it leaves.
            self._run_handlers()
            self._run_definitions(known)
        m.heap.roll_back(outer)
        self._agenda.handlers = waiting
