"""How a library says what its names do."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, Protocol, TypeVar

from tf_leak_lint._analysis.domain.objects import External, Object
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._analysis.interpreter.hooks import Hook, Invocation
from tf_leak_lint._analysis.interpreter.name_table import DuplicateName, NameTable, expand
from tf_leak_lint._analysis.interpreter.project import Project
from tf_leak_lint._source.unit import Unit

H = TypeVar("H", bound=Hook)
# Given a function's name and its parameters after any `self`.
EntryHook = Callable[[str, list[str]], Invocation | None]
TestCollector = Callable[[Unit, Project], bool]


class Registers(Protocol):
    def __call__(self, hook: H, /) -> H: ...


class Guess(NamedTuple):
    """A hook for a receiver of unknown type. Several libraries may guess at one bare name."""

    needs: frozenset[str]  # the file imports one of these; empty if the name says enough
    hook: Hook


class Library:
    """Each method returns a decorator for a hook. `NameTable` says how names are written."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: list[tuple[str, str, Hook]] = []
        self.guesses: list[tuple[str, Guess]] = []
        self.overridable: list[tuple[str, Mapping[str, Invocation]]] = []
        self.entries: list[tuple[frozenset[str], EntryHook]] = []
        self.test_collectors: list[TestCollector] = []
        self.neutral_bases: set[str] = set()  # deriving from one says nothing of a class
        self.swallowing_managers: set[str] = set()  # a `with` on one may stop an exception
        self.spellings: list[tuple[str, str]] = []
        self.unbound_names: dict[str, str] = {}
        self.foreign_roots: set[str] = set()
        self.type_names: set[str] = set()
        self.lazy_functions: set[str] = set()  # they say how much they draw from a generator
        self.costly_names: set[str] = set()  # bare names of the calls that findings come from

    def _row(self, table: str, names: str) -> Registers:
        def register(hook: H) -> H:
            self.rows.append((table, names, hook))
            return hook

        return register

    def function(self, names: str) -> Registers:
        """Calls of functions and classes, also as decorators."""
        return self._row("function", names)

    def fallback(self, roots: str) -> Registers:
        """Calls under one of these top-level modules that nothing else is registered for."""
        return self._row("fallback", roots)

    def method(self, names: str) -> Registers:
        """`Type.method`. Also `__call__`, `__enter__`, `__iter__`, `__next__`, `__getitem__`,
        `__setitem__`, and `__operator__` for all of arithmetic and comparison."""
        return self._row("method", names)

    def attribute(self, names: str) -> Registers:
        return self._row("attribute", names)

    def setter(self, names: str) -> Registers:
        return self._row("setter", names)

    def subclass(self, names: str) -> Registers:
        """Makes the instance of a project's class, the subject, that derives from one of these."""
        return self._row("subclass", names)

    def annotation(self, names: str) -> Registers:
        """An unknown value, the subject, is annotated as one of these or tested to be one."""
        return self._row("annotation", names)

    def mention(self, roots: str) -> Registers:
        """Each name under one of these top-level modules, as it is spelt, on its first use."""
        return self._row("mention", roots)

    def guess(self, names: str, *, needs: str = "") -> Registers:
        """`method`, `.attribute` or `attribute=` of an unknown receiver."""

        def register(hook: H) -> H:
            guess = Guess(frozenset(needs.split()), hook)
            self.guesses += [(name, guess) for name in expand(names)]
            return hook

        return register

    def calls_overrides(self, bases: str, methods: Mapping[str, Invocation]) -> None:
        """The library runs these methods of any class that derives from one of `bases`."""
        self.overridable.append((bases, methods))

    def entry(self, *, needs: str = "") -> Callable[[EntryHook], EntryHook]:
        """Tells from its signature that the library runs a function with no caller in sight."""

        def register(hook: EntryHook) -> EntryHook:
            self.entries.append((frozenset(needs.split()), hook))
            return hook

        return register

    def collects_tests(self, hook: TestCollector) -> TestCollector:
        """The hook says whether the library runs a file's functions as tests."""
        self.test_collectors.append(hook)
        return hook

    def respell(self, pattern: str, canonical: str) -> None:
        """A regular expression for the start of a name. They apply in the order given."""
        self.spellings.append((pattern, canonical))


