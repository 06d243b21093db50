"""Write docs/rules: a page for each rule, its plot, and the index. Plots need matplotlib."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from tf_leak_lint._evidence import Runtime, assess
from tf_leak_lint._evidence.costs import runtime_names, runtime_title
from tf_leak_lint._evidence.record import Result, recorded
from tf_leak_lint._hosts.rule_pages import rule_page
from tf_leak_lint._rules.registry import Rule, all_rules

FOLDER = Path(__file__).parent.parent / "docs" / "rules"
GROUPS = {
    "wrong": (
        "Silently wrong training",
        "No error is raised, and the run learns or reports the wrong thing.",
    ),
    "leak": (
        "Leaks",
        "Memory grows on every pass, on all versions or on some. On the rest, time is lost.",
    ),
    "time": (
        "Lost time",
        "The result is right and memory stays level, but each pass does needless work.",
    ),
}
TITLES = ["Code", "Rule", "What it finds"]
WORDS = {"wrong": "wrong result", "retraces": "slower"}
FIXED_STYLE = {"color": "#888888", "linestyle": "--", "linewidth": 0.8}


def plotted(rule: Rule) -> list[Result]:
    """The example, on each runtime where its cost was read pass by pass."""
    results = recorded().of_rule(rule.name)
    return [result for result in results if {"kib_by_pass", "ms_by_pass"} & set(result.bad)]


def fingerprint(results: list[Result]) -> str:
    """Stored in a plot, to tell a stale one without drawing it."""
    return hashlib.sha256(json.dumps(results).encode()).hexdigest()[:16]


def pages() -> dict[str, str]:
    texts = {
        f"{rule.name}.md": rule_page(rule, f"plots/{rule.name}.svg" if plotted(rule) else None)
        for rule in all_rules()
    }
    return {**texts, "README.md": index()}


def index() -> str:
    lines = [
        "# Rules",
        "",
        "The last column gives the worst that each rule's example showed. Other forms of a fault",
        "can do worse, and the rule's page has them all. [Verifying the rules](../verify.md) has",
        "the method. `scripts/write_rule_pages.py` writes this folder.",
    ]
    for consequence, (title, meaning) in GROUPS.items():
        rules = [
            rule
            for rule in all_rules()
            if rule.query and assess(rule.name, Runtime()).consequence == consequence
        ]
        rows = [[*cells(rule), shown(rule)] for rule in rules]
        lines += ["", f"## {title}", "", meaning, "", *table([*TITLES, "Measured"], rows)]
    about_files = [cells(rule) for rule in all_rules() if not rule.query]
    return "\n".join([*lines, "", "## Files", "", *table(TITLES, about_files)]) + "\n"


def cells(rule: Rule) -> list[str]:
    return [rule.code, f"[{rule.name}]({rule.name}.md)", " ".join(rule.summary.split())]


def table(titles: list[str], rows: list[list[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows)]


def shown(rule: Rule) -> str:
    worst = {r.runtime: r.worst for r in recorded().of_rule(rule.name) if not r.condition}
    among = [name for name in recorded().runtimes if name in worst]
    nothing = "no fault" if "wrong" in worst.values() else "no marked cost"
    alike: dict[str, list[str]] = {}
    for name in among:
        effect = worst[name] or nothing
        alike.setdefault(WORDS.get(effect, effect), []).append(name)
    words = sorted(alike, key=nothing.__eq__)
    return "; ".join(f"{word} on {runtime_names(alike[word], among)}" for word in words)


def draw(results: list[Result], path: Path) -> None:
    """One panel for the runtimes on which the example leaks, and one for the time on the rest."""
    import matplotlib

    matplotlib.use("svg")
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    kinds = [kind for kind in ("kib_by_pass", "ms_by_pass") if any(kind in r.bad for r in results)]
    figure, panels = pyplot.subplots(
        1, len(kinds), figsize=(2 + 3.6 * len(kinds), 2.7), squeeze=False, layout="constrained"
    )
    lines = {}
    for panel, kind in zip(panels[0], kinds, strict=True):
        unit, first = (1024, 0) if kind == "kib_by_pass" else (1, 1)
        for result in (result for result in results if kind in result.bad):
            passes = range(first, first + len(result.bad[kind]))
            bad, fixed = ([y / unit for y in each[kind]] for each in (result.bad, result.fixed))
            colour = f"C{list(recorded().runtimes).index(result.runtime)}"
            (lines[runtime_title(result.runtime)],) = panel.plot(passes, bad, color=colour)
            (twins,) = panel.plot(passes, fixed, **FIXED_STYLE)
        if kind == "kib_by_pass":
            panel.set(xlabel="pass after warm-up", ylabel="heap kept, MiB")
        else:
            panel.set(xlabel="pass", ylabel="CPU time, ms (log scale)", yscale="log")
            panel.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
            panel.minorticks_off()
        panel.xaxis.set_major_locator(ticker.MaxNLocator(4, integer=True))
        panel.spines[["top", "right"]].set_visible(False)
    titles = map(runtime_title, recorded().runtimes)
    lines = {title: lines[title] for title in titles if title in lines} | {"fixed twins": twins}
    figure.legend(lines.values(), lines, loc="outside right center", frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None, "Source": fingerprint(results)})
    pyplot.close(figure)


def is_current(plot: Path, results: list[Result]) -> bool:
    return plot.exists() and fingerprint(results) in plot.read_text(encoding="utf-8")


def main() -> None:
    (FOLDER / "plots").mkdir(parents=True, exist_ok=True)
    written = set()
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
        written.add(FOLDER / name)
    for rule in all_rules():
        if results := plotted(rule):
            plot = FOLDER / "plots" / f"{rule.name}.svg"
            if not is_current(plot, results):
                draw(results, plot)
            written.add(plot)
    for stale in {*FOLDER.glob("*.md"), *FOLDER.glob("plots/*.svg")} - written:
        stale.unlink()


if __name__ == "__main__":
    main()
