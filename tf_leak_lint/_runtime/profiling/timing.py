"""The calls and the time of each static finding."""

from __future__ import annotations

import ast

from tf_leak_lint._checking.finding import Finding
from tf_leak_lint._evidence import assess
from tf_leak_lint._runtime.profiling.entries import cause_of
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.recordings import Recording
from tf_leak_lint._runtime.profiling.report import CheckedFinding, Place

_UPDATES = ("gradient", "apply_gradients", "apply", "minimize")


def watched_lines(findings: list[Finding], outline: Outline) -> list[Place]:
    """Each finding's own line and its cause's, for the probe to count."""
    own = [outline.place(finding.path, finding.cell, finding.line) for finding in findings]
    return list(dict.fromkeys([*own, *(cause_of(finding, outline) for finding in findings)]))


def checked_finding(
    finding: Finding, watched: list[Place], recordings: list[Recording], outline: Outline
) -> CheckedFinding:
    own, cause = outline.place(finding.path, finding.cell, finding.line), cause_of(finding, outline)
    _, lines = lines_of(finding, outline)
    seconds = whole = 0.0
    for recording in recordings:
        here = sum(
            time
            for stack, time in recording.seconds_by_stack
            if any(at.path == cause.path and at.line in lines for at in stack)
        )
        seconds += here
        whole += recording.ended - recording.snapshot["attached"] if here else 0
    times, is_traced = _times(cause, watched, recordings)
    if own != cause and _times(own, watched, recordings) == (0, False):
        # A cause in another file may have been reached by some other path.
        return CheckedFinding(finding, "not-reached", 0, 0.0, 0.0)
    if times or is_traced or seconds:
        share = round(min(seconds / whole, 1), 3) if whole > 0 else 0.0
        in_trace = is_traced and not times
        return CheckedFinding(finding, "reached", times or None, round(seconds, 2), share, in_trace)
    is_earlier = times is None and cause.path in outline.cells()
    if is_earlier and is_wrong_result(finding) and _is_used(cause, recordings, outline):
        return CheckedFinding(finding, "reached", None, 0.0, 0.0)
    return CheckedFinding(finding, "not-seen" if times is None else "not-reached", times, 0.0, 0.0)


def _is_used(cause: Place, recordings: list[Recording], outline: Outline) -> bool:
    """Whether a statement that ran reads a variable that is made from one of an earlier cell."""
    made = {name for top in outline.statements(cause)[:1] for name in _names(top, ast.Store)}
    for cell in outline.cells():
        for top in outline.tree(cell).body:
            if made & _names(top, ast.Load):
                made |= _names(top, ast.Store)
    ran = {at for each in recordings for stack, _ in each.seconds_by_stack for at in stack}
    return any(made & _names(top, ast.Load) for at in ran for top in outline.statements(at)[:1])


def _names(statement: ast.stmt, use: type[ast.expr_context]) -> set[str]:
    if use is ast.Store and isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, use)}


def _times(
    place: Place, watched: list[Place], recordings: list[Recording]
) -> tuple[int | None, bool]:
    """None if its file ran without counters, as a test module or an earlier cell does.

    With whether it was traced.
    """
    if place not in watched:
        return None, False
    index = watched.index(place)
    times = sum(each.snapshot["reached"][index] for each in recordings)
    ran_uncounted = any(
        (place.path in each.files or each.snapshot["has_history"])
        and index not in each.snapshot["counted"]
        for each in recordings
    )
    is_traced = any(index in each.snapshot["traced"] for each in recordings)
    return None if ran_uncounted and not times else times, is_traced


def lines_of(finding: Finding, outline: Outline) -> tuple[str, range]:
    """The statement of its cause. A training step goes on from its tape to its update."""
    cause = cause_of(finding, outline)
    around = outline.statements(cause)
    if not around:
        return cause.path, range(cause.line, cause.line + 1)
    first = last = around[-1]
    if isinstance(first, ast.With):
        parent = around[-2] if len(around) > 1 else outline.tree(cause.path)
        for later in ast.iter_child_nodes(parent):
            if isinstance(later, ast.stmt) and later.lineno > first.lineno:
                names = {getattr(node, "attr", "") for node in ast.walk(later)}
                if "GradientTape" in names:
                    break
                last = later if names.intersection(_UPDATES) else last
    return cause.path, range(first.lineno, (last.end_lineno or last.lineno) + 1)


def is_wrong_result(finding: Finding) -> bool:
    return assess(finding.rule, None).consequence == "wrong"
