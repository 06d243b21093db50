"""Abstract values. Each knows when it was made and from what, so that rules can ask afterwards.

A value never changes. What can change about it, its attributes and contents, is in the heap.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, Cardinality

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.conditions import Assumption, Decision

Constant = bool | int | float | str


class Rows(Enum):
    """How much of a data set an array holds."""

    UNKNOWN = auto()
    ONE = auto()  # a batch of exactly one
    BATCH = auto()  # a sample or a minibatch
    CHUNK = auto()  # many batches, but not all
    WHOLE = auto()


class Layout(NamedTuple):
    """What is known of the shape of something like an array."""

    rows: Rows = Rows.UNKNOWN
    extent: tuple[Value, ...] = ()  # the numbers and arrays that decide its shape
    joined: bool = False  # as long as the parts of `extent` together
    ragged: bool = False  # its shape depends on the data
    sampled: bool = False  # a random choice from a larger collection
    window: bool = False  # some rows of a larger array
    length: Cardinality = UNCOUNTED  # along the first axis
    item: Constant | None = None  # which item of its source it is, or a slice's form: "start:"


NO_LAYOUT = Layout()
BATCH = Layout(Rows.BATCH)
WHOLE = Layout(Rows.WHOLE)
MAX_BATCH_ROWS = 512
MIN_WHOLE_ROWS = 5000


class _Facts:
    """The defaults of what is known of a value. A subclass that knows more has them as fields."""

    constant: Constant | None = None  # only if it is certain
    estimate: float | None = None  # a number's certain or likely value
    exact: bool = True  # False if it may be None, or be replaced before the next pass
    is_carried: bool = False  # see `aliases.Carried`
    fresh: bool = False  # it may come out differently each time that it is made
    operator: str = ""  # that computed it from its sources
    layout: Layout = NO_LAYOUT
    cardinality: Cardinality = UNCOUNTED


@dataclass(eq=False, repr=False)
class Value(_Facts):
    born: int  # on the evaluator's clock
    sources: tuple[Value, ...]

    # Qualified names, the most specific first, under which libraries register its methods.
    types: ClassVar[tuple[str, ...]] = ()

    @property
    def base(self) -> Value:
        """The thing itself, behind any aliases."""
        return self

    @property
    def join_key(self) -> Hashable:
        """Alternatives with equal keys are merged by a join. An object stays itself."""
        return self

    @property
    def widening_key(self) -> Hashable:
        """When a union grows too wide, one alternative stands for all with its key."""
        return self.join_key

    def merged(self, group: Sequence[Value], now: int) -> Value:
        """One value for the whole group, of which this is the first."""
        return group[-1]


@dataclass(eq=False, repr=False)
class Plain(Value):
    """A value with no identity that matters: all of one class merge into one."""

    @property
    def join_key(self) -> Hashable:
        return type(self).__name__


@dataclass(eq=False, repr=False)
class NoneValue(Plain):
    types = ("NoneType",)


@dataclass(eq=False, repr=False)
class Boolean(Plain):
    constant: bool | None = None
    decision: Decision | None = None  # of the test that made it

    types = ("bool", "int")

    def merged(self, group: Sequence[Value], now: int) -> Value:
        agrees = all(value.constant == self.constant for value in group)
        return Boolean(now, tuple(group), self.constant if agrees else None)


class EitherOperand(Boolean):
    """The result of `and` or `or`: its truth is that of its test, but it may be no bool."""

    exact = False


@dataclass(eq=False, repr=False)
class Number(Plain):
    """Python's own. A NumPy scalar is an array."""

    constant: float | None = None
    estimate: float | None = None
    is_float: bool = False
    counts: bool = False  # it follows the passes of a loop
    fresh: bool = False
    operator: str = ""
    distinct: float | None = None  # it takes at most so many values; 0 for "a few"
    cardinality: Cardinality = UNCOUNTED  # of what it is the length of

    types = ("numbers.Number",)

    def merged(self, group: Sequence[Value], now: int) -> Value:
        estimates = [value.estimate for value in group if value.estimate is not None]
        return Number(
            now,
            tuple(group),
            self.constant if all(value.constant == self.constant for value in group) else None,
            max(estimates) if len(estimates) == len(group) else None,
            any(isinstance(value.base, Number) and value.base.is_float for value in group),
            operator=JOINED,
        )


