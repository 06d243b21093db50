"""Reads the lists in corpus/, and tells whether a finding sits on a labelled line."""

import ast
import csv
import json
import re
from functools import cache
from pathlib import Path

LISTS = Path(__file__).with_name("corpus")
TAB_SEPARATED = {"delimiter": "\t", "quoting": csv.QUOTE_NONE, "quotechar": None}
MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)


def rows_of(name):
    with (LISTS / name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, **TAB_SEPARATED))


def folder_name(repository):
    return repository.replace("/", "+")


def is_flagged(label, project, findings):
    """Whether a finding of the label's rule, or its cause, is on the label's statement."""
    file, cell = project / label["path"], int(label.get("cell") or 0) or None
    return any(
        statement_at(file, cell, where["line"]) == statement_at(file, cell, int(label["line"]))
        for found in findings
        if found["rule"] == label["rule"]
        for where in (found, found["cause"])
        if (where["path"], where["cell"]) == (label["path"], cell)
    )


@cache
def statement_at(file, cell, line):
    """The first line of the innermost statement around `line`. A decorator counts as its `def`."""
    code = file.read_text("utf-8", errors="replace")
    if cell:
        code = "".join(json.loads(code)["cells"][cell - 1]["source"])
    try:
        tree = ast.parse(MAGIC.sub(r"\1pass", code))
    except SyntaxError:  # Python 2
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
