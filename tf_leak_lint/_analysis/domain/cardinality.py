"""How many items an iterable has, and so how many passes a loop over it makes."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.paths import Loop

UNKNOWN_PASSES = 1000.0
ENDLESS = 1e6
FEW = 3.0


class LoopKind(Enum):
    """What a loop runs over."""

    UNKNOWN = auto()
    COUNT = auto()
    STRIDE = auto()  # offsets into data
    CONDITION = auto()  # `while`
    ENDLESS = auto()
    BATCHES = auto()  # of a pipeline or a loader
    RECORDS = auto()  # the rows of a data set, the lines of a file, the files of a folder
    STRUCTURE = auto()  # the parts of one object, such as a model's layers
    FOLDS = auto()
    SETTINGS = auto()  # keys, options, or long-lived objects such as an ensemble's members
    SYMBOLIC = auto()  # a tracer makes one graph loop of it
    FRAMEWORK = auto()  # a library's loop, which the code does not show
    EPOCHS = auto()  # a library's loop, once per epoch
    ENTRY = auto()  # no loop: the start of a script, or a function with no caller in sight


class Cardinality(NamedTuple):
    size: float | None = None  # known, or likely
    over: LoopKind = LoopKind.UNKNOWN
    filled_by: tuple[Loop, ...] = ()  # it has an item for each pass of these


UNCOUNTED = Cardinality()
