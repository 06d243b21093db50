"""What the analysis established about a fix, as plain data. Importing this module is cheap.

Places are offsets into the file's code, in which each cell is followed by a line end. A statement
or a loop is given by its start.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Extent(NamedTuple):
    """An expression, without the parentheses around it."""

    start: int
    end: int


class Conversion(NamedTuple):
    """How a value is made a tensor: `tf.cast(value, tf.float32)`."""

    function: str
    dtype: str | None = None


class Input(NamedTuple):
    """A value that changes between the runs of a step."""

    expression: str  # as written: `x`, or what the call is to work out, as `self.target`, `xs[i]`
    conversion: Conversion | None = None


class ExtractStep(NamedTuple):
    """Move a run of statements into a compiled function."""

    first: int
    last: int
    inputs: tuple[Input, ...] = ()
    passable: tuple[str, ...] = ()  # names that never change, and can be arguments if they must
    tensors: tuple[str, ...] = ()  # names that the run leaves holding tensors, so can be results
    loop: int | None = None  # define it before this loop, or else beside the function it is in
    option: str | None = None  # of `tf.function`, to be set to True
    name: str = "train_step"
    prefix: str = ""  # of a method's name, to keep it apart from those of bases in other files


class Decorate(NamedTuple):
    function: int
    decorator: str  # qualified: "tensorflow.function"
    option: str | None = None


class CompileModel(NamedTuple):
    """Call a model through a `tf.function` that is made once.

    It is made before `loop`. With none, the file's one cached helper makes one for each model.
    """

    call: Extent
    model: Extent  # or a function
    loop: int | None = None
    option: str | None = None


class CallInstead(NamedTuple):
    """Call another method of the same object."""

    call: Extent
    method: str
    dropped: tuple[str, ...] = ()  # keywords


class CallOnEachBatch(NamedTuple):
    """Make the call in a loop over slices of its positional arguments."""

    statement: int
    instead: CallInstead
    size: str  # as it is to be written


class PassAsTensors(NamedTuple):
    arguments: tuple[tuple[Extent, Conversion], ...]


class SetKeyword(NamedTuple):
    call: Extent
    keyword: str
    value: str


class Rename(NamedTuple):
    """Respell a keyword of a call, or an attribute."""

    expression: Extent
    old: str
    new: str


class AssignResult(NamedTuple):
    statement: int
    target: Extent  # an expression in the statement, which gets its value


class CallOnResult(NamedTuple):
    call: Extent
    method: str  # with its arguments, as it is to be written


class Together(NamedTuple):
    changes: tuple[Change, ...]


class Hoist(NamedTuple):
    statement: int
    loop: int | None  # to before this loop, or else to the top level


class MakeMethod(NamedTuple):
    """Of a function that a method defines, and that reads nothing of it but `self`."""

    function: int
    prefix: str = ""  # as in `ExtractStep`


class CacheCall(NamedTuple):
    """Move a call into a function of its own under a caching decorator."""

    call: Extent
    decorator: str  # qualified
    keys: tuple[str, ...] = ()  # names in the call that hold strings, so can be arguments


Change = (
    ExtractStep
    | Decorate
    | CompileModel
    | CallInstead
    | CallOnEachBatch
    | PassAsTensors
    | SetKeyword
    | Rename
    | AssignResult
    | CallOnResult
    | Together
    | Hoist
    | MakeMethod
    | CacheCall
)


class StatedObstacle(NamedTuple):
    text: str
    is_known: bool  # it rules the fix out. One that is not known may be cleared by a trial


class Plan(NamedTuple):
    title: str
    path: Path  # the file to edit, which need not be the checked one
    change: Change
    safe: bool = False
    changes_results: bool = False  # on purpose: they were wrong
    obstacles: tuple[StatedObstacle, ...] = ()  # `check` applies no plan that has one

    @property
    def needs_trial(self) -> bool:
        is_open = not self.changes_results and not any(each.is_known for each in self.obstacles)
        return is_open and bool(self.obstacles)


class Reach(NamedTuple):
    """What a file runs of the project. Each has the function that it starts from, or ""."""

    run: frozenset[tuple[Path, str, str]] = frozenset()  # functions, by file and qualified name
    cut: frozenset[tuple[Path, str]] = frozenset()  # the files of calls that were not followed
    unknown_methods: frozenset[tuple[str, str]] = frozenset()  # of objects that are not known
