"""What a program does with TensorFlow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tf_leak_lint._analysis.domain.events import Context, Event
from tf_leak_lint._libraries.events import DrawsInput, Trains

if TYPE_CHECKING:
    from tf_leak_lint._analysis.domain.values import Value


class Setting(Event):
    """It holds for the whole process."""

    outlasts_import = True


class DisablesEager(Setting): ...


class EnablesEager(Setting): ...


class RunsFunctionsEagerly(Setting): ...


class NeedsGraphMode(Setting):
    """A placeholder, a session or the like, on the default graph."""


class HintsAtGraphMode(Setting):
    """A name that is seldom used with eager execution."""


class NamesVersion(Setting):
    """A name that only one major version has."""

    major = ""


class SetsSeed(Setting): ...


class MakesCompiled(Event):
    """The subject is the function, and the result what `tf.function` makes of it."""


class RunsCompiled(Event):
    owners: tuple[Value, ...] = ()  # of the cache of traces: the function, and any instance


class CallsCompiled(RunsCompiled): ...


class TracesConcrete(RunsCompiled):
    """`get_concrete_function` makes a graph and does not run it."""


class TracesItself(Event):
    """An eager call makes a `tf.function` of its own."""


class OpensTape(Event): ...


class TakesGradient(Event): ...


class LeavesTensorFlow(Event):
    """The subject, a tensor, becomes an array or a Python number."""


class AddsNode(Event):
    """In graph mode it adds to the graph."""


class AddsOp(AddsNode): ...


class DrawsInTensorFlow(AddsOp): ...


class Assigns(AddsNode): ...


class MakesVariable(AddsNode): ...


class WrapsPython(AddsNode): ...


class AppliesGradients(AddsNode, Trains): ...


class MakesDataset(AddsNode):
    traces = False  # a Python function
    body: Value | None = None  # what that function makes of an element


class LoadsDataset(Event):
    """A loader makes a whole pipeline, or a generator that is used as one."""


class MakesIterator(AddsNode): ...


class GetsNext(AddsNode): ...


class StartsIteration(Event):
    """`iter` of a data set."""


class Iterates(DrawsInput):
    """An element is taken from the subject, a data set or its iterator."""


class ReadsLabels(Event):
    """A loader's labels or file names, in the order in which they are stored."""


class LoadsGraph(AddsOp):
    """A saved graph is read into the default one."""


class MakesGraph(Event): ...


class EntersGraph(Event):
    """The subject is the default graph within it."""


class ResetsGraph(Event): ...


class FinalizesGraph(Event): ...


class RunsGraph(Event): ...


class RunsSession(RunsGraph): ...


def open_tapes(context: Context) -> list[OpensTape]:
    """Outermost first."""
    return [scope for scope in context.scopes if isinstance(scope, OpensTape)]


def entered_graph(context: Context) -> Value | None:
    entered = [scope for scope in context.scopes if isinstance(scope, EntersGraph)]
    return entered[-1].subject if entered else None
