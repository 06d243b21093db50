"""A rule's page, from its docstring, its fixtures and the recorded evidence."""

from __future__ import annotations

import difflib

from tf_leak_lint._evidence import Runtime, assess
from tf_leak_lint._evidence.costs import runtime_names, runtime_title
from tf_leak_lint._evidence.figures import duration, size
from tf_leak_lint._evidence.record import GRAVE, Result, recorded, runtime_named
from tf_leak_lint._rules.registry import Rule
from tf_leak_lint._runtime.verification.fixtures import Fixture, read_fixtures, shipped_folder

_WORDS = {"wrong": "wrong result"}
_COUNTS = {
    "calls": "Python calls",
    "collections": "Full collections",
    "stages": "Stages opened",
    "cache_flushes": "Kernel cache flushes",
    "traced_nodes": "Nodes traced in all",
}


def rule_page(rule: Rule, plot: str | None = None) -> str:
    """Markdown. `plot` is the address of the rule's plot, for a page that can show one."""
    folder = shipped_folder() / rule.name
    fixtures = read_fixtures(folder) if folder.is_dir() else []
    parts = [f"# {rule.name} ({rule.code})", "## What it does", rule.summary]
    parts += ["## Why it is bad", rule.why]
    if fixtures:
        parts += ["## Example", f"{fixtures[0].title}.", _code(_bad_source(fixtures[0]))]
    parts += ["## Use instead", rule.instead]
    if fixtures:
        parts.append(_code(fixtures[0].fixed.read_text(encoding="utf-8")))
    if results := recorded().of_rule(rule.name):
        parts += ["## Measurements", _severities(rule, results)]
        if plot:
            parts.append(f"![The example beside its fixed twin, pass by pass]({plot})")
        for fixture in fixtures:
            parts += _case(fixture, results, show_change=fixture is not fixtures[0])
        costs = {fixture.case for fixture in fixtures if fixture.answer is None}
        timed = [result for result in results if result.case in costs and _is_timed(result)]
        parts.append(
            "Figures are per pass of these small programs, after warm-up. "
            f"`tf-leak-lint verify {rule.name}` measures them on your runtime.{_machines(timed)}"
        )
    return "\n\n".join(filter(None, parts)) + "\n"


def _code(text: str, language: str = "python") -> str:
    return f"```{language}\n{text.rstrip()}\n```"


def _bad_source(fixture: Fixture) -> str:
    source = fixture.bad.read_text(encoding="utf-8")
    return source.replace(f"# expect: {fixture.rule}", f"# <- {fixture.rule}")


def _severities(rule: Rule, results: list[Result]) -> str:
    measured = [name for name in recorded().runtimes if any(r.runtime == name for r in results)]
    verdicts = {name: assess(rule.name, runtime_named(name)) for name in measured}
    anywhere = assess(rule.name, Runtime())
    usual = anywhere.severity
    holding = {name: verdict.severity for name, verdict in verdicts.items() if verdict.holds}
    unusual = [name for name, severity in holding.items() if severity != usual]
    text = f"Severity: {usual}."
    if unusual:
        where = runtime_names(unusual, measured)
        text = f"Severity: {holding[unusual[0]]} on {where}, otherwise {usual}."
    if absent := [name for name in measured if name not in holding]:
        fault = "wrong result" if anywhere.consequence == "wrong" else "marked cost"
        text += f" The example shows no {fault} on {runtime_names(absent, measured)}."
    return text


def _machines(results: list[Result]) -> str:
    used = sorted({result.machine for result in results})
    return "".join(f" Machine {index + 1}: {recorded().machines[index]}." for index in used)


def _is_timed(result: Result) -> bool:
    return result.worst not in GRAVE


def _case(fixture: Fixture, results: list[Result], show_change: bool) -> list[str]:
    results = [result for result in results if result.case == fixture.case]
    if not results:
        return []
    parts = [f"### {fixture.title}", fixture.note]
    if show_change:
        before, after = (path.read_text(encoding="utf-8") for path in (fixture.bad, fixture.fixed))
        before = before.replace(f"  # expect: {fixture.rule}", "")
        lines = list(
            difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=2)
        )
        parts.append(_code("\n".join(line.rstrip() for line in lines[2:]), "diff"))
    return [*parts, _table([_row(result, fixture.answer is not None) for result in results])]


def _row(result: Result, is_about_results: bool) -> dict[str, str]:
    bad, fixed = result.bad, result.fixed
    effects = [e for e in result.effects if e in GRAVE or not is_about_results]
    nothing = "no fault" if is_about_results else "no marked cost"
    shows = ", ".join(_WORDS.get(effect, effect) for effect in effects) or nothing
    row = {"Runtime": runtime_title(result.runtime), "Shows": shows}
    if not bad:
        return row
    if is_about_results:
        row |= {"Prints": bad["output"], "Fixed prints": fixed["output"]}
    if "leaks" in effects or not is_about_results:
        row["Heap kept"] = f"{size(bad['growth_kib'])} ± {size(bad['uncertainty_kib'])}"
        row["Fixed keeps"] = size(fixed["growth_kib"])
    if is_about_results:
        return row
    if "garbage_kib" in bad:
        row["Left for the collector"] = size(bad["garbage_kib"])
    for title, name in (("Traces", "traces"), ("Nodes", "nodes")):
        row[title] = "n/a" if bad[name] is None else f"{bad[name]:g}"
    count = result.slower_by
    row[_COUNTS[count]] = f"{bad[count]:,.0f} vs {fixed[count]:,.0f}"
    if _is_timed(result):
        title = "First call" if count == "traced_nodes" else "CPU time"
        row[title] = f"{duration(bad['ms'])} vs {duration(fixed['ms'])}"
        row["Machine"] = str(result.machine + 1)
    return row


def _table(rows: list[dict[str, str]]) -> str:
    """Aligned, since `explain` prints it as it is. A column of noughts is left out."""
    titles = dict.fromkeys(title for row in rows for title in row)
    columns = [
        [title, "---", *(row.get(title, "") for row in rows)]
        for title in titles
        if any(row.get(title, "0") not in ("0", "n/a") for row in rows)
    ]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in zip(*padded, strict=True))
