"""Statements of a step that cannot be traced, but can run before or after it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event, NotFollowed
from tf_leak_lint._analysis.domain.objects import External, Frame
from tf_leak_lint._analysis.domain.values import Unknown
from tf_leak_lint._fixes.conditions.captures import captures
from tf_leak_lint._fixes.conditions.inputs import names_bound_by
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.views import KERAS_OBJECTS, viewed_by
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import Predicts, RunsForward
from tf_leak_lint._libraries.keras.values import Metric
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow.events import AddsNode, Assigns, open_tapes
from tf_leak_lint._libraries.tensorflow.values import Tape, Tensor, Variable
from tf_leak_lint._queries import syntax
from tf_leak_lint._source import ir


class LeftOut:
    def __init__(self, statements: list[ir.Statement], runs: list[Run]) -> None:
        self._runs = runs
        self._statements = list(_in_sequence(statements))
        self._nodes = cache(lambda statement: set(syntax.walk(statement)))
        self._watches = any(getattr(node, "name", "") == "watch" for node in runs[0].own)
        self.before: list[ir.Statement] = []
        self.after: list[ir.Statement] = []

    @property
    def all(self) -> list[ir.Statement]:
        return [*self.before, *self.after]

    def add(self, culprits: Iterable[ir.Node]) -> bool:
        """Whether the statement of any of these nodes could be left out."""
        count, nodes = len(self.all), set(culprits)
        for statement in self._statements:
            if statement in self.all or nodes.isdisjoint(self._nodes(statement)):
                continue
            if self._can_run_before(statement):
                self.before = sorted([*self.before, statement], key=lambda each: each.start)
            elif self._can_run_after(statement):
                self.after = sorted([*self.after, statement], key=lambda each: each.start)
        return len(self.all) > count

    def _can_run_before(self, statement: ir.Statement) -> bool:
        passed = [s for s in self._statements if s.start < statement.start and s not in self.before]
        if any(each in self.after for each in passed) or self._depends(statement, passed):
            return False
        if any(self._has(each, Trains, Assigns) for each in passed):
            return False
        recorded = (Variable, Tape, Metric, Tensor) if self._watches else (Variable, Tape, Metric)
        is_recorded = self._has(statement, RunsForward, Trains) or self._uses(statement, *recorded)
        is_opaque = self._uses(statement, *KERAS_OBJECTS) and not self._has(statement, Predicts)
        return not is_recorded and not is_opaque and not self._may_be_recorded(statement)

    def _may_be_recorded(self, statement: ir.Statement) -> bool:
        """What is not known may be a model or a variable, whose gradient would be lost."""
        nodes = self._nodes(statement)
        return any(
            open_tapes(event.context) and _has_unknown_part(event)
            for run in self._runs
            for event in run.events
            if run.own_site(event.time, event.site).node in nodes
        )

    def _can_run_after(self, statement: ir.Statement) -> bool:
        passed = [s for s in self._statements if s.start > statement.start and s not in self.after]
        if any(each in self.before for each in passed) or self._depends(statement, passed):
            return False
        return not self._uses(statement, Variable, Tape, *KERAS_OBJECTS)

    def _depends(self, statement: ir.Statement, others: list[ir.Statement]) -> bool:
        """Whether one side writes what the other reads or writes."""
        own, theirs = self._nodes(statement), {n for s in others for n in self._nodes(s)}
        if any(isinstance(node, (ir.Jump, ir.Yield)) for node in own) or self._may_raise(own):
            return True
        if names_bound_by(own) & _names(theirs) or names_bound_by(theirs) & _names(own):
            return True
        return any(self._overwrites(run, own, theirs) for run in self._runs)

    def _may_raise(self, own: set[ir.Node]) -> bool:
        """As a check for NaN does, to keep the update from being made."""
        return any(
            getattr(node, "keyword", "") == "raise" or syntax.is_assertion(run.places[node].site)
            for run in self._runs
            for call in run.calls
            if run.own_site(call.start, call.site).node in own
            for node in syntax.parents_of_statements(call.function.body)
        )

    def _overwrites(self, run: Run, own: set[ir.Node], theirs: set[ir.Node]) -> bool:
        cells = [w.cell for w in run.writes if run.own_site(w.time, w.site).node in own]
        written = {
            *cells,
            *[c.holder for c in cells if c.name == "[]" and not isinstance(c.holder, Frame)],
        }
        return any(c.what in written and c.own.node in theirs for c in run.ask(captures))

    def _has(self, statement: ir.Statement, *kinds: type) -> bool:
        nodes = self._nodes(statement)
        return any(
            isinstance(event, kinds) and run.own_site(event.time, event.site).node in nodes
            for run in self._runs
            for event in run.events
        )

    def _uses(self, statement: ir.Statement, *kinds: type) -> bool:
        """An object of one of these kinds, other than to look up an attribute of it."""
        nodes = self._nodes(statement)
        for run in self._runs:
            for result in run.evaluated:
                if not isinstance(result.value.base, kinds):
                    continue
                place = run.places[result.node]
                is_self = getattr(result.node, "id", "") == "self" and isinstance(
                    place.parent, ir.Attribute
                )
                if not is_self and run.own_site(result.time, place.site).node in nodes:
                    return True
        return False


def _has_unknown_part(event: Event) -> bool:
    if isinstance(event, AddsNode):
        given = [event.subject, *event.arguments.values(), *event.result.sources]
        return any(isinstance(value.base, Unknown) and not value.base.name for value in given)
    if isinstance(event, CallsUnknown):
        *_, owner = viewed_by(event.subject.base)
        is_numpys = isinstance(owner, External) and owner.name.startswith("numpy.")
        return not is_numpys and not isinstance(owner, (Array, Collection))
    return isinstance(event, NotFollowed)


def _in_sequence(statements: list[ir.Statement]) -> Iterator[ir.Statement]:
    """Those that always run, with the body of a `with` in its place."""
    for statement in statements:
        if isinstance(statement, ir.With) and any(target for _, target in statement.items):
            yield from _in_sequence(statement.body)
        else:
            yield statement


def _names(nodes: set[ir.Node]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ir.Name)}
