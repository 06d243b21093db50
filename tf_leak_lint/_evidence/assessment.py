"""The severity and the measured cost of a rule, on the user's runtime."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tf_leak_lint._evidence.costs import Cost, cost_of, describe
from tf_leak_lint._evidence.record import GRAVE, Result, recorded
from tf_leak_lint._evidence.relevance import is_about_results, relevant
from tf_leak_lint._evidence.runtime import Runtime


class Assessment(NamedTuple):
    """An answer of None means that it depends on the version, or that nothing was measured."""

    severity: str  # "error" or "warning"
    measured: str | None
    leaks: bool | None  # also None when only another form of the fault leaks
    consequence: str  # "wrong", "leak" or "time": the worst on any version that it may be
    holds: bool | None  # whether the fault exists there
    cost: Cost | None = None  # of one pass, for a fault that is no wrong result


@cache
def assess(rule_name: str, runtime: Runtime | str | None, case: str | None = None) -> Assessment:
    """Judge a rule by the recorded results of its fixtures.

    A caller that knows which form of the fault it found names that fixture as `case`, such as
    "graph" for `dataset-in-loop`. Otherwise the rule's ordinary form is judged.
    """
    if not isinstance(runtime, Runtime):
        runtime = Runtime(runtime)
    return weigh(recorded().of_rule(rule_name), runtime, case)


def fresh_install(runtime: Runtime) -> Runtime | None:
    """The version that is assumed where the known ones disagree."""
    return runtime.freshly_installed(recorded().newest)


def weigh(results: list[Result], runtime: Runtime, case: str | None = None) -> Assessment:
    forms = _forms(results, case)
    shown = _shown(forms, runtime)
    if not shown and runtime.on_tensorflow:  # what ran on no such version counts as unknown
        shown = _shown(forms, runtime.keras_alone) or _shown(forms, Runtime())
    if not shown:
        absent = False if forms and not runtime.on_tensorflow else None
        return Assessment("warning", None, absent, "time", absent)
    (form, own), others = shown[0], [found for _, found in shown[1:]]
    effects = {result.worst for result in own}
    is_cost = not is_about_results(form)
    is_grave = effects <= set(GRAVE)
    # Where the usual form only costs time, name one that does worse.
    worse = [grave for found in others if (grave := [r for r in found if r.worst in GRAVE])]
    every = own if is_grave else [result for _, found in shown for result in found]
    return Assessment(
        severity="error" if is_grave else "warning",
        measured=describe(own, *(worse[:1] if effects.isdisjoint(GRAVE) else []), is_cost=is_cost),
        leaks=_unanimous("leaks" in result.effects for result in every),
        consequence=_consequence(effects),
        holds=_unanimous(bool(effect) if is_cost else effect == "wrong" for effect in effects),
        cost=cost_of(own, form) if is_cost and "crashes" not in effects else None,
    )


def _forms(results: list[Result], case: str | None) -> list[list[Result]]:
    """Fixtures with one condition are one form, written for different runtimes."""
    forms: dict[str, list[Result]] = {}
    for result in results:
        forms.setdefault(result.condition, []).append(result)
    named = [form for form in forms.values() if any(result.case == case for result in form)]
    return named or list(forms.values())


def _shown(forms: list[list[Result]], runtime: Runtime) -> list[tuple[list[Result], list[Result]]]:
    return [(form, found) for form in forms if (found := relevant(form, runtime))]


def _consequence(effects: set[str | None]) -> str:
    if effects & {"wrong", "crashes"}:
        return "wrong"
    return "leak" if "leaks" in effects else "time"


def _unanimous(answers: Iterable[bool]) -> bool | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None
