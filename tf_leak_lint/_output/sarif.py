"""The `sarif` format: SARIF 2.1.0, with what GitHub code scanning shows."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tf_leak_lint._checking.baseline import fingerprints
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.edits import Fix
from tf_leak_lint._output.escaping import json_text, printable
from tf_leak_lint._output.regions import Regions, StoredFile, cell_prefix
from tf_leak_lint._output.results import Results
from tf_leak_lint._output.wording import one_line, path_to_cause
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.sources import CHANGED_MEANWHILE, Sources
from tf_leak_lint._rules.registry import Rule, all_rules
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.span import Span
from tf_leak_lint._version import __version__

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
# In a SARIF message, square brackets make a link and braces make a placeholder.
_PLAIN = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif(results: Results) -> str:
    regions = Regions(results.sources)
    fixes = map(results.fix_of, results.findings)
    index_of = {rule.code: index for index, rule in enumerate(all_rules())}
    named = zip(results.findings, fingerprints(results.findings), fixes, strict=True)
    driver = {"name": "tf-leak-lint", "version": __version__, "rules": [*map(_rule, all_rules())]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, index_of[finding.code], fingerprint, regions)
            | _fixes(fix, results.sources, regions)
            for finding, fingerprint, fix in named
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    advice = f"{rule.why}\n\n{rule.instead}"
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why.partition("\n\n")[0] or rule.summary},
        "help": {"text": advice, "markdown": advice},
    }


def _result(finding: Diagnosis, index: int, fingerprint: str, regions: Regions) -> dict[str, Any]:
    measured = f" (measured: {finding.measured})" if finding.measured else ""
    result: dict[str, Any] = {
        "ruleId": finding.code,
        "ruleIndex": index,
        "level": _LEVELS[finding.severity],
        "message": _message(cell_prefix(finding) + one_line(finding) + measured),
        "locations": [_location(finding.span, regions)],
        "partialFingerprints": {"tfLeakLint/v1": fingerprint},
        "properties": {"confidence": finding.confidence},
    }
    if finding.trace:
        steps = [
            {"location": {**_location(span, regions), "message": _message(text)}}
            for span, text in path_to_cause(finding)
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _message(text: str) -> dict[str, str]:
    return {"text": printable(text).translate(_PLAIN)}


def _location(span: Span, regions: Regions) -> dict[str, Any]:
    line, end_line, columns = regions.of(span)
    region = {"startLine": line, "endLine": end_line}
    if columns:
        region["startColumn"], region["endColumn"] = columns
    return {"physicalLocation": {"artifactLocation": _artifact(span.path), "region": region}}


def _artifact(path: Path) -> dict[str, str]:
    return {"uri": quote(os.fsencode(relative(path)))}


def _fixes(fix: Fix | None, sources: Sources, regions: Regions) -> dict[str, Any]:
    """Its replacements are in the file as it is stored, which for a notebook is JSON."""
    if fix is None:
        return {}
    path = fix.edits[0].span.path
    try:
        file = regions.stored(path)
    except Unreadable:
        return {}
    if sources.state(path) == CHANGED_MEANWHILE:
        return {}
    replacements = [
        {"deletedRegion": _stored_region(file, start, end), "insertedContent": {"text": new}}
        for start, end, new in file.splices(fix.edits)
    ]
    change = {"artifactLocation": _artifact(path), "replacements": replacements}
    described = {"description": _message(fix.title), "properties": {"safe": fix.safe}}
    return {"fixes": [{**described, "artifactChanges": [change]}]}


def _stored_region(file: StoredFile, start: int, end: int) -> dict[str, int]:
    region: dict[str, int] = {}
    for side, offset in (("start", start), ("end", end)):
        line, column = file.line_and_column(offset)
        region |= {f"{side}Line": line, f"{side}Column": column}
    return region
