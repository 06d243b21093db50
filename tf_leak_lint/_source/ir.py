"""The small tree that the analysis walks. `start` and `end` are offsets into the module's code."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(slots=True, eq=False, repr=False)
class Node:
    start: int
    end: int


@dataclass(slots=True, eq=False, repr=False)
class Name(Node):
    id: str


@dataclass(slots=True, eq=False, repr=False)
class Constant(Node):
    value: object


@dataclass(slots=True, eq=False, repr=False)
class Template(Node):
    """An f-string: only the expressions in it."""

    parts: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Attribute(Node):
    value: Node
    name: str


@dataclass(slots=True, eq=False, repr=False)
class Subscript(Node):
    value: Node
    indices: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Slice(Node):
    lower: Node | None
    upper: Node | None
    step: Node | None


@dataclass(slots=True, eq=False, repr=False)
class Starred(Node):
    value: Node


@dataclass(slots=True, eq=False, repr=False)
class Call(Node):
    function: Node
    arguments: list[Node]
    keywords: list[tuple[str | None, Node]]  # None for **mapping


@dataclass(slots=True, eq=False, repr=False)
class Operation(Node):
    """Arithmetic, by libcst's name for the operator. One operand if it is unary."""

    operator: str
    operands: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Test(Node):
    """A comparison, `And`, `Or` or `Not`."""

    operator: str
    operands: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Conditional(Node):
    test: Node
    then: Node
    otherwise: Node


@dataclass(slots=True, eq=False, repr=False)
class Display(Node):
    """A list, tuple or set written out."""

    items: list[Node]
    kind: str = "tuple"  # or "list" or "set"


@dataclass(slots=True, eq=False, repr=False)
class Mapping(Node):
    pairs: list[tuple[Node | None, Node]]  # None for **mapping


@dataclass(slots=True, eq=False, repr=False)
class Clause(Node):
    target: Node
    iterable: Node
    conditions: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Comprehension(Node):
    key: Node | None  # only for a dict
    element: Node
    clauses: list[Clause]
    kind: str  # "list", "set", "dict" or "generator"
    is_argument: bool = False  # of a call


@dataclass(slots=True, eq=False, repr=False)
class Walrus(Node):
    target: Node
    value: Node


@dataclass(slots=True, eq=False, repr=False)
class Yield(Node):
    value: Node | None
    delegates: bool


@dataclass(slots=True, eq=False, repr=False)
class Parameter:
    name: str
    default: Node | None
    annotation: Node | None


@dataclass(slots=True, eq=False, repr=False)
class Function(Node):
    """A `def` or a lambda. Its span is the header."""

    name: str
    qualified_name: str
    positional: list[Parameter] = field(default_factory=list)
    keyword_only: list[Parameter] = field(default_factory=list)
    star: str | None = None
    double_star: str | None = None
    returns: Node | None = None
    statements: list[Statement] = field(default_factory=list)  # read them through `body`
    locals: set[str] = field(default_factory=set)
    reassigned: set[str] = field(default_factory=set)  # the locals that may be bound twice
    globals: set[str] = field(default_factory=set)
    stored_attributes: set[str] = field(default_factory=set)
    called_names: set[str] = field(default_factory=set)  # the last part of each; read `body` first
    is_generator: bool = False
    has_loop: bool = False
    before_reading: Callable[[Function], None] | None = field(default=None, compare=False)

    @property
    def body(self) -> list[Statement]:
        if self.before_reading is not None:
            self.before_reading(self)
        return self.statements


@dataclass(slots=True, eq=False, repr=False)
class Statement(Node):
    """The span of a compound statement is its header."""

    # Statements of one block share a number; the body of a `with` continues the block around it.
    block: int = field(default=0, kw_only=True)
    scope: str = field(default="", kw_only=True)


@dataclass(slots=True, eq=False, repr=False)
class Evaluate(Statement):
    values: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Assign(Statement):
    targets: list[Node]
    value: Node
    annotation: Node | None


@dataclass(slots=True, eq=False, repr=False)
class Update(Statement):
    """`target += value` and its kin."""

    target: Node
    operator: str
    value: Node


@dataclass(slots=True, eq=False, repr=False)
class Delete(Statement):
    target: Node


@dataclass(slots=True, eq=False, repr=False)
class Jump(Statement):
    keyword: str  # return, raise, break or continue
    value: Node | None


@dataclass(slots=True, eq=False, repr=False)
class If(Statement):
    test: Node
    body: list[Statement]
    otherwise: list[Statement]


@dataclass(slots=True, eq=False, repr=False)
class Loop(Statement):
    target: Node | None  # None for `while`
    subject: Node  # the iterable, or the test
    body: list[Statement]
    otherwise: list[Statement]
    assigned: set[str]


@dataclass(slots=True, eq=False, repr=False)
class With(Statement):
    items: list[tuple[Node, Node | None]]
    body: list[Statement]


@dataclass(slots=True, eq=False, repr=False)
class Try(Statement):
    body: list[Statement]  # with its `else`
    handlers: list[list[Statement]]
    final: list[Statement]


@dataclass(slots=True, eq=False, repr=False)
class Define(Statement):
    function: Function
    decorators: list[Node]
    body_end: int


@dataclass(slots=True, eq=False, repr=False)
class Class(Statement):
    name: str
    bases: list[Node]
    decorators: list[Node]
    body: list[Statement]


@dataclass(slots=True, eq=False, repr=False)
class Import(Statement):
    source: str | None  # what follows `from`, with its leading dots
    names: list[tuple[str, str | None]]  # each with its alias


@dataclass(slots=True, eq=False, repr=False)
class Module:
    body: list[Statement] = field(default_factory=list)
    shared_names: set[str] = field(default_factory=set)  # declared `global` or `nonlocal`
    reassigned: set[str] = field(default_factory=set)  # what the top level may bind twice
    rebound_attributes: set[str] = field(default_factory=set)  # stored outside any `__init__`
    referenced: set[str] = field(default_factory=set)  # every name and attribute that is read
    is_python2: bool = False


def name_of(node: Node | None) -> str:
    """`x` for `x` and for `holder.x`. Empty for a node that has no name."""
    return getattr(node, "name", None) or getattr(node, "id", "")
