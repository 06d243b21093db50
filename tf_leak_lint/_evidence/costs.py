"""What a fixture cost, in one line. Amounts carry over to other models better than ratios do."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from tf_leak_lint._evidence.figures import duration, listed, size
from tf_leak_lint._evidence.record import Result
from tf_leak_lint._evidence.runtime import OTHER_BACKENDS


def describe(*forms: list[Result]) -> str:
    return f"our small example {'; '.join(_form_cost(results) for results in forms)}"


def runtime_title(name: str) -> str:
    return OTHER_BACKENDS.get(name) or f"TF {name.replace('+', ' with ')}"


def runtime_names(names: list[str], among: list[str]) -> str:
    """Such as "TF 2.10 to 2.15 and JAX". `among` tells which of the versions are neighbours."""
    versions = [name for name in names if name[-1].isdigit()]
    runs = [list(run) for is_named, run in groupby(among, versions.__contains__) if is_named]
    words = [word for run in runs for word in ([f"{run[0]} to {run[-1]}"] if run[2:] else run)]
    words[:1] = map(runtime_title, words[:1])
    return listed(words + [runtime_title(name) for name in names if name not in versions])


def _form_cost(results: list[Result]) -> str:
    among = [result.runtime for result in results]
    clauses = []
    for effects, cost in _COSTS.items():
        if alike := [result for result in results if result.worst in effects]:
            names = runtime_names([result.runtime for result in alike], among)
            clauses.append(f"{cost(alike)} on {names}")
    text = ", and ".join(clauses) or f"shows no fault on {runtime_names(among, among)}"
    return f"{text} {results[0].condition}".rstrip()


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
