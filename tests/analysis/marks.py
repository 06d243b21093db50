"""Judges a labelled program by what the command reports.

A mark names the rules for which its statement is a finding's cause:

    # expect: RULE        it must be, with high confidence
    # expect-low: RULE    it must be, with low confidence
    # expect-info: RULE   it must be, with high confidence, and only as `info`
    # allow: RULE         it may be

Any other finding of high confidence is a false alarm. The command never sees the marks.
"""

import ast
import json
import re
from typing import NamedTuple

from tf_leak_lint._checking.engine import Engine
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.options import Options

MARK = re.compile(
    r"[ \t]*#\s*(expect|expect-low|expect-info|allow):\s*([a-z-]+(?:\s*,\s*[a-z-]+)*)"
)
MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)


class Site(NamedTuple):
    path: str
    cell: int  # 0 outside notebooks
    line: int  # the statement's first
    rule: str

    def __str__(self):
        cell = f"cell {self.cell}:" if self.cell else ""
        return f"{self.path}:{cell}{self.line} {self.rule}"


def diagnose(root, files, options=None):
    """All that the engine says of the files, which exist only as buffers under `root`."""
    buffers = {root / name: text for name, text in files.items()}
    buffers[root / "pyproject.toml"] = ""
    engine = Engine(Sources(buffers))
    reports = [engine.check(root / name, options or Options()) for name in files]
    found = [diagnosis for report in reports for diagnosis in report.diagnoses]
    return [one for one in found if not one.displaced_by and not one.reported_in]


def without_marks(files):
    return {name: MARK.sub("", text) for name, text in files.items()}


def findings_of(project, files, *arguments):
    """The command's findings of either confidence, once the files are written to the project."""
    for name, text in files.items():
        project.write(name, text)
    return project.findings("--no-cache", "-j1", "--confidence", "low", *arguments)


def mistakes(project, files, unjudged=()):
    """The marks that were missed, and the findings that no mark allows."""
    marked = {"expect": set(), "expect-low": set(), "expect-info": set(), "allow": set()}
    for kind, site in marks_in(files):
        marked[kind].add(site)
    marked["expect"] |= marked["expect-info"]
    found, failing = {"high": set(), "low": set()}, set()
    for finding in findings_of(project, without_marks(files)):
        path, cell = finding["cause"]["path"], finding["cause"]["cell"] or 0
        line = statement_start(_cells(path, files[path])[cell], finding["cause"]["line"])
        found[finding["confidence"]].add(Site(path, cell, line, finding["rule"]))
        if finding["confidence"] == "high" and finding["severity"] != "info":
            failing.add(Site(path, cell, line, finding["rule"]))
    missed = marked["expect"] - found["high"]
    unmarked = found["high"] - marked["expect"] - marked["allow"]
    kinds = {
        "missed": (missed - found["low"]) | (marked["expect-low"] - found["low"] - found["high"]),
        "low confidence": missed & found["low"],
        "high confidence": unmarked & marked["expect-low"],
        "too loud": failing & marked["expect-info"],
        "false alarm": {s for s in unmarked - marked["expect-low"] if s.rule not in unjudged},
    }
    return [f"{kind}: {site}" for kind, sites in kinds.items() for site in sorted(sites)]


def marks_in(files):
    for name, text in files.items():
        for cell, code in _cells(name, text).items():
            for number, line in enumerate(code.split("\n"), 1):
                for kind, rules in MARK.findall(line):
                    for rule in rules.split(","):
                        yield kind, Site(name, cell, statement_start(code, number), rule.strip())


def _cells(name, text):
    if not name.endswith(".ipynb"):
        return {0: text}
    return {n: "".join(cell["source"]) for n, cell in enumerate(json.loads(text)["cells"], 1)}


def statement_start(code, line):
    """The first line of the innermost statement around `line`. A decorator counts as its `def`."""
    try:
        tree = ast.parse(MAGIC.sub(r"\1pass", code))
    except SyntaxError:
        return line
    starts = [
        node.lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt)
        and min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        <= line
        <= node.end_lineno
    ]
    return max(starts, default=line)
