"""Puts a problem in the checked file, with the path from its loop down to its cause."""

from __future__ import annotations

from tf_leak_lint._analysis.paths import CallStep, Loop, Site, outward
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._engine.report import Diagnosis, Edit, Fix, Note, Span, Statement
from tf_leak_lint._evidence import assess
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._rules.registry import Rule
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

_MAX_NOTES = 12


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


def diagnose(program: Program, rule: Rule, problem: Problem) -> Diagnosis | None:
    cause = problem.event.site
    steps = [step for step in outward(problem.event.path) if isinstance(step, (CallStep, Loop))]
    site = visible_site(program, cause, steps)
    if site is None:
        return None
    message, fix = problem.message, None
    cause_span = span_of(cause)
    if site is cause and problem.repair is not None:
        edits = [
            Edit(span(site.unit, start, end), text) for start, end, text in problem.repair.edits
        ]
        fix = Fix(problem.repair.title, problem.repair.safe, tuple(edits))
    assessment = assess(rule.name, program.version, problem.form)
    return Diagnosis(
        code=rule.code,
        rule=rule.name,
        severity=assessment.severity,
        message=message,
        help=problem.help,
        measured=assessment.measured,
        span=span_of(site),
        statement=_statement(site),
        cause=cause_span,
        cause_statement=_statement(cause),
        trace=_trace(problem, steps),
        fix=fix,
    )


def _trace(problem: Problem, steps: list[CallStep | Loop]) -> tuple[Note, ...]:
    outermost = max((i for i, step in enumerate(steps) if step in problem.loops), default=-1)
    notes: list[Note] = []
    for step in reversed(steps[: outermost + 1]):
        if isinstance(step, Loop) and step not in problem.loops:
            continue
        place, text = span_of(step.site), _describe(step.site)
        if isinstance(step, Loop) and step.reason:
            notes.append(Note(place, f"{text}: {step.reason}"))
        elif not notes or notes[-1].span != place:
            notes.append(Note(place, text))
    notes += [Note(span_of(site), f"{_describe(site)} {text}") for site, text in problem.related]
    half = _MAX_NOTES // 2
    return tuple(notes if len(notes) <= _MAX_NOTES else notes[:half] + notes[-half:])


def _describe(site: Site) -> str:
    node = site.node
    if isinstance(node, ir.Function) and node.name != "<lambda>":
        return f"`def {node.name}`"
    return quote(site.text.removesuffix(":"))
