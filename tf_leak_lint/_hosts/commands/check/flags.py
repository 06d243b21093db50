"""The flags of `check`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.arguments import Parser, one_of
from tf_leak_lint._output.formats import FOR_PEOPLE, FORMATS
from tf_leak_lint._project.discovery import SUFFIXES
from tf_leak_lint._project.paths import absolute
from tf_leak_lint._project.patterns import Patterns
from tf_leak_lint._settings.model import CONFIDENCES, SEVERITIES, Overrides
from tf_leak_lint._settings.pyproject import read_version
from tf_leak_lint._settings.selectors import Selection, code_prefix


def parse_flags(argv: list[str]) -> argparse.Namespace:
    flags = _parser().parse(argv)
    if sys.platform == "win32":  # its shells leave `*.py` to the program
        flags.paths = [path for name in flags.paths for path in _expanded(name)]
    flags.stdin = "-" in flags.paths or flags.stdin_filename is not None
    if flags.stdin and flags.paths not in ([], ["-"]):
        raise UsageError("standard input cannot be checked together with other paths")
    if flags.stdin and sys.stdin is None:
        raise UsageError("standard input is closed")
    if flags.statistics and flags.format not in FOR_PEOPLE:
        raise UsageError(f"--statistics prints a table, and does not go with {flags.format} output")
    if flags.write_baseline and (flags.baseline or flags.fix or flags.diff):
        raise UsageError("--write-baseline does not go with --baseline, --fix or --diff")
    if flags.baseline and flags.no_baseline:
        raise UsageError("--baseline does not go with --no-baseline")
    if flags.diff and (flags.output_file or flags.statistics or flags.format not in FOR_PEOPLE):
        raise UsageError("--diff prints a patch and no report; drop the flags for the report")
    return flags


def overrides_from(flags: argparse.Namespace) -> Overrides:
    try:
        exclude = Patterns.from_user(Path.cwd(), flags.exclude) if flags.exclude else None
    except ValueError as error:
        raise UsageError(f"malformed pattern in --exclude ({error})") from None
    selection = Selection(
        select=None if flags.select is None else tuple(map(code_prefix, flags.select)),
        extend_select=tuple(map(code_prefix, flags.extend_select or ())),
        ignore=tuple(map(code_prefix, flags.ignore or ())),
    )
    return Overrides(
        verbose=flags.verbose,
        selection=selection,
        exclude=exclude,
        force_exclude=flags.force_exclude,
        fail_on=flags.fail_on,
        confidence=flags.confidence,
        tensorflow=flags.tensorflow,
        baseline=flags.baseline,
        no_baseline=flags.no_baseline or flags.write_baseline is not None,
    )


def _parser() -> Parser:
    parser = Parser("check", "Find leaks in files, folders and notebooks.")
    parser.usage = "%(prog)s [FLAG...] [PATH...]"
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: `.`; `-` reads stdin")

    def switch(name: str, text: str) -> None:
        add(name, action="store_true", help=text)

    def listing(name: str, metavar: str, text: str) -> None:
        add(name, action="extend", type=_comma_separated, metavar=metavar, help=text)

    add = parser.add_argument_group("rules (codes, starts of codes or names)").add_argument
    listing("--select", "RULES", "report only these")
    listing("--extend-select", "RULES", "report these too")
    listing("--ignore", "RULES", "do not report these")
    confidence = "`low` also reports findings that rest on less evidence (default: high)"
    add("--confidence", type=one_of(CONFIDENCES), metavar="LEVEL", help=confidence)
    version = "judge by this version, such as 2.15 (default: read from the project)"
    add("--tensorflow", type=_version, metavar="VERSION", help=version)

    add = parser.add_argument_group("files").add_argument
    listing("--exclude", "PATTERNS", "leave out these too, written as in .gitignore")
    switch("--force-exclude", "leave out excluded files even when they are named")
    switch("--with-importers", "also report other files' findings that run through the named ones")
    add("--stdin-filename", metavar="PATH", help="the file that standard input stands for")

    add = parser.add_argument_group("output").add_argument
    formats = f"{', '.join(FORMATS)} (default: full)"
    add("--format", "--output-format", type=one_of(FORMATS), default="full", help=formats)
    add("-o", "--output-file", type=_report_file, metavar="FILE", help="write the report there")
    switch("--statistics", "print a count for each rule instead of the findings")
    add("-v", "--verbose", action="store_true", help="also say what could not be analysed")
    fail_on = f"the lowest severity that exits 1: {', '.join(SEVERITIES)} (default: warning)"
    add("--fail-on", type=one_of(SEVERITIES), metavar="SEVERITY", help=fail_on)
    switch("--exit-zero", "exit 0 even with findings")

    add = parser.add_argument_group("baselines and fixes").add_argument
    add("--baseline", type=absolute, metavar="FILE", help="report only findings that it lacks")
    switch("--no-baseline", "report the findings in the settings' baseline too")
    add("--write-baseline", type=_report_file, metavar="FILE", help="record today's findings")
    switch("--fix", "apply the safe fixes")
    switch("--diff", "print the fixes as a patch and change nothing")
    switch("--unsafe-fixes", "include fixes after which rounding or random numbers may differ")
    switch("--correcting-fixes", "include fixes that correct wrong training, and so change results")

    add = parser.add_argument_group("speed").add_argument
    add("-j", "--jobs", type=_positive, metavar="N", help="processes (default: by cores and work)")
    switch("--no-cache", "neither read nor write the cache")
    add("--cache-dir", type=absolute, metavar="FOLDER", help="default: .tf_leak_lint_cache")
    return parser


def _expanded(name: str) -> list[str]:
    """Expands `*` and `?`, which no name on Windows holds. Brackets are taken literally."""
    import glob

    return glob.glob(name.replace("[", "[[]"), recursive=True) or [name]


def _comma_separated(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _version(text: str) -> str:
    try:
        return read_version(text, example="2.15")
    except UsageError:
        message = f"expected a version, such as 2.15, not `{text}`"
        raise argparse.ArgumentTypeError(message) from None


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not `{text}`")
    return int(text)


def _report_file(text: str) -> Path:
    # With its value forgotten, the flag would take the first path to check.
    if text.lower().endswith(SUFFIXES):
        raise argparse.ArgumentTypeError(f"`{text}` is a source file, and would be overwritten")
    return absolute(text)
