"""For `--verbose`: where the analysis gave up, so that silence can be explained."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import NotFollowed
from tf_leak_lint._analysis.domain.values import Unknown
from tf_leak_lint._checking.placement import span_of
from tf_leak_lint._checking.report import Note
from tf_leak_lint._libraries.keras.events import Compiles, Evaluates, Fits, Predicts
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import called


def explain_silences(program: Program) -> tuple[Note, ...]:
    notes = {}
    for event in program.events(Predicts, Fits, Evaluates, Compiles):
        subject = event.subject
        is_skipped = isinstance(subject.base, Unknown) and not program.is_model(subject)
        if is_skipped and event.site.unit is program.unit and program.count(event).passes >= HOT:
            text = f"{called(event)} is hot, but nothing shows that it is called on a Keras model"
            notes[event.site.node] = Note(span_of(event.site), text)
    for cut in program.events(NotFollowed):
        if cut.site.node not in notes:
            text = f"{called(cut)} was not followed: the analysis ran out of budget for it"
            notes[cut.site.node] = Note(span_of(cut.site), text)
    return tuple(
        sorted(
            notes.values(), key=lambda note: (note.span.path, note.span.cell or 0, note.span[2:])
        )
    )
