"""Changes to Keras's objects and settings that a graph, once it is traced, would not notice."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.events import CallsLibrary, CallsUnknown
from tf_leak_lint._analysis.domain.heap import CONTENTS, Write
from tf_leak_lint._analysis.domain.objects import class_of, definition_of
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._fixes.conditions.operands import leaves
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._libraries.keras import in_graphs
from tf_leak_lint._libraries.keras.values import Layer, Optimizer
from tf_leak_lint._libraries.tensorflow.events import SetsSeed
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Moment


class Reconfiguring(NamedTuple):
    moment: Moment
    owner: Value | None = None  # if it concerns that object alone
    reason: str = "changes a model between calls"
    is_sure: bool = True


def reconfigurings(program: Program) -> list[Reconfiguring]:
    return [*_by_writes(program), *_by_calls(program)]


def _by_writes(program: Program) -> Iterator[Reconfiguring]:
    for write in program.writes:
        holder, name = write.cell.holder, write.cell.name
        if not isinstance(holder, Value) or name[0] == "<":
            continue
        if name == "trainable":
            yield Reconfiguring(write)
        elif name not in in_graphs.ASSIGNED_IN_PLACE or _sets_schedule(write):
            *views, owner = viewed_by(holder)
            is_keras_own = isinstance(owner, KERAS_OBJECTS) and (
                not _is_all_own(owner) or (bool(views) and isinstance(holder, Unknown))
            )
            is_setting = isinstance(owner, Unknown) and owner.name.startswith(in_graphs.SETTINGS)
            is_made = write.statement.scope.endswith(".__init__") and class_of(owner) is not None
            if (
                (is_keras_own and not is_made)
                or is_setting
                or (isinstance(holder, Layer) and name == CONTENTS)
            ):
                yield Reconfiguring(write, owner)


def _is_all_own(owner: Value) -> bool:
    """Its class builds on a bare base of Keras's, so only its own code reads its attributes."""
    actual = class_of(owner)
    return actual is not None and all(map(in_graphs.is_bare_base, actual.library_bases))


def _sets_schedule(write: Write) -> bool:
    base = write.value.base
    is_librarys = isinstance(base, Unknown) and base.name.startswith(in_graphs.SCHEDULES)
    return is_librarys or hasattr(base, "of_class") or definition_of(base) is not None


def _by_calls(program: Program) -> Iterator[Reconfiguring]:
    for event in program.events(CallsUnknown):
        if event.name in in_graphs.RECONFIGURING_METHODS:
            *_, owner = viewed_by(event.subject.base)
            if isinstance(owner, Layer):
                yield Reconfiguring(event, owner)
        elif not _is_of_tensorflow(event):
            given = [leaf.base for one in event.arguments.values() for leaf in leaves(program, one)]
            for owner in [base for base in given if isinstance(base, (Layer, Optimizer))]:
                yield Reconfiguring(event, owner, "may change a model between calls", is_sure=False)
    for call in program.events(CallsLibrary):
        if in_graphs.RECONFIGURING_FUNCTIONS.fullmatch(call.name):
            yield Reconfiguring(call)
    for seeding in program.events(SetsSeed):
        yield Reconfiguring(seeding, None, "would not restart the random numbers of a graph")


def _is_of_tensorflow(call: CallsUnknown) -> bool:
    """What its own functions and methods do to a model is known."""
    *_, owner = viewed_by(call.subject.base)
    return isinstance(owner, KERAS_OBJECTS) or getattr(owner, "name", "").startswith(
        ("tf.", "keras.")
    )