@dataclass(eq=False, repr=False)
class String(Plain):
    constant: str | None = None
    operator: str = ""
    among: frozenset[str] = frozenset()  # it is surely one of these, if there are any

    types = ("str",)

    def merged(self, group: Sequence[Value], now: int) -> Value:
        agrees = all(value.constant == self.constant for value in group)
        among = [value.constant for value in group if isinstance(value.constant, str)]
        known = frozenset(among if len(among) == len(group) else ())
        return String(now, tuple(group), self.constant if agrees else None, JOINED, known)


@dataclass(eq=False, repr=False)
class Data(Plain):
    """Something that may be indexed and computed with as an array is."""

    layout: Layout = NO_LAYOUT
    fresh: bool = False
    operator: str = ""
    cardinality: Cardinality = UNCOUNTED

    def derived(self, now: int, sources: tuple[Value, ...], layout: Layout, operator: str) -> Data:
        """A value of the same kind that is made from this one."""
        return type(self)(now, sources, layout, False, operator)

    def merged(self, group: Sequence[Value], now: int) -> Value:
        ragged = any(value.base.layout.ragged for value in group)
        return self.derived(now, tuple(group), Layout(extent=tuple(group), ragged=ragged), JOINED)


class Why(Enum):
    """Why a value is unknown."""

    PARAMETER = auto()  # of a function with no caller in sight
    UNBOUND = auto()  # nothing in sight defines the name
    LIBRARY = auto()  # made by a library function that has no model
    OPAQUE_CALL = auto()  # made by calling something unknown
    NOT_FOLLOWED = auto()  # the budget or a recursion cut the call
    DERIVED = auto()  # computed from something unknown, or a part of it


@dataclass(eq=False, repr=False)
class Unknown(Data):
    why: Why = Why.DERIVED
    name: str = ""  # the qualified name of what made it, if a library did

    def derived(self, now: int, sources: tuple[Value, ...], layout: Layout, operator: str) -> Data:
        return Unknown(now, sources, layout, False, operator, name=self.name)

    def merged(self, group: Sequence[Value], now: int) -> Value:
        names = {base.name for value in group if isinstance(base := value.base, Unknown)}
        name = self.name if len(names) == 1 else ""
        return Unknown(now, tuple(group), Layout(extent=tuple(group)), False, JOINED, name=name)


@dataclass(eq=False, repr=False)
class Member(Unknown):
    """An attribute or a named item that nothing in sight has set. Its source is its holder."""

    key: str = ""

    @property
    def join_key(self) -> Hashable:
        return Unknown.__name__


@dataclass(eq=False, repr=False)
class Union(Value):
    """One of its sources, each under the assumptions of the branch that made it."""

    assumptions: tuple[tuple[Assumption, ...], ...]


SCALARS = (NoneValue, Boolean, Number, String)

# Operators beside those of the syntax, which keep the parser's names.
JOINED, INDEXED, SLICED, UNPACKED, SHAPE = "join", "index", "slice", "unpack", "shape"


def unknown(now: int, why: Why, *sources: Value, fresh: bool = False, name: str = "") -> Unknown:
    return Unknown(now, sources, NO_LAYOUT, fresh, "", UNCOUNTED, why, name)


def integer(now: int, number: int) -> Number:
    return Number(now, (), number, number)


def rows_for(count: float) -> Rows:
    if count <= MAX_BATCH_ROWS:
        return Rows.ONE if count == 1 else Rows.BATCH
    return Rows.WHOLE if count >= MIN_WHOLE_ROWS else Rows.UNKNOWN
