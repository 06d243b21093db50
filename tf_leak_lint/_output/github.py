"""The `github` format: workflow commands that annotate a pull request."""

from __future__ import annotations

from tf_leak_lint._checking.places import place
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._output.escaping import printable
from tf_leak_lint._output.regions import Region, Regions, cell_prefix
from tf_leak_lint._output.results import Results
from tf_leak_lint._output.wording import doubt, remarks
from tf_leak_lint._project.paths import relative

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github(results: Results) -> str:
    regions = Regions(results.sources)
    return "".join(_annotation(finding, regions.of(finding.span)) for finding in results.findings)


def _annotation(finding: Diagnosis, region: Region) -> str:
    properties: dict[str, object] = {
        "title": f"{finding.code} {finding.rule}",
        "file": relative(finding.span.path),
        "line": region.line,
        "endLine": region.end_line,
    }
    if region.columns and region.line == region.end_line:
        properties["col"], properties["endColumn"] = region.columns
    listed = ",".join(
        f"{name}={printable(str(value).translate(_IN_PROPERTY))}"
        for name, value in properties.items()
    )
    # The log shows only the message, so the message says where.
    where = cell_prefix(finding) or f"{place(finding.span)}: "
    lines = [where + finding.message + doubt(finding)]
    for label, (first, *more) in remarks(finding):
        lines += [f"{label}: {first}", *more]
    message = "\n".join(map(printable, lines)).translate(_IN_MESSAGE)
    return f"::{_COMMANDS[finding.severity]} {listed}::{message}\n"