class Registry:
    def __init__(self, libraries: Iterable[Library]) -> None:
        self.functions: NameTable[Hook] = NameTable()
        self.fallbacks: NameTable[Hook] = NameTable()
        self.methods: NameTable[Hook] = NameTable()
        self.attributes: NameTable[Hook] = NameTable()
        self.setters: NameTable[Hook] = NameTable()
        self.subclasses: NameTable[Hook] = NameTable()
        self.annotations: NameTable[Hook] = NameTable()
        self.mentions: NameTable[Hook] = NameTable()
        self.overridable: NameTable[Mapping[str, Invocation]] = NameTable()
        self.guesses: dict[str, list[Guess]] = {}
        self.entries: list[tuple[frozenset[str], EntryHook]] = []
        self.unbound_names: dict[str, str] = {}
        self.type_names: set[str] = set()  # a value of a known type is surely none of the others
        self.lazy_functions: set[str] = set()
        self.costly_names: set[str] = set()
        self.neutral_bases: set[str] = set()
        self.swallowing_managers: set[str] = set()
        self._test_collectors: list[TestCollector] = []
        self._foreign_roots: set[str] = set()
        self._spellings: list[tuple[re.Pattern[str], str]] = []
        self.canonical = cache(self._canonical)
        for library in sorted(libraries, key=lambda library: library.name):
            self._add(library)

    def _add(self, library: Library) -> None:
        tables = {
            "function": self.functions,
            "fallback": self.fallbacks,
            "method": self.methods,
            "attribute": self.attributes,
            "setter": self.setters,
            "subclass": self.subclasses,
            "annotation": self.annotations,
            "mention": self.mentions,
        }
        for table, names, hook in library.rows:
            tables[table].add(names, hook)
        for bases, methods in library.overridable:
            self.overridable.add(bases, methods)
        guessed = [(name, guess.needs) for name, guess in library.guesses]
        if len(set(guessed)) < len(guessed):
            twice = next(name for name, needs in guessed if guessed.count((name, needs)) > 1)
            raise DuplicateName(f"{library.name} guesses at `{twice}` twice")
        for name, guess in library.guesses:
            guesses = self.guesses.setdefault(name, [])
            guesses.append(guess)
            guesses.sort(key=lambda guess: not guess.needs)  # an import says more than a name
        self.entries += library.entries
        self.unbound_names.update(library.unbound_names)
        self.type_names |= library.type_names
        self.lazy_functions |= library.lazy_functions
        self.costly_names |= library.costly_names
        self.neutral_bases |= library.neutral_bases
        self.swallowing_managers |= library.swallowing_managers
        self._test_collectors += library.test_collectors
        self._foreign_roots |= library.foreign_roots
        self._spellings += [
            (re.compile(rf"^(?:{pattern})(?=\.|$)"), name) for pattern, name in library.spellings
        ]

    def _canonical(self, name: str) -> str:
        while True:  # one library's spelling may lead to another's
            before = name
            for pattern, replacement in self._spellings:
                name = pattern.sub(replacement, name)
            if name == before:
                return name

    def is_test_module(self, unit: Unit, project: Project) -> bool:
        return any(collects(unit, project) for collects in self._test_collectors)

    def is_foreign(self, value: Value) -> bool:
        """Whether it comes from a library, such as PyTorch, whose objects are never guessed at."""
        base = value.base
        return isinstance(base, (Unknown, External)) and self.is_foreign_name(base.name)

    def is_foreign_name(self, name: str) -> bool:
        return name.partition(".")[0] in self._foreign_roots


def type_names(value: Value) -> tuple[str, ...]:
    """The qualified names under which to look for the value's methods and attributes."""
    base = value.base
    if isinstance(base, (Unknown, External)):
        return (base.name,) if base.name else ()
    if isinstance(base, Object) and base.of_class is not None:
        return (*base.of_class.library_bases, *base.types)
    return base.types


def hook_for(table: NameTable[Hook], value: Value, name: str) -> Hook | None:
    for type_name in type_names(value):
        if (hook := table.get(f"{type_name}.{name}")) is not None:
            return hook
    return None
