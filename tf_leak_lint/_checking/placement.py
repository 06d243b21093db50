"""Puts a problem in the checked file, with the path from its loop down to its cause."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.paths import CallStep, Entry, Loop, Site, outward
from tf_leak_lint._checking.grading import Grade
from tf_leak_lint._checking.report import Diagnosis, MissingLink, Note, Statement, Waypoint
from tf_leak_lint._fixes.remedies import help_and_plan
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._rules.registry import Rule
from tf_leak_lint._source import ir
from tf_leak_lint._source.span import Span
from tf_leak_lint._source.unit import Unit

_MAX_NOTES = 12
_PER_CALL = "it handles one item, so it is called again and again"


def span(unit: Unit, start: int, end: int) -> Span:
    cell, line, column = unit.place(start)
    return Span(unit.path, cell, line, column, *unit.place(end)[1:])


def span_of(site: Site) -> Span:
    return span(site.unit, site.node.start, site.node.end)


def _statement(site: Site) -> Statement:
    statement = site.statement
    lines = span(site.unit, statement.start, statement.end)
    return Statement(lines.line, lines.end_line, statement.scope, site.unit.text(statement))


def visible_site(program: Program, problem_site: Site, steps: list[CallStep | Loop]) -> Site | None:
    """The cause, or else the last call on the way to it that is in the checked file."""
    sites = [problem_site, *(step.site for step in steps)]
    return next((site for site in sites if site.unit is program.unit), None)


def diagnose(program: Program, rule: Rule, problem: Problem, graded: Grade) -> Diagnosis | None:
    cause, repeats = problem.cause.site, problem.repeats
    steps = [step for step in outward(problem.cause.path) if isinstance(step, (CallStep, Loop))]
    site = visible_site(program, cause, steps)
    if site is None:
        return None
    path = _from_outermost_loop(repeats.loops, steps)
    advice, plan = problem.help, None
    if program.will_show(problem.cause, repeats):  # the search is slow
        advice, plan = help_and_plan(program, rule.code, problem)
    return Diagnosis(
        code=rule.code,
        rule=rule.name,
        severity=graded.severity,
        message=problem.message + graded.assumption,
        help=advice,
        measured=graded.measured,
        span=span_of(site),
        statement=_statement(site),
        cause=span_of(cause),
        cause_statement=_statement(cause),
        trace=_trace(problem, path),
        fix=plan,
        missing_link=graded.missing_link and MissingLink(*graded.missing_link),
        consequence=graded.consequence,
        heat=graded.passes,
        path=tuple(Waypoint(span_of(step.site), _statement(step.site)) for step in path),
    )


def _from_outermost_loop(
    loops: tuple[Loop, ...], steps: list[CallStep | Loop]
) -> list[CallStep | Loop]:
    """The loops that count, and the calls between them and the cause. With none, every call."""
    outermost = max((i for i, step in enumerate(steps) if step in loops), default=len(steps))
    return [s for s in reversed(steps[: outermost + 1]) if isinstance(s, CallStep) or s in loops]


def _trace(problem: Problem, path: list[CallStep | Loop]) -> tuple[Note, ...]:
    notes: list[Note] = []
    for step in path:
        place, text = span_of(step.site), _describe(step.site)
        if isinstance(step, Loop) and (step.reason or isinstance(step, Entry)):
            notes.append(Note(place, f"{text}: {step.reason or _PER_CALL}"))
        elif not notes or notes[-1].span != place:
            notes.append(Note(place, text))
    notes += [Note(span_of(site), f"{_describe(site)} {text}") for site, text in problem.related]
    notes = notes or [Note(span_of(problem.cause.site), _describe(problem.cause.site))]
    half = _MAX_NOTES // 2
    return tuple(notes if len(notes) <= _MAX_NOTES else notes[:half] + notes[-half:])


def _describe(site: Site) -> str:
    node = site.node
    if isinstance(node, ir.Function) and node.name != "<lambda>":
        return f"`def {node.name}`"
    return quote(site.text.removesuffix(":"))
