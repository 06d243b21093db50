"""Holds back a fix in a function that another file uses in another way.

A plan rests on the paths that one checked file has to its cause. The project may have more.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._source.document import Unreadable

_CALLED = re.compile(r"(\w+)\s*\(")


def agreed_by_all(linter: Linter, findings: Sequence[Diagnosis]) -> list[Diagnosis]:
    """Those for which each file that calls the function by its name has the same plan."""
    by_file: dict[Path, list[Diagnosis]] = defaultdict(list)
    for finding in findings:
        if finding.cause_statement.scope:
            by_file[finding.cause.path].append(finding)
    disputed: set[Diagnosis] = set()
    for importer in {*linter.importers(by_file), *by_file}:
        used = [
            found
            for path in linter.imports(importer) - {importer}
            for found in by_file.get(path, ())
        ]
        if not used:
            continue
        try:
            plans = {(one.code, one.cause): one.fix for one in linter.report(importer).diagnoses}
        except Exception:  # it is told when that file is checked
            plans = {}
        called = _names_called_in(linter, importer)
        for finding in used:
            is_called = finding.cause_statement.scope.rpartition(".")[2] in called
            unreported = None if is_called else finding.fix
            if plans.get((finding.code, finding.cause), unreported) != finding.fix:
                disputed.add(finding)
    return [finding for finding in findings if finding not in disputed]


def _names_called_in(linter: Linter, path: Path) -> set[str]:
    try:
        cells = linter.sources.document(path).cells
    except Unreadable:
        return set()
    return {name for cell in cells for name in _CALLED.findall(cell.code)} - {"__init__"}
