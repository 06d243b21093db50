"""Functions, classes, instances and modules, and the frames in which their names live."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality
from tf_leak_lint._analysis.domain.events import Context
from tf_leak_lint._analysis.domain.journal import Mark
from tf_leak_lint._analysis.domain.paths import Loop, Site, Step
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._source import ir
from tf_leak_lint._source.location import Location
from tf_leak_lint._source.unit import Unit


class Yield(NamedTuple):
    value: Value
    repeats: Cardinality  # how often it runs in one run of its generator
    context: Context
    path: Step | None
    time: int


class Stars:
    """The modules of `from x import *`, in the order in which they were imported."""

    def __init__(self) -> None:
        self.files: dict[Path, tuple[int, Module]] = {}  # each with its place in that order
        self.packages: list[Module] = []  # they supply their submodules too
        self.libraries: list[External] = []

    def add(self, star: Module | External) -> None:
        if isinstance(star, External):
            self.libraries.append(star)
            return
        if star.location.file is not None:
            self.files[star.location.file] = len(self.files), star
        if star.location.folder is not None:
            self.packages.append(star)


class Frame:
    """One run of a module, a function, a class body or a comprehension."""

    loops: tuple[Loop, ...] = ()  # now open in this frame
    rebound: frozenset[str] = frozenset()  # the names that those loops assign
    stars: Stars | None = None
    defining: Class | None = None
    method_of: Class | None = None
    is_captured = False
    is_comprehension = False

    def __init__(
        self, unit: Unit, parent: Frame | None, born: int, function: ir.Function | None = None
    ) -> None:
        self.unit = unit
        self.parent = parent
        self.module: Frame = parent.module if parent else self
        self.born = born
        self.is_imported = (
            parent is None and born < 0
        )  # the globals of another than the checked file
        self.function = function
        self.returned: list[Value] = []
        self.yielded: list[Yield] = []
        self.jumps: dict[str, list[Mark]] = {}  # by keyword: those that have yet to land

    def release(self) -> None:
        if self.defining is not None:
            self.defining.order.clear()
        vars(self).clear()

    def capture(self) -> None:
        """Note that a closure may read the variables after the call has returned."""
        frame: Frame | None = self
        while frame is not None and frame.function is None:
            frame = frame.parent
        if frame is not None:
            frame.is_captured = True


@dataclass(eq=False, repr=False)
class Static(Value):
    """Code and modules. They are as good as constants, so reads of them are not tracked."""


@dataclass(eq=False, repr=False)
class Function(Static):
    definition: ir.Function
    frame: Frame
    site: Site
    defaults: Mapping[str, Value]
    method_of: Class | None

    types = ("types.FunctionType",)

    @property
    def widening_key(self) -> Hashable:
        return self.definition


@dataclass(eq=False, repr=False)
class BoundMethod(Static):
    function: Value
    receiver: Value

    types = ("types.MethodType",)

    @property
    def widening_key(self) -> Hashable:
        return BoundMethod, self.function.base.widening_key


@dataclass(eq=False, repr=False)
class Partial(Static):
    function: Value
    leading: Arguments

    types = ("functools.partial",)


@dataclass(eq=False, repr=False)
class Wrapper(Value):
    """What a library makes of a function. In a class it becomes a method, as a function does."""

    function: Value

    traces: ClassVar[bool] = False


class Role(Enum):
    PROPERTY = auto()
    STATIC_METHOD = auto()
    CLASS_METHOD = auto()


@dataclass(eq=False, repr=False)
class Descriptor(Static):
    role: Role
    function: Value


@dataclass(eq=False, repr=False)
class Supplied(Static):
    """Stands in a parameter's default or annotation for the function that makes its value."""

    provider: Value


@dataclass(eq=False, repr=False)
class Annotation(Static):
    """`Optional[X]` and its kin. Its sources are the parts that say something of the value."""


@dataclass(eq=False, repr=False)
class Class(Static):
    """A class of the project. Only its own `class` statement fills it in."""

    site: Site
    name: str
    frame: Frame
    order: list[Class] = field(default_factory=list)  # in which attributes are looked up
    library_bases: list[str] = field(default_factory=list)
    has_unknown_base: bool = False
    decorators: list[str] = field(default_factory=list)  # the qualified names of libraries' ones
    fields: list[str] = field(default_factory=list)  # annotated names: a dataclass's parameters
    methods: dict[str, ir.Function] = field(default_factory=dict)

    types = ("type",)

    @cached_property
    def setters(self) -> dict[str, list[ir.Function]]:
        """The methods, other than constructors, that store each attribute."""
        found: dict[str, list[ir.Function]] = {}
        for owner in self.order:
            for name, method in owner.methods.items():
                for attribute in method.stored_attributes if name != "__init__" else ():
                    found.setdefault(attribute, []).append(method)
        return found

    def defines(self, method: str) -> bool:
        return any(method in owner.methods for owner in self.order)

    def derives_from(self, other: Class) -> bool:
        # By statement: a checked file has its own copy of a class that its imports have too.
        return any(owner.site.node is other.site.node for owner in self.order)


@dataclass(eq=False, repr=False)
class Object(Value):
    """An instance of a project's class, or of a library's that a project may derive from."""

    of_class: Class | None = None

    @property
    def widening_key(self) -> Hashable:
        return self.types, self.of_class


@dataclass(eq=False, repr=False)
class Super(Static):
    after: Class
    instance: Value


@dataclass(eq=False, repr=False)
class Module(Static):
    """A module of the project."""

    location: Location
    is_conditional: bool  # another module may be imported in its place

    @property
    def join_key(self) -> Hashable:
        return self.location


@dataclass(eq=False, repr=False)
class Imported(Static):
    """A name from a module of the project that has not been needed yet."""

    module: Module
    name: str


@dataclass(eq=False, repr=False)
class External(Static):
    """A name in a library."""

    name: str  # canonical
    spelling: str


def class_of(value: Value) -> Class | None:
    base = value.base
    return base.of_class if isinstance(base, Object) else None


def type_identity(of_type: Value) -> Hashable:
    """Equal for two spellings of one class."""
    return of_type.name if isinstance(of_type, External) else of_type


def unwrapped(function: Value) -> Value:
    """What a bound method or a `partial` calls in the end."""
    function = function.base
    while isinstance(function, (BoundMethod, Partial)):
        function = function.function.base
    return function


def definition_of(function: Value) -> Function | None:
    """The project's function behind any binding and wrapping."""
    function = unwrapped(function)
    while isinstance(function, (Wrapper, Descriptor)):
        function = unwrapped(function.function)
    return function if isinstance(function, Function) else None


def is_traced(function: Value) -> bool:
    function = unwrapped(function)
    return isinstance(function, Wrapper) and function.traces
