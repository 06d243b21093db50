"""The `json` format."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from tf_leak_lint._checking.finding import public_finding
from tf_leak_lint._fixes.edits import Fix
from tf_leak_lint._output.escaping import json_text
from tf_leak_lint._output.results import Results
from tf_leak_lint._project.paths import relative


def json_report(results: Results) -> str:
    findings = [
        {**asdict(public_finding(finding)), "fix": _fix(results.fix_of(finding))}
        for finding in results.findings
    ]
    return json_text({"version": 1, "files_checked": results.files_checked, "findings": findings})


def _fix(fix: Fix | None) -> dict[str, Any] | None:
    if fix is None:
        return None
    edits = [
        {**span._asdict(), "path": relative(span.path), "text": text} for span, text in fix.edits
    ]
    return {
        "title": fix.title,
        "safe": fix.safe,
        "changes_results": fix.changes_results,
        "edits": edits,
    }
