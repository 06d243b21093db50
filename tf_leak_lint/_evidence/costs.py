"""What a fixture cost, in one line. Amounts carry over to other models better than ratios do."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from statistics import median
from typing import NamedTuple

from tf_leak_lint._evidence.figures import duration, listed, size
from tf_leak_lint._evidence.record import Result
from tf_leak_lint._evidence.runtime import OTHER_BACKENDS

_NO_FAULT = "shows no fault"


class Cost(NamedTuple):
    """What one pass of a fixture costs beyond its fixed twin."""

    ms: float | None  # None if it was not timed, or is paid only once
    kib: float  # the most that it keeps on any of the versions
    leak: str  # "keeps 220 KiB a pass on TF 2.12", or empty


def cost_of(own: list[Result], form: list[Result]) -> Cost:
    """From the results that bear on a runtime. Not every leak was timed, so others may stand in."""
    alike = [result for result in form if result.ran_on.backend == own[0].ran_on.backend]
    timed = [r for r in own if r.bad.get("ms")] or [r for r in alike if r.bad.get("ms")]
    lost = [max(0, r.bad["ms"] - r.fixed["ms"]) for r in timed if r.slower_by != "traced_nodes"]
    leaking = [result for result in own if result.worst == "leaks"]
    names = runtime_names([result.runtime for result in leaking], [r.runtime for r in own])
    return Cost(
        median(lost) if lost else None,
        max((result.bad["growth_kib"] for result in leaking), default=0),
        f"{_kept(leaking)} on {names}" if leaking else "",
    )


def describe(*forms: list[Result], is_cost: bool) -> str:
    """Of one form of a fault, and then of any others, which have a condition."""
    own, *others = forms
    subject = f"our small example, {own[0].condition}," if own[0].condition else "our small example"
    more = [f"; {form[0].condition}, it {_form_cost(form, is_cost)}" for form in others]
    return f"{subject} {_form_cost(own, is_cost)}{''.join(more)}"


def runtime_title(name: str) -> str:
    version, _, package = name.partition("+")
    return OTHER_BACKENDS.get(name) or f"{package or 'TF'} {version}"


def runtime_names(names: list[str], among: list[str]) -> str:
    """Such as "TF 2.10 to 2.15 and JAX". `among` tells which of the versions are neighbours."""
    versions = [name for name in names if name[-1].isdigit()]
    runs = [list(run) for is_named, run in groupby(among, versions.__contains__) if is_named]
    words = [word for run in runs for word in ([f"{run[0]} to {run[-1]}"] if run[2:] else run)]
    words[:1] = map(runtime_title, words[:1])
    return listed(words + [runtime_title(name) for name in names if name not in versions])


def _form_cost(results: list[Result], is_cost: bool) -> str:
    among = [result.runtime for result in results]
    clauses = []
    for effects, cost in _COSTS.items():
        if alike := [result for result in results if result.worst in effects]:
            names = runtime_names([result.runtime for result in alike], among)
            clauses.append(f"{cost(alike)} on {names}")
    if not clauses:
        clauses = [f"{_slight(results) if is_cost else _NO_FAULT} on {runtime_names(among, among)}"]
    return ", and ".join(clauses)


def _slight(results: list[Result]) -> str:
    """What is too little to count as `slower` is still a cost, if count and clock agree on it."""
    is_lost = all(
        each.bad[figure] > each.fixed[figure]
        for each in results
        for figure in (each.slower_by, "ms")
    )
    return _lost(results) if is_lost else _NO_FAULT


def _wrong(results: list[Result]) -> str:
    printed, right = results[-1].bad["output"], results[-1].fixed["output"]
    differing = [word for word in right.split() if word not in printed.split()]
    return f"gets a wrong result ({printed}, not {' '.join(differing)})"


def _kept(results: list[Result]) -> str:
    return f"keeps {_range([result.bad['growth_kib'] for result in results], size)} a pass"


def _lost(results: list[Result]) -> str:
    lost = _range([max(0, each.bad["ms"] - each.fixed["ms"]) for each in results], duration)
    return f"loses {lost} {'once' if results[0].slower_by == 'traced_nodes' else 'a pass'}"


def _range(values: list[float], show: Callable[[float], str]) -> str:
    low, high = show(min(values)), show(max(values))
    if low == high:
        return low
    number, _, unit = low.partition(" ")
    return f"{number if high.endswith(f' {unit}') else low} to {high}"


_COSTS: dict[tuple[str, ...], Callable[[list[Result]], str]] = {
    ("wrong",): _wrong,
    ("crashes",): lambda results: "crashes",
    ("leaks",): _kept,
    ("slower", "retraces"): _lost,
}
