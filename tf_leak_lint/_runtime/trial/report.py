"""A trial's results: as lines for a terminal or a pull request, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tf_leak_lint._checking.places import place
from tf_leak_lint._project.paths import relative
from tf_leak_lint._runtime.trial.costs import Cost, Costs
from tf_leak_lint._runtime.trial.fixes import KEPT, FixResult, FixTrial
from tf_leak_lint._runtime.trial.judging import INCONCLUSIVE, Judgement
from tf_leak_lint._runtime.trial.revision import RevisionTrial
from tf_leak_lint._source.span import Span

_VERSION = 1
_NOTABLE_GROWTH_KIB = 8


def revision_lines(trial: RevisionTrial) -> Iterator[str]:
    yield _said(trial.judgement)
    yield from (f"  {line}" for line in _asides(trial.judgement))
    if trial.costs:
        yield from (f"  {line}" for line in _cost_lines(trial.costs))


def fix_lines(trial: FixTrial) -> Iterator[str]:
    if trial.flaw:
        yield _said(trial.flaw)
        yield from (f"  {line}" for line in _asides(trial.flaw))
    names = [f"{each.finding.code} {place(each.finding.cause)}" for each in trial.results]
    width = max(map(len, names), default=0)
    for name, result in zip(names, trial.results, strict=True):
        first, *more = list(_result_lines(result, trial.flaw)) or [""]
        yield f"{name:{width}}  {result.outcome}: {first}".removesuffix(": ")
        yield from (f"    {line}" for line in more)
    if trial.costs:
        kept = sum(each.outcome == KEPT for each in trial.results)
        yield ""
        yield f"With {'the fix that was' if kept == 1 else f'the {kept} fixes that were'} kept:"
        yield from (f"  {line}" for line in _cost_lines(trial.costs))


def _result_lines(result: FixResult, flaw: Judgement | None) -> Iterator[str]:
    judgement, costs = result.judgement, result.costs
    if judgement and judgement is not flaw:
        yield (
            judgement.reason.removeprefix("not tried: ")
            if judgement.not_tried
            else _said(judgement)
        )
        yield from _asides(judgement)
    if costs and result.is_timed_alone:
        yield f"in each step its lines take {_times(costs)}"
    elif costs:
        yield f"a step takes {_times(costs)}{_growth(costs)}"
    if result.objection:
        yield result.objection
    if result.outcome == KEPT and result.finding.fix:
        for obstacle in result.finding.fix.obstacles:
            yield f"no harm in these steps, though {obstacle.text}"


def _said(judgement: Judgement) -> str:
    return f"{INCONCLUSIVE}: " * (judgement.verdict == INCONCLUSIVE) + judgement.reason


def _asides(judgement: Judgement) -> Iterator[str]:
    yield from judgement.notes
    if judgement.remedy:
        yield f"to settle it: {judgement.remedy}"


def _cost_lines(costs: Costs) -> Iterator[str]:
    old, new = costs
    if old.seconds and new.seconds:
        speedup = old.seconds / new.seconds
        yield f"a step takes {_times(costs)} ({speedup:.1f}x the speed; CPU time after warm-up)"
    peaks = f"; {costs.peaks}" if costs.peaks else ""
    yield f"traces: {new.traces} instead of {old.traces}{peaks}{_growth(costs)}"


def _times(costs: Costs) -> str:
    old, new = (each.seconds * 1000 for each in costs)
    old_text, new_text = (f"{ms:,.0f}" if ms >= 10 else f"{ms:.2g}" for ms in (old, new))
    return f"{new_text} ms instead of {old_text} ms"


def _growth(costs: Costs) -> str:
    if costs.old.growth_kib is None or costs.new.growth_kib is None:
        return ""
    old, new = max(costs.old.growth_kib, 0), max(costs.new.growth_kib, 0)
    is_notable = max(old, new) >= _NOTABLE_GROWTH_KIB
    return f"; it grows by {new:,.0f} KiB a step instead of {old:,.0f}" if is_notable else ""


def revision_json(trial: RevisionTrial, revision: str) -> dict[str, Any]:
    verdict = _judgement_json(trial.judgement)
    return {"version": _VERSION, "against": revision, **verdict, **_costs_json(trial.costs)}


def fix_json(trial: FixTrial, patch: str, is_applied: bool) -> dict[str, Any]:
    fixes = [
        {
            "code": each.finding.code,
            "rule": each.finding.rule,
            **_place_json(each.finding.cause),
            "outcome": each.outcome,
            **_judgement_json(each.judgement),
            "objection": each.objection,
            **_costs_json(each.costs),
            "timed": None if each.costs is None else "lines" if each.is_timed_alone else "step",
        }
        for each in trial.results
    ]
    return {
        "version": _VERSION,
        "inconclusive": trial.flaw and trial.flaw.reason,
        "fixes": fixes,
        **_costs_json(trial.costs),
        "patch": patch,
        "applied": is_applied,
    }


def _judgement_json(judgement: Judgement | None) -> dict[str, Any]:
    names = ("verdict", "reason", "remedy", "steps", "unit", "within", "update", "variable")
    return {name: getattr(judgement, name, None) for name in names} | {
        "not_tried": [_place_json(span) for span in (judgement.not_tried if judgement else ())],
        "notes": list(judgement.notes if judgement else ()),
    }


def _place_json(span: Span) -> dict[str, Any]:
    return {"path": relative(span.path), "cell": span.cell, "line": span.line}


def _costs_json(costs: Costs | None) -> dict[str, Any]:
    def figures(cost: Cost) -> dict[str, Any]:
        return {name: value for name, value in cost._asdict().items() if name != "tracing_steps"}

    return {"before": costs and figures(costs.old), "after": costs and figures(costs.new)}
