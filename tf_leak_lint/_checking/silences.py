"""Where the analysis gave up, so that its silence there is not taken for a clean result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tf_leak_lint._analysis.domain.events import CallsUnknown, Event, Mode, NotFollowed
from tf_leak_lint._analysis.domain.objects import Function
from tf_leak_lint._analysis.domain.paths import CallStep, Loop, outward
from tf_leak_lint._analysis.domain.values import Member, Unknown, Value
from tf_leak_lint._checking.placement import span_of, visible_site
from tf_leak_lint._checking.report import Note
from tf_leak_lint._libraries.keras.events import Compiles, Evaluates, Fits, Predicts
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import called

_MODEL_CALLS = (Predicts, Fits, Evaluates, Compiles)


def explain_silences(program: Program) -> tuple[Note, ...]:
    """For `--verbose`: the hot calls on unknown values, and every call that the budget cut."""
    notes = {}
    for event in program.events(*_MODEL_CALLS):
        subject = event.subject
        is_skipped = isinstance(subject.base, Unknown) and not program.is_model(subject)
        if is_skipped and event.site.unit is program.unit and program.count(event).passes >= HOT:
            text = f"{called(event)} is hot, but nothing shows that it is called on a Keras model"
            notes[event.site.node] = Note(span_of(event.site), text)
    for cut in program.events(NotFollowed):
        if cut.site.node not in notes:
            text = f"{called(cut)} was not followed: the analysis ran out of budget for it"
            notes[cut.site.node] = Note(span_of(cut.site), text)
    return _in_order(notes.values())


def find_gaps(program: Program) -> tuple[Note, ...]:
    """The cut calls that could hold a finding of this file, each at its place in the file.

    Such a call is in one of its hot loops, or may have made a model that one of them uses.
    """
    cuts = [cut for cut in program.events(NotFollowed) if not program.is_in_test(cut)]
    needed = set(_origins_of_hot_callees(program)) if cuts else set()
    notes = {}
    for cut in cuts:
        receiver = cut.arguments.positional[0].base if cut.arguments.is_bound else None
        is_needed = cut.result in needed or (receiver in needed and _sets_attributes(cut))
        if is_needed or (not cut.is_repeat and _is_hot(program, cut)):
            steps = [step for step in outward(cut.path) if isinstance(step, (CallStep, Loop))]
            site = visible_site(program, cut.site, steps)
            if site is not None and site.node not in notes and _may_reach_a_cause(program, cut):
                notes[site.node] = Note(span_of(site), called(cut))
    return _in_order(notes.values())


def _is_hot(program: Program, event: Event) -> bool:
    repeats = program.repeats(event, at_least=HOT)
    if repeats is None or not repeats.is_established:
        return False
    entry = entry_of(event)  # a script may leave even its loops to other files
    is_script = entry is not None and entry.function is None
    return is_script or any(loop.site.unit is program.unit for loop in repeats.loops)


def _origins_of_hot_callees(program: Program) -> Iterator[Value]:
    """The unknown values that a hot loop uses as a model, and the objects that hold those."""
    for event in program.events(*_MODEL_CALLS, CallsUnknown):
        value = event.subject.base
        is_method = isinstance(event, CallsUnknown) and isinstance(value, Member)
        if isinstance(value, Unknown) and not is_method and _is_hot(program, event):
            yield value
            while isinstance(value, Member):
                yield (value := value.sources[0].base)


def _sets_attributes(cut: NotFollowed) -> bool:
    return isinstance(cut.subject, Function) and bool(cut.subject.definition.stored_attributes)


def _may_reach_a_cause(program: Program, cut: NotFollowed) -> bool:
    callee, evaluation = cut.subject, program.evaluation
    if not isinstance(callee, Function) or not callee.definition.body:
        return False
    function, unit = callee.definition, callee.frame.unit
    if cut.context.mode is not Mode.EAGER:  # a graph's code costs nothing on later passes
        changes_state = bool(function.stored_attributes or function.globals)
        return changes_state or evaluation.leads.from_function(function, unit)
    names = frozenset(evaluation.registry.costly_names)
    return bool(function.called_names) and evaluation.project.mentions_any(unit.path, names)


def _in_order(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(sorted(notes, key=lambda one: (one.span.path, one.span.cell or 0, one.span[2:])))
